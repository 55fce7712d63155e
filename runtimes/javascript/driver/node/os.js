// `os`. It describes the sandbox, never the host.

import { unavailableFunctions } from "../errors/codes.js";
import { defineLazy, loadDriverFile } from "../modules/lazy.js";
import { defineHidden } from "../properties.js";
import { Buffer } from "./buffer.js";
import { process } from "./process.js";

const ADDRESS_SPACE = 2 ** 32;

export const os = {
  EOL: "\n",
  devNull: "/dev/null",
  arch: () => process.arch,
  machine: () => process.arch,
  platform: () => process.platform,
  type: () => "Linux",
  release: () => "0.0.0",
  version: () => "cellkeep",
  hostname: () => "sandbox",
  endianness: () => "LE",
  homedir: () => process.env.HOME ?? "/tmp",
  tmpdir() {
    const { TMPDIR, TMP, TEMP } = process.env;
    return (TMPDIR || TMP || TEMP || "/tmp").replace(/(?<=.)\/$/, "");
  },
  uptime: () => process.uptime(),
  availableParallelism: () => 1,
  cpus: () => [
    { model: "WebAssembly", speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } },
  ],
  loadavg: () => [0, 0, 0],
  totalmem: () => ADDRESS_SPACE,
  freemem: () => ADDRESS_SPACE - process.memoryUsage().rss,
  getPriority: () => 0,
  ...unavailableFunctions("os", "setPriority", "processes have no priorities"),
  networkInterfaces: () => ({}),
  /** @param {{ encoding?: string }} [options] */
  userInfo(options) {
    /** @param {string} text */
    const encoded = (text) => (options?.encoding === "buffer" ? Buffer.from(text) : text);
    const { USER = "user", HOME = "/tmp" } = process.env;
    return {
      uid: 0,
      gid: 0,
      username: encoded(USER),
      homedir: encoded(HOME),
      shell: encoded("/bin/sh"),
    };
  },
};

// As in Node, `${os.platform}` gives what the call does.
for (const each of Object.values(os)) {
  if (typeof each === "function") defineHidden(each, { [Symbol.toPrimitive]: () => each() });
}
Object.defineProperty(os, "EOL", { writable: false });
defineLazy(os, { constants: () => loadDriverFile("node/constants.js").osConstants });
