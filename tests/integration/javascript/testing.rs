//! `node:test`, `vm` and `async_hooks` from cell to cell. The differential scripts cover programs.

use serde_json::json;

use super::{echo, fails};
use crate::support::{Home, Session};

const OPENING: &str = "const { test } = require('node:test'), assert = require('node:assert');";

#[test]
fn each_cell_reports_its_own_tests() {
    let session = Session::start("node");
    let failing = format!("{OPENING} test('sums', () => assert.equal(1 + 1, 3))");
    session.run(&failing).verdict("RTE").has("stdout", "not ok 1 - sums").has("stdout", "# fail 1");
    let reply = session.run("await test('first'); test('second', async () => {})").verdict("OK");
    assert_eq!(reply.has("stdout", "ok 2 - second").has("stdout", "# tests 2").text("result"), "");
    assert_eq!(session.out("console.log('no tests')").trim(), "no tests");
    fails(&session, "test('unreached'); throw new Error('at the top')", "at the top");
}

#[test]
fn a_timeout_keeps_the_results_so_far_and_no_mock() {
    let session = Session::start("node");
    let code = format!(
        "{OPENING} test('quick'); test('endless', (t) => {{ t.mock.timers.enable(); for (;;); }})"
    );
    session.run_with(&code, json!({"timeout": 1})).verdict("TLE").has("stdout", "ok 1 - quick");
    assert_eq!(echo(&session, "Date.now() > 0"), "true");
    session.run("test('next', (t, done) => setTimeout(done, 1))").verdict("OK");
}

#[test]
fn a_file_that_exits_amid_its_tests_does_not_pass() {
    let session = Session::start("bash");
    session.write("package.json", r#"{"scripts": {"test": "node --test"}}"#);
    session.write("a.test.js", format!("{OPENING} test('fine'); test(() => process.exit(0))"));
    session.run("npm test").verdict("RTE").has("stdout", "exited before its tests ended");
}

#[test]
fn what_cannot_work_says_what_to_use() {
    let session = Session::start("bash");
    session.write("node_modules/vitest/vitest.mjs", "");
    for (command, words) in [
        ("node node_modules/vitest/vitest.mjs", "node --test"),
        ("node --test --experimental-test-coverage", "cannot measure coverage"),
        ("node -e 'async_hooks.createHook({}).enable()'", "Use AsyncLocalStorage"),
        ("node -e 'new worker_threads.Worker(`a`)'", "child_process.fork"),
        ("node -e 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0)'", "no other thread"),
    ] {
        session.run(command).verdict("RTE").has("stderr", words);
    }
    session.write("built.js", "//# sourceMappingURL=built.js.map");
    session.run("node --enable-source-maps built.js").verdict("OK").has("stderr", "are not read");
    session.run("NODE_V8_COVERAGE=. node -e 1").verdict("OK").has("stderr", "no coverage");
}

#[test]
fn contexts_outlast_a_restart() {
    let home = Home::new();
    let server = home.serve(&[]);
    let session = server.session("node");
    session.out(
        "const vm = require('vm'), box = vm.createContext({ n: 1 });
        const storage = new (require('async_hooks').AsyncLocalStorage)();
        let open, seen;
        const gate = new Promise((resolve) => (open = resolve));
        storage.run('kept', async () => { await gate; seen = storage.getStore() });
        vm.runInContext('let step = 2; function next() { return (n += step) }', box)",
    );
    server.close();
    let session = session.on(&home.serve(&[]));
    let code = "storage.run('other', open); await gate; [seen, box.next(), box.n]";
    assert_eq!(echo(&session, code), "[ 'kept', 3, 3 ]");
}

#[test]
fn a_script_with_time_left_does_not_catch_its_cells_timeout() {
    let session = Session::start("node");
    let code = "var kept = 1;
        try { require('vm').runInNewContext('for (;;);', {}, { timeout: 60000 }) } catch { kept = 2 }";
    session.run_with(code, json!({"timeout": 1})).verdict("TLE");
    assert_eq!(echo(&session, "kept"), "1");
}
