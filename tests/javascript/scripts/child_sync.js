const { execFileSync, execSync, spawnSync } = require("child_process");
const fs = require("fs");

const node = process.execPath;
const run = (code, options) => spawnSync(node, ["-e", code], { encoding: "utf8", ...options });
function show(title, { status, signal, stdout, stderr, error }) {
  console.log(title, { status, signal, stdout, stderr }, error?.code, error?.syscall);
}
function failure(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
}

show("plain", run("console.log(1); console.error(2); process.exitCode = 3"));
show("input", run("process.stdin.pipe(process.stdout)", { input: "é\n" }));
show("no input", run("console.log(fs.readFileSync(0).length)"));
show("env", run("console.log(process.env.A, process.env.TZ)", { env: { A: 1, B: undefined } }));
show("ignored", run("console.log(1)", { stdio: "ignore" }));
show("inherited", run("console.log('direct')", { stdio: ["pipe", "inherit", "pipe"] }));
show("timeout", run("setTimeout(() => {}, 60000)", { timeout: 200 }));
show("killSignal", run("for (;;);", { timeout: 200, killSignal: "SIGKILL" }));
show("own signal", run("process.kill(process.pid, 'SIGINT'); setTimeout(() => {}, 60000)"));
show("missing", spawnSync("no-such-program", ["a"]));
show("no folder", run("1", { cwd: "nowhere" }));
fs.writeFileSync("plain.txt", "text");
show("not executable", spawnSync("./plain.txt"));

const flood = run("setInterval(() => console.log('x'.repeat(999)))", { maxBuffer: 5000 });
console.log(flood.error.code, flood.signal, flood.stdout.length > 5000);
const bytes = Buffer.from(Array.from({ length: 700_000 }, (_, at) => at % 251));
const copied = run("process.stdin.pipe(process.stdout)", { input: bytes, encoding: "buffer" });
console.log(copied.stdout.equals(bytes), Object.keys(copied));

fs.mkdirSync("inner");
console.log(run("console.log(path.basename(process.cwd()))", { cwd: "inner" }).stdout);
const log = fs.openSync("log.txt", "w");
fs.writeSync(log, "parent\n");
run("console.log('out'); console.error('err')", { stdio: ["ignore", log, log] });
fs.writeSync(log, "parent again\n");
console.log(fs.readFileSync("log.txt", "utf8"));

console.log(failure(() => require("./made")).code);
run("fs.writeFileSync('made.js', 'module.exports = 42')");
console.log(require("./made"));

console.log(execFileSync(node, ["-p", "process.argv.slice(1)", "a b", ""]).toString());
console.log(execSync("echo a | tr a b"), execSync("echo $0 $A", { env: { A: "x" } }).toString());
const failed = failure(() => execSync("echo out; echo err >&2; exit 4", { stdio: "pipe" }));
console.log(failed.message, failed.status, failed.stdout, Object.keys(failed));
console.log(failure(() => execSync("no-such-program", { stdio: "ignore" })).status);
console.log(failure(() => execFileSync("no-such-program")).message);
console.log(spawnSync("echo", ["$((1 + 2))"], { shell: true, encoding: "utf8" }).stdout);

for (const wrong of [
  () => spawnSync(),
  () => spawnSync(""),
  () => spawnSync(node, "a"),
  () => spawnSync(node, ["a\0"]),
  () => spawnSync(node, { timeout: -1 }),
  () => spawnSync(node, { stdio: "other" }),
  () => spawnSync(node, { killSignal: "SIGNONE" }),
  () => spawnSync(node, { input: 1 }),
  () => execSync(1),
]) {
  console.log(failure(wrong).code);
}
