// `os`. It describes the sandbox, never the host.

import { defineLazy, loadDriverFile } from "../modules/lazy.js";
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
  tmpdir: () => process.env.TMPDIR?.replace(/(?<=.)\/$/, "") || "/tmp",
  uptime: process.uptime,
  availableParallelism: () => 1,
  cpus: () => [
    { model: "WebAssembly", speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } },
  ],
  loadavg: () => [0, 0, 0],
  totalmem: () => ADDRESS_SPACE,
  freemem: () => ADDRESS_SPACE - process.memoryUsage().rss,
  networkInterfaces: () => ({}),
  userInfo: () => ({
    uid: 0,
    gid: 0,
    username: process.env.USER ?? "user",
    homedir: process.env.HOME ?? "/tmp",
    shell: null,
  }),
};
defineLazy(os, { constants: () => loadDriverFile("node/constants.js").osConstants });
