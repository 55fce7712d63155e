// Node's built-in modules: those that are in the image, and those that are loaded on first use.

import { codedError, expectType, unavailable, unavailableFunction } from "../errors/codes.js";
import { assert, strict } from "../node/assert.js";
import { bufferModule } from "../node/buffer.js";
import { childProcess } from "../node/child/child_process.js";
import { console } from "../node/console.js";
import { EventEmitter } from "../node/events.js";
import { fs } from "../node/fs/fs.js";
import { os } from "../node/os.js";
import { path } from "../node/path.js";
import { process } from "../node/process.js";
import { querystring } from "../node/querystring.js";
import { stream } from "../node/stream.js";
import { StringDecoder } from "../node/string_decoder.js";
import { timerPromises, timers } from "../node/timers.js";
import { util } from "../node/util.js";
import { ABSENT_FUNCTIONS } from "./absent.js";
import { lazyFunctions, loadDriverFile } from "./lazy.js";

const IN_IMAGE = {
  assert,
  "assert/strict": strict,
  buffer: bufferModule,
  child_process: childProcess,
  console,
  events: EventEmitter,
  fs,
  "fs/promises": fs.promises,
  os,
  path,
  "path/posix": path,
  "path/win32": path.win32,
  process,
  querystring,
  stream,
  "stream/promises": stream.promises,
  string_decoder: { StringDecoder },
  sys: util,
  timers: {
    ...timers,
    ...lazyFunctions("node/timers_legacy.js", "_unrefActive active enroll unenroll"),
    promises: timerPromises,
  },
  "timers/promises": timerPromises,
  util,
  "util/types": util.types,
};

/** @param {string} file @param {string} name What that file exports the module as. */
const from = (file, name) => () => loadDriverFile(file)[name];

/** @type {Record<string, () => any>} A name with `node:` is a built-in only when written so. */
const ON_FIRST_USE = {
  _http_agent: from("node/network/internal.js", "httpAgent"),
  _http_client: from("node/network/internal.js", "httpClient"),
  _http_common: from("node/network/internal.js", "httpCommon"),
  _http_incoming: from("node/network/internal.js", "httpIncoming"),
  _http_outgoing: from("node/network/internal.js", "httpOutgoing"),
  _http_server: from("node/network/internal.js", "httpServer"),
  _stream_duplex: () => stream.Duplex,
  _stream_passthrough: () => stream.PassThrough,
  _stream_readable: () => stream.Readable,
  _stream_transform: () => stream.Transform,
  _stream_wrap: from("node/network/internal.js", "streamWrap"),
  _stream_writable: () => stream.Writable,
  _tls_common: from("node/network/internal.js", "tlsCommon"),
  _tls_wrap: from("node/network/internal.js", "tlsWrap"),
  async_hooks: from("node/async_hooks.js", "asyncHooks"),

  cellkeep: from("lent/tools.js", "cellkeep"),
  cluster: from("node/cluster.js", "cluster"),
  constants: from("node/constants.js", "constants"),
  crypto: from("node/crypto/crypto.js", "crypto"),
  dgram: from("node/network/dgram.js", "dgram"),
  diagnostics_channel: from("node/diagnostics_channel.js", "diagnosticsChannel"),
  dns: from("node/network/dns.js", "dns"),
  "dns/promises": from("node/network/dns.js", "promises"),
  domain: from("node/domain.js", "domain"),
  http: from("node/network/http.js", "http"),
  http2: from("node/network/http2.js", "http2"),
  https: from("node/network/tls.js", "https"),
  inspector: from("node/tooling.js", "inspector"),
  "inspector/promises": from("node/tooling.js", "inspector"),
  net: from("node/network/net.js", "net"),
  "node:sea": from("node/tooling.js", "sea"),
  perf_hooks: from("node/perf/perf_hooks.js", "perfHooks"),

  "node:test": from("node/test/test.js", "test"),
  "node:test/reporters": from("node/test/reporters.js", "reporters"),

  punycode: from("node/punycode.js", "punycode"),
  readline: from("node/readline/readline.js", "readline"),
  "readline/promises": () => loadBuiltin("readline").promises,
  url: from("node/url.js", "url"),

  repl: from("node/tooling.js", "repl"),

  "stream/consumers": from("node/stream_consumers.js", "consumers"),
  "stream/web": from("web/streams/web.js", "web"),
  zlib: from("node/zlib/zlib.js", "zlib"),

  tls: from("node/network/tls.js", "tls"),
  trace_events: from("node/tooling.js", "traceEvents"),
  tty: from("node/tty.js", "tty"),
  v8: from("node/v8.js", "v8"),

  vm: from("node/vm/vm.js", "vm"),

  wasi: from("node/tooling.js", "wasi"),

  worker_threads: from("node/worker_threads.js", "workerThreads"),
};

/** @type {Map<string, any>} */
const modules = new Map();
const names = new Set(["module", ...Object.keys(IN_IMAGE), ...Object.keys(ON_FIRST_USE)]);

/** Node's own. */
export const builtinModules = [...names]
  .filter((name) => !name.startsWith("node:") && name !== "cellkeep")
  .toSorted();

/** @param {string} name @param {any} exports */
export function addBuiltin(name, exports) {
  for (const [key, why] of Object.entries(ABSENT_FUNCTIONS[name] ?? {}))
    exports[key] = unavailableFunction(`${name}.${key}`, why);
  modules.set(name, exports);
}
for (const [name, exports] of Object.entries(IN_IMAGE)) addBuiltin(name, exports);

/** @param {string} specifier @returns {string | undefined} The built-in module that it names. */
export function builtinNamed(specifier) {
  if (names.has(specifier)) return specifier;
  const bare = specifier.replace(/^node:(?!node:)/, "");
  return names.has(bare) ? bare : undefined;
}

/** @param {string} specifier Whether it can be nothing but a built-in, even an unknown one. */
export const isBuiltin = (specifier) => specifier.startsWith("node:") || names.has(specifier);

/** @param {string} specifier */
export function loadBuiltin(specifier) {
  const name = builtinNamed(specifier);
  if (name === undefined) {
    if (specifier === "node:sqlite")
      throw unavailable("The module 'node:sqlite'", "use the language sqlite");
    throw codedError(Error, "ERR_UNKNOWN_BUILTIN_MODULE", `No such built-in module: ${specifier}`);
  }
  if (!modules.has(name)) addBuiltin(name, ON_FIRST_USE[name]());
  return modules.get(name);
}

/** @param {string} specifier */
process.getBuiltinModule = (specifier) => {
  expectType(specifier, "id", "string");
  return builtinNamed(specifier) && loadBuiltin(specifier);
};
