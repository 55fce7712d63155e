// `child_process`, with `exec`, `execFile` and `fork`, which are built on `spawn`.

import { codedError, expectType, invalidType } from "../../errors/codes.js";
import * as loop from "../../loop.js";
import { bufferOrText } from "../buffer.js";
import { findEncoding, joinBytes } from "../encodings.js";
import { nameOf } from "../fs/names.js";
import { process } from "../process.js";
import { ChildProcess, spawn } from "./child.js";
import { checkOptions, maxBufferOf, optionalArguments, timeoutOf } from "./options.js";
import { execFileSync, execSync, spawnSync } from "./sync.js";

/**
 * Keeps what a child writes to one output, up to `room` bytes.
 * @param {any} output @param {string | undefined} encoding @param {number} room
 * @param {() => void} overflow
 * @returns {() => any} Gives what was kept.
 */
function gather(output, encoding, room, overflow) {
  /** @type {any[]} */
  const pieces = [];
  if (encoding) output.setEncoding(encoding);
  output.on("data", (/** @type {any} */ piece) => {
    const { readableEncoding } = output;
    const size = readableEncoding ? findEncoding(readableEncoding)?.encode(piece).length : 0;
    pieces.push(piece.slice(0, Math.max(room, 0)));
    room -= size || piece.length;
    if (room < 0) overflow();
  });
  return () => (output.readableEncoding ? pieces.join("") : bufferOrText(joinBytes(pieces)));
}

/** @param {string} file @param {any[]} rest */
function execFile(file, ...rest) {
  const { args, options, callback } = optionalArguments(rest);
  const { cwd, env, uid, gid, shell, signal, killSignal } = options;
  const encoding = "encoding" in options ? options.encoding : "utf8";
  checkOptions(options);
  const timeout = timeoutOf(options.timeout);
  const room = maxBufferOf(options.maxBuffer);
  const child = spawn(file, args, { cwd, env, uid, gid, shell, signal, killSignal });
  const timer = timeout > 0 ? loop.schedule(stop, timeout) : undefined;
  /** @type {any} */
  let failure;
  let finished = false;

  const [stdout, stderr] = ["stdout", "stderr"].map((name) =>
    gather(Reflect.get(child, name), findEncoding(encoding ?? "") && encoding, room, () => {
      const message = `${name} maxBuffer length exceeded`;
      failure = codedError(RangeError, "ERR_CHILD_PROCESS_STDIO_MAXBUFFER", message);
      stop();
    }),
  );
  function closeOutputs() {
    child.stdout.destroy();
    child.stderr.destroy();
  }
  function stop() {
    child.kill(killSignal ?? undefined);
    closeOutputs();
  }
  /** @param {number | null} [code] @param {string | null} [ending] */
  function finish(code, ending) {
    if (finished) return;
    finished = true;
    if (timer) loop.cancel(timer);
    const [out, said, cmd] = [stdout(), stderr(), [file, ...args].join(" ")];
    if (code !== 0) {
      failure ??= Object.assign(new Error(`Command failed: ${cmd}\n${said}`), {
        code,
        killed: child.killed,
        signal: ending,
      });
    }
    callback?.(failure ? Object.assign(failure, { cmd }) : null, out, said);
  }
  child.on("close", finish);
  child.on("error", (/** @type {unknown} */ error) => {
    failure = error;
    closeOutputs();
    finish();
  });
  return child;
}

/** @param {string} line @param {any} [options] @param {Function} [callback] */
function exec(line, options, callback) {
  expectType(line, "command", "string");
  if (typeof options === "function") [options, callback] = [undefined, options];
  const shell = typeof options?.shell === "string" ? options.shell : true;
  return execFile(line, { ...options, shell }, callback);
}

for (const run of [exec, execFile]) {
  /** @param {any[]} args */
  function promised(...args) {
    const { promise, resolve, reject } = Promise.withResolvers();
    /** @param {Error | null} error @param {unknown} stdout @param {unknown} stderr */
    const settle = (error, stdout, stderr) =>
      error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr });
    return Object.assign(promise, { child: Reflect.apply(run, undefined, [...args, settle]) });
  }
  Object.defineProperty(promised, "name", { value: run.name });
  Object.defineProperty(run, Symbol.for("nodejs.util.promisify.custom"), { value: promised });
}

/** The options that this program was started with, less the code that it was given to run. */
function inheritedOptions() {
  /** @type {string[]} */
  const all = process.execArgv;
  /** @param {string | undefined} word */
  const givesCode = (word) => /^(-e|-p|-pe|--eval|--print)$/.test(word ?? "");
  return all.filter(
    (word, at) => !givesCode(word) && !givesCode(all[at - 1]) && !word.startsWith("--eval="),
  );
}

/** @param {unknown} file @param {any[]} rest */
function fork(file, ...rest) {
  const { args, options, callback } = optionalArguments(rest);
  if (callback) throw invalidType("options", "of type object", callback);
  const { execPath = process.execPath, execArgv = inheritedOptions(), silent } = options;
  const given = options.stdio ?? (silent ? "pipe" : "inherit");
  const stdio = Array.isArray(given) ? given : [given, given, given, "ipc"];
  if (!stdio.includes("ipc")) {
    const message =
      "Forked processes must have an IPC channel, missing value 'ipc' in options.stdio";
    throw codedError(Error, "ERR_CHILD_PROCESS_IPC_REQUIRED", message);
  }
  return spawn(execPath, [...execArgv, nameOf(file, "modulePath"), ...args], {
    ...options,
    stdio,
    shell: false,
  });
}

export const childProcess = {
  ChildProcess,
  exec,
  execFile,
  execFileSync,
  execSync,
  fork,
  spawn,
  spawnSync,
};
