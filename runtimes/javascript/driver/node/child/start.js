// Starts a process with its descriptors, and collects its status.

import { host } from "../../host.js";
import { forgetResolutions } from "../../modules/registry.js";
import { callForHeader } from "../../services.js";
import { joinBytes } from "../encodings.js";
import { callError, constants } from "../fs/descriptors.js";
import { forHost } from "../fs/names.js";
import { signalName } from "../signals.js";
import { SHELL } from "./options.js";

/** @typedef {import("./options.js").Command} Command */

/**
 * @typedef {object} Started
 * @property {number} pid
 * @property {(number | undefined)[]} pipes Our ends, by the child's descriptor.
 * @property {[number, number]} [channel] Our reading and writing ends, if it has one for messages.
 */

/** Tells a child of Node's which of its descriptors carry messages to it and from it. */
export const CHANNEL_VARIABLE = "NODE_CHANNEL_FD";

/** @type {Set<number>} What is open for children, and must not outlast the cell. */
const held = new Set();

/** @param {number} fd */
function hold(fd) {
  held.add(fd);
  return fd;
}

/** @param {number | undefined} fd */
export function release(fd) {
  if (fd === undefined || !held.delete(fd)) return;
  try {
    host.close(fd);
  } catch {
    // The user's code has closed it by its number.
  }
}

export const releaseAll = () => held.forEach(release);

/** @param {Uint8Array} [content] @returns {number[]} The reading end and the writing end. */
const pipe = (content) => callForHeader("pipe", {}, content).map(hold);

/**
 * @param {Pick<Command, "file" | "args" | "environment" | "cwd">} command
 * @param {[number, number][]} fds Each is a descriptor of the child, and ours for it.
 * @returns {number} The pid.
 */
function launch(command, fds) {
  const { file, args, environment } = command;
  const folder = forHost(command.cwd);
  const list = joinBytes([
    host.encodeUtf8(`${file.toWellFormed()}\0`),
    typeof folder === "string" ? host.encodeUtf8(folder) : folder,
    host.encodeUtf8(`\0${[...args, ...environment].join("\0").toWellFormed()}\0`),
  ]);
  try {
    return callForHeader("process_start", { args: args.length, fds }, list);
  } catch (error) {
    if (Object(error).code !== "ENOEXEC" || file === SHELL) throw error;
    // As with `execvp`, a script with no `#!` line is the shell's.
    const words = ["sh", "-c", '"$0" "$@"', file, ...args.slice(1)];
    return launch({ ...command, file: SHELL, args: words }, fds);
  }
}

/**
 * @param {Command} command
 * @param {Uint8Array} [input] All that a piped standard input is to give.
 * @returns {Started}
 */
export function start({ file, args, environment, cwd, stdio }, input) {
  /** @type {Omit<Started, "pid">} */
  const ours = { pipes: [] };
  /** @type {[number, number][]} */
  const fds = [];
  /** @type {number[]} Those that only the child is to keep. */
  const theirs = [];
  /** @param {number} fd The child's. @param {boolean} toChild @param {Uint8Array} [content] */
  function connect(fd, toChild, content) {
    const [near, far] = toChild ? pipe(content).toReversed() : pipe();
    theirs.push(far);
    fds.push([fd, far]);
    return near;
  }
  try {
    stdio.forEach((kind, fd) => {
      if (kind === "pipe") {
        ours.pipes[fd] = connect(fd, fd === 0, fd === 0 ? input : undefined);
      } else if (kind === "ipc") {
        // A pipe goes one way, so a channel takes two. They come after 3, which WASI keeps.
        const first = Math.max(stdio.length, 4);
        const writing = connect(first, true);
        ours.channel = [connect(first + 1, false), writing];
        environment = [...environment, `${CHANNEL_VARIABLE}=${first},${first + 1}`];
      } else if (kind !== "ignore") {
        fds.push([fd, typeof kind === "number" ? kind : kind.fd]);
      } else if (fd < 3) {
        const nothing = hold(host.open("/dev/null", constants.O_RDWR));
        theirs.push(nothing);
        fds.push([fd, nothing]);
      }
    });
    return { pid: launch({ file, args, environment, cwd }, fds), ...ours };
  } catch (error) {
    [...ours.pipes, ...(ours.channel ?? [])].forEach(release);
    throw error;
  } finally {
    theirs.forEach(release);
  }
}

/** @param {string} syscall @param {Command} command @param {any} cause */
export function startError(syscall, { file, args }, cause) {
  const code = String(cause?.code).replace(/^ERR_FOLDER_/, "");
  if (!/^E[A-Z0-9]+$/.test(code)) throw cause;
  const error = callError(`${syscall} ${file}`, { code });
  // Only the host can say which limit was reached, or which runtime is not set up.
  if (["EAGAIN", "ENOMEM", "ENOTSUP"].includes(code)) error.message += `: ${cause.message}`;
  return Object.assign(error, { path: file, spawnargs: args.slice(1) });
}

/**
 * @param {number} pid A child that has ended.
 * @returns {[number | null, string | null]} Its exit code, or the signal that ended it.
 */
export function collect(pid) {
  const { code = null, signal = null } = callForHeader("process_wait", { pid, timeout: 0 });
  forgetResolutions();
  return [code, signal === null ? null : signalName(signal)];
}

/** @param {number} pid @param {number} signal @returns {boolean} Whether it was there. */
export function send(pid, signal) {
  try {
    callForHeader("process_kill", { pid, signal });
    return true;
  } catch (error) {
    if (Object(error).code === "ESRCH") return false;
    throw callError("kill", error);
  }
}
