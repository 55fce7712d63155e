// The module `cellkeep`. Its objects hold only names, so they outlast the servers' processes, and
// making or printing one asks no server anything.

import { expectSignal, invalidType, received } from "../errors/codes.js";
import { withFramesOf } from "../errors/stack.js";
import { custom } from "../inspect/inspect.js";
import { defineHidden } from "../properties.js";
import { enqueue, unlessAborted } from "./calls.js";
import * as catalogue from "./catalogue.js";
import { readJson, readText, writeJson } from "./json.js";
import { ToolError, asToolError } from "./tool_error.js";

const { asIdentifier, codeFor, splitName } = catalogue;

/** @type {WeakMap<object, [server: string, tool?: string]>} For `tools.help(tools.shop)`. */
const namesOf = new WeakMap();

/** @param {any} options @param {string} code @returns {any} */
function signalOf(options, code) {
  const isOptions = typeof options === "object" && !Array.isArray(options);
  if (options !== undefined && !(isOptions && Object.keys({ ...options }).every(isSignal))) {
    throw new TypeError(
      `${code} takes one object of arguments, and then only { signal }. ` +
        "For a time limit, give { signal: AbortSignal.timeout(milliseconds) }",
    );
  }
  expectSignal(options?.signal, "options.signal");
  return options?.signal;
}

/** @param {string} key */
const isSignal = (key) => key === "signal";

/** @param {string} server @param {string} tool @param {unknown} given */
function argumentsAsJson(server, tool, given) {
  const json = writeJson(given ?? {});
  if (json?.startsWith("{")) return json;
  throw new TypeError(
    `${codeFor(server, tool)} takes its arguments as one object, { name: value }. ` +
      `tools.help("${server}.${tool}") lists them. Received ${received(given)}`,
  );
}

/** @param {string} server @param {string} tool @param {unknown} given @param {unknown} options */
async function callTool(server, tool, given, options) {
  const json = argumentsAsJson(server, tool, given);
  const signal = signalOf(options, codeFor(server, tool));
  if (signal?.aborted) throw signal.reason;
  const caller = new Error();
  const { answer, abandon } = enqueue("tool_call", { server, tool }, json);
  const result = answer.then(
    ({ header, body }) => (header.kind === "text" ? readText(body) : readJson(body)),
    (error) => Promise.reject(withFramesOf(caller, asToolError(error))),
  );
  return await (signal ? unlessAborted(result, signal, abandon) : result);
}

/** @param {string} server @param {string} tool */
function toolFunction(server, tool) {
  /** @param {unknown} [given] @param {unknown} [options] @param {unknown} [list] From `map`. */
  const call = (given, options, list) =>
    callTool(server, tool, given, Array.isArray(list) ? undefined : options);
  namesOf.set(call, [server, tool]);
  const show = () => `[Tool ${server}.${tool}: see tools.help("${server}.${tool}")]`;
  return defineHidden(call, { name: tool, toString: show, [custom]: show });
}

/**
 * An object that has a member of every name, and lists only those that `list` gives.
 * @param {() => string} show
 * @param {() => string[]} list
 * @param {(name: string) => unknown} make
 * @param {Record<string, unknown>} [methods]
 * @returns {any}
 */
function namespace(show, list, make, methods = {}) {
  // The language calls these by itself, as `await` and `JSON.stringify` do.
  // oxlint-disable-next-line no-thenable -- it keeps `then` from being taken for a tool's name
  const implicit = { then: undefined, toJSON: show, toString: show, [custom]: show };
  const target = defineHidden({}, { ...implicit, ...methods });
  /** @type {Map<string, unknown>} */
  const members = new Map();
  /** @type {Set<string | symbol>} The latest listing, since `Object.keys` asks again about each name. */
  let listed = new Set();
  /** @param {string | symbol} key */
  function get(key) {
    if (typeof key === "symbol" || key in target) return Reflect.get(target, key);
    if (!members.has(key)) members.set(key, make(key));
    return members.get(key);
  }
  /** @param {string | symbol} key */
  const isMember = (key) => typeof key === "string" && !(key in target);
  /** @param {string | symbol} key */
  const exists = (key) => list().some((name) => name === key || asIdentifier(name) === key);
  return new Proxy(target, {
    get: (_, key) => get(key),
    has: (_, key) => (isMember(key) ? exists(key) : key !== "then" && key in target),
    ownKeys: () => [...(listed = new Set(list()))],
    getOwnPropertyDescriptor(_, key) {
      if (!isMember(key) || !(listed.has(key) || exists(key))) return undefined;
      return { value: get(key), enumerable: true, configurable: true, writable: false };
    },
    set: () => false,
    defineProperty: () => false,
    deleteProperty: () => false,
    preventExtensions: () => false,
  });
}

/** @param {string} server */
function serverObject(server) {
  const object = namespace(
    () => `[Tools of ${server}: see tools.help("${server}")]`,
    () => catalogue.toolsOf(server).map(({ name }) => name),
    (tool) => toolFunction(server, tool),
  );
  namesOf.set(object, [server]);
  return object;
}

/** @param {any} [subject] A server or a tool, or its name. */
function help(subject) {
  if (subject === undefined || subject === tools) return catalogue.overview();
  const names = typeof subject === "string" ? splitName(subject) : namesOf.get(subject);
  if (!names) throw invalidType("name", 'a name such as "server" or "server.tool"', subject);
  return catalogue.describe(...names);
}

const tools = namespace(
  () => `[${catalogue.overview()}]`,
  catalogue.serverNames,
  (name) => {
    const [server, tool] = splitName(name);
    return tool === undefined ? serverObject(server) : toolFunction(server, tool);
  },
  { search: catalogue.search, help },
);

export const cellkeep = { tools, ToolError };
