// `process`. A cell is to it what a whole run is in Node: listeners and the exit code last for one.

import {
  codedError,
  expectInteger,
  invalidType,
  outOfRange,
  unavailableFunctions,
} from "../errors/codes.js";
import { host } from "../host.js";
import { inspect } from "../inspect/inspect.js";
import * as loop from "../loop.js";
import { defineLazy, lazyFunctions } from "../modules/lazy.js";
import { inherit } from "../properties.js";
import { AllowedFlags, env } from "./environment.js";
import { EventEmitter } from "./events.js";
import { onPath, statOf, systemError } from "./fs/descriptors.js";
import { umask } from "./fs/modes.js";
import { workingFolder } from "./path.js";
import { performance } from "./perf/performance.js";
import { followSignalListeners, kill } from "./signals.js";
import { resetStdio, stderr, stdin, stdout } from "./stdio.js";
import { nextTick } from "./stream.js";
import { emitWarning, printWarning } from "./warnings.js";

const NODE_VERSION = "20.20.2";
const LACKING = "debug inspector ipv6 tls tls_alpn tls_ocsp tls_sni";
const EXECUTABLE = "/usr/bin/node";
/** The status when a listener for uncaught exceptions itself throws. */
const HANDLER_FAILED = 7;

let exiting = false;
let exited = false;
/** @type {number | undefined} */
let exitCode;

/** @type {Function | null} What takes uncaught exceptions in place of the listeners. */
let capture = null;
let handlerFailed = false;

/** @param {number[]} [since] */
function hrtime(since = [0, 0]) {
  if (!Array.isArray(since)) throw invalidType("time", "an instance of Array", since);
  if (since.length !== 2) throw outOfRange("time", "2", since.length);
  const elapsed = hrtime.bigint() - BigInt(since[0]) * 1_000_000_000n - BigInt(since[1]);
  return [Number(elapsed / 1_000_000_000n), Number(elapsed % 1_000_000_000n)];
}
hrtime.bigint = () => BigInt(Math.round(loop.now() * 1e6));

function memoryUsage() {
  const [rss, heapUsed] = JSON.parse(host.memoryUsage());
  return { rss, heapTotal: rss, heapUsed, external: 0, arrayBuffers: 0 };
}
memoryUsage.rss = () => memoryUsage().rss;

/** @type {any} */
const Process = Object.defineProperty(function () {}, "name", { value: "process" });
inherit(Process, EventEmitter);

/** @type {any} */
export const process = Object.assign(Reflect.construct(EventEmitter, [], Process), {
  title: "node",
  version: `v${NODE_VERSION}`,
  // Packages choose an API by these, so they are those of the Node whose APIs are here.
  versions: {
    node: NODE_VERSION,
    icu: "78.2",
    modules: "115",
    openssl: "3.0.19",
    unicode: "17.0",
    uv: "1.46.0",
    v8: "11.3.244.8-node.38",
    zlib: "1.3.1",
  },
  release: { name: "node", lts: "Iron" },
  config: {
    target_defaults: { default_configuration: "Release" },
    variables: { node_module_version: 115, v8_enable_i18n_support: 1 },
  },
  features: {
    ...Object.fromEntries(LACKING.split(" ").map((name) => [name, false])),
    cached_builtins: true,
    require_module: true,
    uv: true,
  },
  platform: "linux",
  arch: "wasm32",
  pid: 1,
  ppid: 0,
  argv: [EXECUTABLE],
  argv0: "node",
  execArgv: [],
  execPath: EXECUTABLE,
  env,
  stdin,
  stdout,
  stderr,
  nextTick,
  hrtime,
  kill,
  uptime: () => performance.now() / 1000,
  umask,
  getuid: () => 0,
  geteuid: () => 0,
  getgid: () => 0,
  getegid: () => 0,
  cwd: () => workingFolder.path,

  /** @param {string} folder */
  chdir(folder) {
    if (typeof folder !== "string") throw invalidType("directory", "of type string", folder);
    try {
      onPath("chdir", folder, (path) => {
        if (statOf(path).kind !== "directory") throw systemError("ENOTDIR", "chdir", folder);
        workingFolder.path = path.replace(/(?<=.)\/$/, "");
      });
    } catch (error) {
      const { code, syscall } = Object(error);
      throw syscall ? systemError(code, "chdir", workingFolder.path, folder) : error;
    }
  },

  memoryUsage,
  emitWarning,
  ...lazyFunctions(
    "node/process_rare.js",
    `_getActiveHandles _getActiveRequests _kill _rawDebug abort assert availableMemory constrainedMemory
    cpuUsage getActiveResourcesInfo loadEnvFile openStdin resourceUsage setSourceMapsEnabled`,
  ),
  ...unavailableFunctions(
    "process",
    `_debugEnd _debugProcess _fatalException _linkedBinding _startProfilerIdleNotifier
    _stopProfilerIdleNotifier _tickCallback binding dlopen`,
    "it is part of Node's native code",
  ),
  ...unavailableFunctions(
    "process",
    "initgroups setegid seteuid setgid setgroups setuid",
    "there is only one user",
  ),
  _preload_modules: [],
  debugPort: 9229,
  domain: null,
  getgroups: () => [0],
  moduleLoadList: [],
  report: lazyFunctions("node/process_rare.js", "getReport writeReport"),
  sourceMapsEnabled: false,
  hasUncaughtExceptionCaptureCallback: () => capture !== null,

  /** @param {Function | null} callback */
  setUncaughtExceptionCaptureCallback(callback) {
    if (callback !== null && typeof callback !== "function")
      throw invalidType("fn", "of type function or null", callback);
    if (callback && capture) {
      const message =
        "`process.setupUncaughtExceptionCapture()` was called while a capture callback was already active";
      throw codedError(Error, "ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET", message);
    }
    capture = callback;
  },

  /** @param {number | string} [code] */
  exit(code) {
    if (code !== undefined) process.exitCode = code;
    emitExit(exitCode ?? 0);
    process.reallyExit(exitCode ?? 0);
  },

  /** @param {number} code */
  reallyExit(code) {
    exitCode = code;
    exited = true;
    host.halt();
  },
});

