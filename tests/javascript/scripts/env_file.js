const { spawnSync } = require("node:child_process");
const fs = require("node:fs");

fs.writeFileSync("first", "A=first\nB='é b' # a comment\r\nC=first\n");
fs.writeFileSync("second", "A=second\n");
const show = ["-p", "[process.env.A, process.env.B, process.env.C].join()"];
const options = { env: { C: "given" }, encoding: "utf8" };
const node = (...args) => spawnSync(process.execPath, [...args, ...show], options);
console.log(node("--env-file=first", "--env-file", "second").stdout);
const { status, stderr } = node("--env-file=absent");
console.log(status > 0, stderr.includes("absent"));
