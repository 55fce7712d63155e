// Node's built-in modules: those that are here, and the names of those that are not.

import { codedError, unavailable, unavailableFunction } from "../errors/codes.js";
import { assert, strict } from "../node/assert.js";
import { bufferModule } from "../node/buffer.js";
import { childProcess } from "../node/child/child_process.js";
import { console } from "../node/console.js";
import { crypto } from "../node/crypto.js";
import { EventEmitter } from "../node/events.js";
import { fs } from "../node/fs/fs.js";
import { os } from "../node/os.js";
import { path } from "../node/path.js";
import { performance } from "../node/perf_hooks.js";
import { process } from "../node/process.js";
import { querystring } from "../node/querystring.js";
import { readline } from "../node/readline.js";
import { consumers, stream } from "../node/stream.js";
import { StringDecoder } from "../node/string_decoder.js";
import { timerPromises, timers } from "../node/timers.js";
import { url } from "../node/url.js";
import { util } from "../node/util.js";
import { zlib } from "../node/zlib.js";
import { defineHidden } from "../properties.js";
import { ABSENT_FUNCTIONS, ABSENT_MODULES } from "./absent.js";

/** @type {Map<string, any>} */
const modules = new Map();

/** @type {string[]} */
export const builtinModules = [];

/** @param {string} name @param {any} exports */
export function addBuiltin(name, exports) {
  for (const absent of ABSENT_FUNCTIONS[name]?.split(/\s+/) ?? []) {
    defineHidden(exports, { [absent]: unavailableFunction(`${name}.${absent}`) });
  }
  modules.set(name, exports);
  builtinModules.push(name);
}

const provided = {
  assert,
  "assert/strict": strict,
  buffer: bufferModule,
  child_process: childProcess,
  console,
  crypto,
  events: EventEmitter,
  fs,
  "fs/promises": fs.promises,
  os,
  path,
  "path/posix": path,
  perf_hooks: { performance },
  process,
  querystring,
  readline,
  "readline/promises": readline.promises,
  stream,
  "stream/consumers": consumers,
  "stream/promises": stream.promises,
  string_decoder: { StringDecoder },
  timers: { ...timers, promises: timerPromises },
  "timers/promises": timerPromises,
  tty: { isatty: () => false },
  url,
  util,
  "util/types": util.types,
  // Commands such as prettier import it, and ask no more than this.
  v8: { startupSnapshot: { isBuildingSnapshot: () => false } },
  zlib,
};
for (const [name, exports] of Object.entries(provided)) addBuiltin(name, exports);

/** @param {string} specifier */
export function isBuiltin(specifier) {
  return specifier.startsWith("node:") || modules.has(specifier) || ABSENT_MODULES.has(specifier);
}

/** @param {string} specifier */
export function loadBuiltin(specifier) {
  const name = specifier.replace(/^node:/, "");
  if (modules.has(name)) return modules.get(name);
  const known = ABSENT_MODULES.has(name) ? name : specifier;
  if (ABSENT_MODULES.has(known))
    throw unavailable(`The module '${specifier}'`, ABSENT_MODULES.get(known));
  throw codedError(Error, "ERR_UNKNOWN_BUILTIN_MODULE", `No such built-in module: ${specifier}`);
}

/** @param {string} specifier */
process.getBuiltinModule = (specifier) => modules.get(specifier.replace(/^node:/, ""));
