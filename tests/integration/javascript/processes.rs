//! `child_process` in cells. The differential scripts cover what it has in common with Node's.

use serde_json::json;

use super::{echo, fails};
use crate::support::Session;

const FOR_EVER: &str = "setInterval(() => {}, 1000)";

fn start() -> Session {
    let session = Session::start("node");
    session.out("const { execFileSync, spawn, spawnSync } = require('child_process')");
    session
}

#[test]
fn a_timeout_ends_the_children_and_keeps_the_variables() {
    let session = start();
    for (number, waiting) in [
        format!("spawnSync('node', ['-e', '{FOR_EVER}'])"),
        "spawnSync('node', ['-e', 'for (;;);'], { stdio: 'inherit' })".into(),
        format!("spawn('node', ['-e', '{FOR_EVER}']).stdin.write(Buffer.alloc(1 << 20))"),
    ]
    .iter()
    .enumerate()
    {
        let code = format!("var kept = {number}; try {{ {waiting} }} catch {{ kept = 'caught' }}");
        let reply = session.run_with(&code, json!({"timeout": 1})).verdict("TLE");
        assert_eq!(reply["session_state"], "kept");
        assert_eq!(echo(&session, "kept"), number.to_string());
    }
    assert_eq!(echo(&session, "`${execFileSync('node', ['-p', '6 * 7'])}`"), r"'42\n'");
}

#[test]
fn a_child_of_an_earlier_cell_says_so() {
    let session = start();
    session.out("const done = spawn('node', ['-e', 'process.exit(3)'])");
    fails(&session, &format!("const child = spawn('node', ['-e', '{FOR_EVER}']); throw 1"), "1");
    for code in [
        "await require('events').once(child, 'exit')",
        "for await (const piece of child.stdout);",
        "child.stdout.on('data', console.log)",
        "child.stdin.write('more')",
        "child.exitCode",
    ] {
        fails(&session, code, "belongs to an earlier cell");
    }
    assert_eq!(echo(&session, "[child.kill(), done.exitCode, done.kill()]"), "[ false, 3, false ]");
}

#[test]
fn children_leave_no_descriptors_behind() {
    let session = start();
    let lowest = "((fd) => (require('fs').closeSync(fd), fd))(require('fs').openSync('.'))";
    let before = echo(&session, lowest);
    session.run("spawnSync('absent'); spawn('node', ['-v']); process.exit()").ok();
    session.out("spawn('absent').on('error', () => {}); spawnSync('node', ['-v']); undefined");
    assert_eq!(echo(&session, lowest), before);
}

#[test]
fn a_child_that_is_let_go_does_not_hold_up_the_cell() {
    let code = format!("spawn('node', ['-e', '{FOR_EVER}'], {{ stdio: 'ignore' }}).unref()");
    start().run(&code).verdict("OK").has("notice", "killed");
}

#[test]
fn much_passes_through_a_child_in_little_memory() {
    let code = "const child = spawn('node', ['-e', 'process.stdin.pipe(process.stdout)']);
        const piece = Buffer.alloc(1 << 20, 0xff);
        require('stream').Readable.from(Array(200).fill(piece)).pipe(child.stdin);
        let total = 0;
        for await (const { length } of child.stdout) total += length;
        total >> 20";
    let reply = start().run_with(code, json!({"max_memory_mb": 64, "timeout": 60})).ok();
    assert_eq!(reply.text("result"), "200");
}

#[test]
fn node_runs_typescript_and_reports_its_lines() {
    let session = start();
    session
        .write("main.ts", "enum Size { S = 1 }\nconsole.log(Size[1]);\nthrow new Error('late');");
    let reply = session.run("spawnSync('node', ['main.ts'], { stdio: 'inherit' }).status").ok();
    let reply = reply.has("stdout", "S\n").has("stderr", "/workspace/main.ts:3");
    assert_eq!(reply.text("result"), "1");
}

#[test]
fn npm_names_what_it_cannot_do() {
    let session = start();
    for (line, words) in [
        ("'install', 'lodash'", "--allow-install"),
        ("'publish'", "There is no \"npm publish\""),
        ("'install', '--dry-run', 'lodash'", "has no option --dry-run"),
    ] {
        fails(&session, &format!("execFileSync('npm', [{line}])"), words);
    }
}
