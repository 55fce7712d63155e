// The command `node`.

import { codedError } from "../errors/codes.js";
import { throwSyntaxError } from "../errors/report.js";
import { addCell } from "../errors/sources.js";
import { host } from "../host.js";
import * as loop from "../loop.js";
import { builtinModules, loadBuiltin } from "../modules/builtins.js";
import { Module, compileText, moduleAt, requireFor } from "../modules/commonjs.js";
import { evaluateEsText, importNamespace, inlineCode } from "../modules/esm.js";
import { defineLazy, loadDriverFile } from "../modules/lazy.js";
import { readNodePath } from "../modules/lookup.js";
import { awaitTopLevel } from "../modules/program.js";
import { ownModules, readModule, resolve } from "../modules/registry.js";
import { console } from "../node/console.js";
import { encodingOf } from "../node/encodings.js";
import { readAll } from "../node/fs/descriptors.js";
import { path } from "../node/path.js";
import { process, runUntilExit } from "../node/process.js";
import { disabledWarnings } from "../node/warnings.js";
import { defineHidden } from "../properties.js";
import { callForHeader } from "../services.js";
import { USAGE, parseOptions } from "./node_options.js";

/** @typedef {import("./node_options.js").Options} Options */

/** @param {string} code An ES module. @param {string} name */
function checkEsModule(code, name) {
  const { error } = callForHeader("prepare_cell", { dialect: "javascript" }, code);
  if (error) throwSyntaxError(error, name);
}

/** @param {string} file */
function checkFile(file) {
  const resolved = resolve(file, file, "require");
  const { code } = readModule(resolved.path);
  if (resolved.type === "module" || !compileText(code, resolved.path, resolved.type))
    checkEsModule(code, resolved.path);
}

/** Code that is not in a file has each built-in module as a global. */
function addModuleGlobals() {
  for (const name of builtinModules) {
    if (/^_|\//.test(name) || name in globalThis) continue;
    defineLazy(globalThis, { [name]: () => loadBuiltin(name) }, { enumerable: false });
  }
}

/** @param {string} text @param {string} name @param {Options} options */
function runText(text, name, { inputType, flags }) {
  const code = text.replace(/^\uFEFF/, "").replace(/^#!/, "//");
  addCell(name, { text: code }, true);
  // Only the words of a module, or a check, make it worth compiling twice.
  const doubtful = flags.has("--check") || /\b(import|export|await)\b/.test(code);
  const isModule = inputType === "module" || (doubtful && !compileText(code, name, inputType));
  if (flags.has("--check")) {
    if (isModule) checkEsModule(code, name);
    return;
  }
  addModuleGlobals();
  if (isModule) {
    if (flags.has("--print"))
      throw codedError(Error, "ERR_EVAL_ESM_CANNOT_PRINT", "--print cannot be used with ESM input");
    Reflect.deleteProperty(globalThis, "module");
    awaitTopLevel(evaluateEsText(code, name));
    loop.runJobs();
    return;
  }
  const module = Object.assign(moduleAt(inlineCode.path), { id: name });
  const [exports, require] = [module.exports, requireFor(module)];
  defineHidden(globalThis, { module, exports, require, __dirname: ".", __filename: name });
  if (name === "[eval]") defineHidden(globalThis, { crypto: loadBuiltin("crypto") });
  try {
    const value = host.evaluate(code, name, "script");
    if (flags.has("--print")) console.log(value);
  } catch (error) {
    loop.handlers.exception(error);
  }
}

/** The option changes nothing until a file has a map. @param {string} file @param {string} text */
function warnOfSourceMap(file, text) {
  if (!text.includes("//# sourceMappingURL=")) return;
  ownModules.onRead = undefined;
  process.emitWarning(`Source maps are not read in this sandbox, so stacks point into ${file}`);
}

/** @param {string[]} args */
export function node(args) {
  const options = parseOptions(args, process.env.NODE_OPTIONS);
  const { code, flags, rest } = options;
  if (flags.has("--version") || flags.has("--help")) {
    process.stdout.write(flags.has("--version") ? `${process.version}\n` : USAGE);
    return;
  }
  const isFile = code === undefined && rest.length > 0 && rest[0] !== "-";
  const file = isFile ? path.resolve(rest[0]) : undefined;
  const name = code === undefined ? "[stdin]" : "[eval]";
  process.execArgv = args.slice(0, args.length - rest.length).filter((word) => word !== "--");
  process.argv = [process.execPath, ...(file ? rest.with(0, file) : rest)];
  if (flags.has("--enable-source-maps")) ownModules.onRead = warnOfSourceMap;
  if (flags.has("--no-deprecation")) process.noDeprecation = true;
  if (flags.has("--no-warnings") || process.env.NODE_NO_WARNINGS === "1")
    process.removeAllListeners("warning");
  for (const each of options.disabledWarnings) disabledWarnings.add(each);
  inlineCode.path = path.resolve(name);
  // Otherwise c8 would report, without a word, that no line was run.
  if (process.env.NODE_V8_COVERAGE) {
    delete process.env.NODE_V8_COVERAGE;
    process.stderr.write("node: this engine records no coverage, so ignore c8's figures\n");
  }

  // A variable that is set stays, and a later file outranks an earlier one.
  for (const each of options.envFiles.toReversed()) Object(process).loadEnvFile(each);
  readNodePath();
  for (const each of options.requires) moduleAt(inlineCode.path).require(each);
  for (const each of options.imports) importNamespace(each, inlineCode.path, awaitTopLevel);
  if (flags.has("--test")) loadDriverFile("node/test/run.js").runCommandLine(rest);
  else if (!file) runText(code ?? encodingOf().decode(readAll(0)), name, options);
  else if (flags.has("--check")) checkFile(file);
  else Module.runMain(file);
  runUntilExit();
}