Object.defineProperties(process, {
  [Symbol.toStringTag]: { value: "process", writable: true },
  _exiting: {
    enumerable: true,
    get: () => exiting,
    set(value) {
      exiting = value;
    },
  },
  exitCode: {
    enumerable: true,
    get: () => exitCode,
    set(code) {
      const number = typeof code === "string" && /^-?\d+$/.test(code) ? Number(code) : code;
      exitCode =
        number === undefined || number === null
          ? undefined
          : expectInteger(number, "code", -Infinity, Infinity);
    },
  },
});

defineLazy(process, { allowedNodeEnvironmentFlags: () => new AllowedFlags() });

followSignalListeners(process);
process.on("warning", printWarning);

workingFolder.reported = () => process.cwd();

loop.handlers.warning = (warning) => process.emitWarning(warning);

/** @param {unknown} error @param {string} origin */
function handleUncaught(error, origin) {
  // What a listener throws passes through here on its way out, and must not be offered again.
  if (handlerFailed) throw error;
  handlerFailed = true;
  process.emit("uncaughtExceptionMonitor", error, origin);
  const handled = capture
    ? (capture(error), true)
    : process.emit("uncaughtException", error, origin);
  handlerFailed = false;
  if (!handled) throw error;
}

loop.handlers.exception = (error) => handleUncaught(error, "uncaughtException");

loop.handlers.rejection = (reason, promise) => {
  if (process.emit("unhandledRejection", reason, promise)) return;
  const message = `A promise was rejected with ${inspect(reason)}, and nothing handled it`;
  handleUncaught(
    reason instanceof Error || reason === null
      ? reason
      : codedError(Error, "ERR_UNHANDLED_REJECTION", message),
    "unhandledRejection",
  );
};

/** @param {number} code */
function emitExit(code) {
  if (exiting) return;
  exiting = true;
  process.emit("exit", code);
}

/** @returns {number} The status of a program that an uncaught exception has ended. */
export function exitAfterFailure() {
  if (handlerFailed) return HANDLER_FAILED;
  exitCode = 1;
  emitExit(1);
  return (exitCode ?? 1) & 255;
}

export function runUntilExit() {
  do {
    loop.run();
    process.emit("beforeExit", exitCode ?? 0);
    // Ticks and promise jobs alone do not bring another `beforeExit`.
    loop.run(() => true);
  } while (!loop.idle());
  exitCode ??= 0;
  emitExit(exitCode);
}

export const exitStatus = () => ({ exited, code: (exitCode ?? 0) & 255 });

export function resetProcess() {
  exiting = exited = handlerFailed = false;
  exitCode = undefined;
  capture = null;
  if (process._eventsCount !== 1 || process._events?.warning !== printWarning)
    Object.assign(process, {
      _events: { __proto__: null, warning: printWarning },
      _eventsCount: 1,
    });
  resetStdio();
}
