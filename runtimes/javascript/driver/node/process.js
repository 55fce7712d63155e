// `process`. A cell is to it what a whole run is in Node: listeners and the exit code last for one.

import { applyTimeZone } from "../date/zone.js";
import { codedError, expectInteger } from "../errors/codes.js";
import { host } from "../host.js";
import { inspect } from "../inspect/inspect.js";
import * as loop from "../loop.js";
import { defineVisible } from "../properties.js";
import { EventEmitter } from "./events.js";
import { onPath, statOf, systemError } from "./fs/descriptors.js";
import { workingFolder } from "./path.js";
import { performance } from "./perf_hooks.js";
import { followSignalListeners, kill } from "./signals.js";
import { dropListeners, resetStdio, stderr, stdin, stdout } from "./stdio.js";
import { nextTick } from "./stream.js";

const NODE_VERSION = "20.20.2";
const LACKING = "debug inspector ipv6 tls tls_alpn tls_ocsp tls_sni";
const EXECUTABLE = "/usr/bin/node";
const PATH = "/packages/bin:/usr/local/bin:/usr/bin:/bin";

export const warnings = { printed: true };

let exiting = false;
let exited = false;
/** @type {number | undefined} */
let exitCode;

/** @param {[number, number]} [since] */
function hrtime([seconds, nanoseconds] = [0, 0]) {
  const elapsed = hrtime.bigint() - BigInt(seconds) * 1_000_000_000n - BigInt(nanoseconds);
  return [Number(elapsed / 1_000_000_000n), Number(elapsed % 1_000_000_000n)];
}
hrtime.bigint = () => BigInt(Math.round(loop.now() * 1e6));

/** Node's environment holds only strings. An assignment arrives as a definition. */
const env = new Proxy(
  { HOME: "/tmp", TMPDIR: "/tmp", LANG: "C.UTF-8", USER: "user", PATH },
  {
    defineProperty(target, name, descriptor) {
      if (!("value" in descriptor)) {
        const message = "'process.env' does not accept an accessor(getter/setter) descriptor";
        throw codedError(TypeError, "ERR_INVALID_OBJECT_DEFINE_PROPERTY", message);
      }
      const value = String(descriptor.value);
      if (name === "TZ") applyTimeZone(value);
      defineVisible(target, name, value);
      return true;
    },
    deleteProperty(target, name) {
      if (name === "TZ") applyTimeZone(undefined);
      return Reflect.deleteProperty(target, name);
    },
  },
);

/** @type {any} */
export const process = Object.assign(new EventEmitter(), {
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
    variables: { v8_enable_i18n_support: 1 },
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
  umask: () => 0o022,
  getuid: () => 0,
  geteuid: () => 0,
  getgid: () => 0,
  getegid: () => 0,
  cwd: () => workingFolder.path,

  /** @param {string} folder */
  chdir(folder) {
    onPath("chdir", folder, (path) => {
      if (statOf(path).kind !== "directory") throw systemError("ENOTDIR", "chdir", folder);
      workingFolder.path = path.replace(/(?<=.)\/$/, "");
    });
  },

  memoryUsage() {
    const [rss, heapUsed] = JSON.parse(host.memoryUsage());
    return { rss, heapTotal: rss, heapUsed, external: 0, arrayBuffers: 0 };
  },

  /** @param {any} warning An error or a message. @param {any} [type] Or options. @param {unknown} [code] */
  emitWarning(warning, type, code) {
    const options = typeof type === "object" ? { ...type } : { type, code };
    if (typeof warning === "string") {
      warning = new Error(warning);
      warning.name = (typeof options.type === "string" && options.type) || "Warning";
      for (const key of ["code", "detail"])
        if (typeof options[key] === "string") warning[key] = options[key];
    }
    if (warning.name === "DeprecationWarning" && process.noDeprecation) return;
    nextTick(() => {
      const heading = `(node:${process.pid}) ${warning.code ? `[${warning.code}] ` : ""}`;
      const detail = warning.detail ? `${warning.detail}\n` : "";
      if (warnings.printed)
        stderr.write(`${heading}${warning.name}: ${warning.message}\n${detail}`);
      process.emit("warning", warning);
    });
  },

  /** @param {number | string} [code] */
  exit(code) {
    if (code !== undefined) process.exitCode = code;
    emitExit(exitCode ?? 0);
    exited = true;
    host.halt();
  },
});

Object.defineProperties(process, {
  [Symbol.toStringTag]: { value: "process" },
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

followSignalListeners(process);

loop.handlers.warning = (warning) => process.emitWarning(warning);

loop.handlers.exception = (error) => {
  if (!process.emit("uncaughtException", error, "uncaughtException")) throw error;
};

loop.handlers.rejection = (reason, promise) => {
  if (process.emit("unhandledRejection", reason, promise)) return;
  const message = `A promise was rejected with ${inspect(reason)}, and nothing handled it`;
  loop.handlers.exception(
    reason instanceof Error || reason === null
      ? reason
      : codedError(Error, "ERR_UNHANDLED_REJECTION", message),
  );
};

/** @param {number} code */
export function emitExit(code) {
  if (exiting) return;
  exiting = true;
  process.emit("exit", code);
}

export function runUntilExit() {
  do {
    loop.run();
    process.emit("beforeExit", exitCode ?? 0);
    loop.runJobs();
  } while (!loop.idle());
  emitExit(exitCode ?? 0);
}

export const exitStatus = () => ({ exited, code: (exitCode ?? 0) & 255 });

export function resetProcess() {
  exiting = exited = false;
  exitCode = undefined;
  dropListeners(process);
  resetStdio();
}
