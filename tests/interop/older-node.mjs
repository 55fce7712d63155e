// Lets the conformance suite load on Node 20. It imports `fs.globSync`, from Node 22, for a command
// that is not used here.
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

const FS = 'data:text/javascript,export * from "node:fs"; export const globSync = undefined;';

export function resolve(specifier, context, next) {
  const fromSuite = context.parentURL?.includes("/@modelcontextprotocol/conformance/dist/");
  return next(specifier === "fs" && fromSuite ? FS : specifier, context);
}

if (isMainThread) register(import.meta.url);
