// `spawnSync`, `execFileSync` and `execSync`.

import { codedError, expectType } from "../../errors/codes.js";
import { now } from "../../loop.js";
import { poll } from "../../watchers.js";
import { bufferOrText } from "../buffer.js";
import { bytesOf, joinBytes } from "../encodings.js";
import { CHUNK_SIZE, readSome } from "../fs/descriptors.js";
import { stderr } from "../stdio.js";
import { commandOf, maxBufferOf, optionalArguments } from "./options.js";
import { collect, release, send, start, startError } from "./start.js";

/** @typedef {import("./options.js").Command} Command */

/**
 * Reads a child's outputs to their ends and waits for it, or until it passes a limit.
 * @param {import("./start.js").Started} child
 * @param {Command} command
 * @param {number} room How many bytes its outputs may have together.
 */
function follow({ pid, pipes }, { timeout, killSignal }, room) {
  const deadline = timeout > 0 ? now() + timeout : Infinity;
  /** @type {Map<number, Uint8Array[]>} */
  const pieces = new Map(pipes.slice(1).flatMap((fd) => (fd === undefined ? [] : [[fd, []]])));
  let open = [...pieces.keys()];
  let running = true;
  /** @type {string | undefined} */
  let failure;
  while (running || open.length > 0) {
    const targets = { read: open, write: [], exit: running ? [pid] : [] };
    const ready = poll(targets, failure ? Infinity : deadline - now());
    if (ready.exit.length > 0) running = false;
    for (const fd of ready.read) {
      const bytes = readSome(fd, CHUNK_SIZE);
      if (bytes.length === 0) open = open.filter((other) => other !== fd);
      pieces.get(fd)?.push(bytes);
      room -= bytes.length;
    }
    const late = (running || open.length > 0) && now() >= deadline;
    if (failure || (room >= 0 && !late)) continue;
    failure = room < 0 ? "ENOBUFS" : "ETIMEDOUT";
    if (running) send(pid, killSignal);
    open = [];
    pipes.forEach(release);
  }
  pipes.forEach(release);
  return { failure, pieces };
}

/** @param {any} file @param {any} [args] @param {any} [options] @returns {Record<string, any>} */
export function spawnSync(file, args, options) {
  const command = commandOf(file, args, options);
  const { input, encoding, maxBuffer } = command.options;
  if (command.stdio.includes("ipc"))
    throw codedError(Error, "ERR_IPC_SYNC_FORK", "IPC cannot be used with synchronous forks");
  const room = maxBufferOf(maxBuffer) || Infinity;
  const content = input
    ? bytesOf(input, encoding === "buffer" ? undefined : encoding, "options.stdio[0]")
    : undefined;
  if (content) command.stdio[0] = "pipe";
  let child;
  try {
    child = start(command, content);
  } catch (cause) {
    const error = startError("spawnSync", command, cause);
    return { error, status: null, signal: null, output: null, pid: 0, stdout: null, stderr: null };
  }
  const { pid, pipes } = child;
  release(pipes[0]);
  const { failure, pieces } = follow(child, command, room);
  const [status, signal] = collect(pid);
  const output = command.stdio.map((_, index) => {
    const read = index > 0 && pieces.get(pipes[index] ?? -1);
    return read ? bufferOrText(joinBytes(read), encoding) : null;
  });
  const error = failure && { error: startError("spawnSync", command, { code: failure }) };
  return { ...error, status, signal, output, pid, stdout: output[1], stderr: output[2] };
}

/** @param {string} line @param {string} file @param {unknown[]} args @param {any} options */
function outputOf(line, file, args, options) {
  const result = spawnSync(file, args, options);
  if (!options.stdio && result.stderr?.length > 0) stderr.write(result.stderr);
  if (!result.error && result.status === 0) return result.stdout;
  const said = result.stderr?.length > 0 ? `\n${result.stderr}` : "";
  throw Object.assign(result.error ?? new Error(`Command failed: ${line}${said}`), result);
}

/** @param {string} file @param {any[]} rest */
export function execFileSync(file, ...rest) {
  const { args, options } = optionalArguments(rest);
  return outputOf([options.argv0 || file, ...args].join(" "), file, args, options);
}

/** @param {string} line @param {any} [options] */
export function execSync(line, options) {
  expectType(line, "command", "string");
  const shell = typeof options?.shell === "string" ? options.shell : true;
  return outputOf(line, line, [], { ...options, shell });
}
