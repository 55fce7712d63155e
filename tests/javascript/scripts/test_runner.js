const { spawnSync } = require("node:child_process");
const fs = require("node:fs");

const OPENING = `const { test, describe, it, before, after, beforeEach, afterEach } = require("node:test");
const assert = require("node:assert"); const sleep = require("node:timers/promises").setTimeout;\n`;

const FILES = {
  "test/failures.js": `
    test("throws", () => assert.equal(1 + 1, 3, "bad sum"));
    test("rejects", async () => { await sleep(1); throw new TypeError("late") });
    test("callback", (t, done) => setTimeout(done, 1, new Error("told")));
    test("in a timer", async () => { await 1; setTimeout(() => { throw new Error("timer") }); await sleep(200) });
    test("unhandled", async () => { Promise.reject(new Error("lost")); await sleep(200) });
    test("slow", { timeout: 1 }, () => sleep(100));
    test("plan", (t) => { t.plan(2); t.assert.ok(true) });
    test("impatient", (t) => { t.test("child", () => sleep(50)) });
    test("parent", async (t) => { await t.test("bad", () => { throw 5 }); await t.test("good") });
    describe("bad hook", () => { before(() => { throw new Error("hook") }); it("never") });
    test.todo("unfinished", () => { throw new Error("known") });
    test("stuck", () => new Promise(() => {}));`,
  "hooks.test.js": `
    const order = [];
    const note = (word) => (t) => void order.push(word + " " + t.name);
    beforeEach(note("outer before"));
    afterEach(note("outer after"));
    describe("suite", async () => {
      before(note("first")); after(note("last")); beforeEach(note("before")); afterEach(note("after"));
      await sleep(1);
      it("one", note("run"));
      it.skip("skipped", note("run"));
      describe("inner", () => it("two", note("run")));
    });
    test("order", (t) => t.diagnostic(order.join(", ")));`,
  "lib/mock_test.cjs": `
    const tool = { add: (a, b) => a + b };
    test("methods", (t) => {
      const { mock } = t.mock.method(tool, "add");
      mock.mockImplementationOnce(() => 0);
      t.diagnostic([tool.add(1, 2), tool.add(3, 4), mock.calls[1].arguments, mock.callCount()].join());
    });
    test.only("timers", (t) => {
      t.mock.timers.enable({ now: 1000 });
      const tick = t.mock.fn();
      setInterval(tick, 400);
      t.mock.timers.tick(1000);
      t.diagnostic([tick.mock.callCount(), Date.now(), typeof tool.add.mock].join());
    });`,
  "crash-test.js": `process.exitCode = 3`,
  "lib/helper.js": `throw new Error("not a test")`,
  "node_modules/a/a.test.js": `throw new Error("not ours")`,
};
for (const [name, code] of Object.entries(FILES)) {
  fs.mkdirSync(`./${name}`.replace(/[^/]*$/, ""), { recursive: true });
  fs.writeFileSync(name, OPENING + code);
}

/** Prints the report without what depends on the machine: times, places and stacks. */
function node(...args) {
  const { stdout, status } = spawnSync(process.execPath, ["--no-warnings", ...args], {
    encoding: "utf8",
  });
  const report = stdout
    .replaceAll(process.cwd(), "")
    .replace(/^( +)stack: \|-\n(\1 .*\n)*/gm, "")
    .replace(/^.*(duration_ms|location:|signal:|---|\.\.\.$).*\n/gm, "")
    .replace(/ \([\d.]+ms\)| (time|hostname)="[^"]*"/g, "");
  console.log(`$ node ${args.join(" ")}\n${report}status ${status}\n`);
}

node("--test");
node("--test", "--test-reporter=spec", "--test-name-pattern=/TWO/i", "hooks.test.js");
node("--test", "--test-only", "--test-reporter", "junit", "lib");
node("--test-reporter=dot", "hooks.test.js");
node("--test", "missing");
