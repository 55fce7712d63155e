// `process`. A cell is to it what a whole run is in Node: listeners and the exit code last for one.

import { codedError, expectInteger } from "../errors/codes.js";
import { host } from "../host.js";
import { inspect } from "../inspect/inspect.js";
import * as loop from "../loop.js";
import { EventEmitter } from "./events.js";
import { onPath, statOf, systemError } from "./fs/descriptors.js";
import { workingFolder } from "./path.js";
import { performance } from "./perf_hooks.js";
import { dropListeners, resetStdio, stderr, stdin, stdout } from "./stdio.js";
import { nextTick } from "./stream.js";

const NODE_VERSION = "20.20.2";
const EXECUTABLE = "/usr/local/bin/node";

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

/** Node's environment holds only strings. */
const env = new Proxy(
  { HOME: "/tmp", TMPDIR: "/tmp", LANG: "en_US.UTF-8", USER: "user" },
  {
    set(target, name, value) {
      if (name === "TZ" && !/^(Etc\/)?(UTC|GMT)$/.test(value)) {
        throw new RangeError(
          "Local time is always UTC in this sandbox. Pass timeZone to Intl or to toLocaleString.",
        );
      }
      return Reflect.set(target, name, String(value));
    },
  },
);

/** @type {any} */
export const process = Object.assign(new EventEmitter(), {
  title: "node",
  version: `v${NODE_VERSION}`,
  versions: { node: NODE_VERSION },
  release: { name: "node" },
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

  /** @param {Error | string} warning @param {any} [type] */
  emitWarning(warning, type) {
    const name = typeof type === "string" ? type : (type?.type ?? "Warning");
    const error =
      typeof warning === "string" ? Object.assign(new Error(warning), { name }) : warning;
    nextTick(() => {
      stderr.write(`(node:${process.pid}) ${error.name}: ${error.message}\n`);
      process.emit("warning", error);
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
