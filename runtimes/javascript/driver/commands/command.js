// Serves the request `program`: this interpreter is a process, started as `node`, `npm` or `npx`.

import { host } from "../host.js";
import { joinChannel } from "../node/child/channel.js";
import { CHANNEL_VARIABLE } from "../node/child/start.js";
import { encodingOf } from "../node/encodings.js";
import { withFile } from "../node/fs/descriptors.js";
import { workingFolder } from "../node/path.js";
import { process } from "../node/process.js";
import { NO_HEADER, call } from "../services.js";
import { node } from "./node.js";
import { npm, npx } from "./npm/npm.js";
import { Refusal } from "./refusal.js";

/** @type {Record<string, (args: string[]) => void>} As commands.txt names them. */
const COMMANDS = { node, npm, npx };

/** @param {string[]} entries Each is `NAME=value`. */
function replaceEnvironment(entries) {
  const { env } = process;
  for (const name of Object.keys(env)) delete env[name];
  for (const entry of entries) {
    const at = entry.indexOf("=");
    if (at > 0) env[entry.slice(0, at)] = entry.slice(at + 1);
  }
}

/** @param {number} to As in Node, a standard stream that was closed becomes `/dev/null`. */
function openNothing(to) {
  withFile("/dev/null", "r+", (fd) => call("dup", { fd, to }));
}

/** @returns {string[]} The arguments, after the program's name. */
function becomeProcess() {
  const { header, body } = call("process_self", NO_HEADER);
  const [folder, ...words] = encodingOf().decode(body).split("\0").slice(0, -1);
  workingFolder.path = folder;
  Object.assign(process, { pid: header.pid, ppid: header.parent, argv0: words[0] });
  replaceEnvironment(words.slice(header.args));
  for (const fd of [0, 1, 2]) if (!header.fds.includes(fd)) openNothing(fd);
  const channel = process.env[CHANNEL_VARIABLE]?.split(",").map(Number);
  delete process.env[CHANNEL_VARIABLE];
  if (channel?.length === 2 && channel.every((/** @type {number} */ fd) => header.fds.includes(fd)))
    joinChannel(process, channel, host.close);
  return words.slice(1, header.args);
}

/** @param {string} name */
export function runCommand(name) {
  const args = becomeProcess();
  try {
    COMMANDS[name](args);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    process.stderr.write(`${error.message}\n`);
    process.exitCode = error.status;
  }
}
