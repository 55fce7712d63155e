import { exec, execFile, fork, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";

const node = process.execPath;
const start = (code, options) => spawn(node, ["-e", code], options);
const FOR_EVER = "setInterval(() => {}, 1000);";
const COPY = "process.stdin.pipe(process.stdout)";

function events(child) {
  const seen = [];
  for (const name of ["spawn", "error", "exit", "close"])
    child.on(name, (...values) => seen.push([name, ...values.map((each) => each?.code ?? each)]));
  child.stdout.on("data", (data) => seen.push(["data", `${data}`]));
  return new Promise((resolve) => child.on("close", () => resolve(JSON.stringify(seen))));
}
console.log(await events(start("console.log(1); process.exitCode = 2")));
console.log(await events(spawn("no-such-program")));
console.log(await events(start(FOR_EVER, { timeout: 100 })));
console.log(await events(start(FOR_EVER, { signal: AbortSignal.timeout(100) })));

// Both directions are far larger than a pipe.
const copier = start(COPY);
console.log(copier.stdin.write("é".repeat(1_000_000)));
copier.stdin.end("!");
console.log((await text(copier.stdout)).length);

const talker = start(`readline.createInterface({ input: process.stdin })
  .on("line", (line) => console.log(line * 2))`);
let ticks = 0;
const ticker = setInterval(() => ++ticks === 3 && talker.stdin.write("1\n"), 5);
for await (const line of createInterface({ input: talker.stdout })) {
  console.log("heard", line);
  if (line < 8) talker.stdin.write(`${line}\n`);
  else talker.stdin.end();
}
clearInterval(ticker);

const victim = start(`console.log(); ${FOR_EVER}`);
await once(victim.stdout, "data");
console.log(process.kill(victim.pid, 0), victim.kill("SIGKILL"), victim.killed);
console.log(await once(victim, "close"), victim.signalCode, victim.exitCode, victim.kill());
try {
  process.kill(victim.pid);
} catch (error) {
  console.log(error.message, error.errno);
}

const catcher = start(`process.on("SIGTERM", (name) => (console.log(name), process.exit(7)));
  console.log("ready"); ${FOR_EVER}`);
catcher.stdout.once("data", () => catcher.kill());
console.log(await events(catcher));

const first = start("console.log('through')");
const second = start(COPY, { stdio: [first.stdout, "pipe", "inherit"] });
console.log(await text(second.stdout));

const deaf = start("fs.closeSync(0); console.log(); setTimeout(() => {}, 60000)");
await once(deaf.stdout, "data");
deaf.stdin.write("anyone?");
console.log((await once(deaf.stdin, "error"))[0].message, deaf.kill());

const run = promisify(execFile);
console.log(await Promise.all([1, 2, 3].map((number) => run(node, ["-p", `${number} * 2`]))));
console.log(await run(node, ["-p", "1"], { encoding: "buffer" }));
for (const attempt of [
  () => run(node, ["-e", "console.log(1); process.exit(5)"]),
  () => run(node, ["-e", FOR_EVER], { timeout: 100 }),
  () => run(node, ["-e", `console.log('abcdefgh'); ${FOR_EVER}`], { maxBuffer: 3 }),
  () => run("no-such-program", ["a"]),
  () => promisify(exec)("echo no >&2; exit 2"),
]) {
  const { message, code, killed, signal, stdout } = await attempt().catch((error) => error);
  console.log(JSON.stringify([message.replace(node, "node"), code, killed, signal, stdout]));
}
await new Promise((resolve) => exec("echo a | tr a b", (...all) => resolve(console.log(all))));

fs.writeFileSync(
  "worker.js",
  "process.on('message', ({ n }) => process.send({ twice: n * 2, args: process.argv.slice(2) }))",
);
const worker = fork("worker.js", ["x"]);
worker.send({ n: 21 });
console.log((await once(worker, "message"))[0], worker.connected);
worker.disconnect();
console.log(await once(worker, "exit"), worker.connected);
