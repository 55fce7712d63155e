//! The notebook: state, echoes, errors and what lasts for only one cell.

use serde_json::json;

use super::{echo, fails};
use crate::support::{Home, Session};

#[test]
fn the_last_expression_is_echoed_unless_it_only_starts_work() {
    let session = Session::start("node");
    for (code, shown) in [
        ("[1, 2].map(n => n * 2);", "[ 2, 4 ]"),
        ("'text'", "'text'"),
        ("{ a: 1 }", "{ a: 1 }"),
        ("{ let a = 1; a }", ""),
        ("null // nothing", "null"),
        ("await Promise.resolve(3)", "3"),
        ("new Promise(done => setTimeout(done, 1, 4))", "Promise { 4 }"),
        ("5; const five = 5", ""),
        ("for (const n of [1]) n", ""),
        ("(async () => {})()", ""),
        ("setTimeout(() => {})", ""),
        ("Symbol('\\ud800').description + '\\0'", "'\\ud800\\x00'"),
    ] {
        assert_eq!(echo(&session, code), shown, "{code}");
    }
}

#[test]
fn declarations_behave_as_in_a_script() {
    let session = Session::start("node");
    assert_eq!(echo(&session, "const early = later(); function later() { return 1 }; early"), "1");
    fails(&session, "early = 2", "TypeError");
    fails(&session, "unborn; let unborn = 1", "ReferenceError");
    fails(&session, "let twice; function twice() {}", "'twice' has already been declared");
    assert_eq!(echo(&session, "[typeof unborn, globalThis.early]"), "[ 'undefined', undefined ]");
    assert_eq!(echo(&session, "globalThis.held = 3; const held = globalThis.held; held"), "3");
    assert_eq!(
        echo(&session, "'use strict'; function own() { return this }; own() ?? 'strict'"),
        "'strict'"
    );
    assert_eq!(
        echo(&session, "export const a = 1; export default function b() {}; [a, b]"),
        "[ 1, [Function: b] ]"
    );

    session.out("let calls = 0; function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }");
    assert_eq!(
        echo(&session, "const plain = fib; fib = n => (calls++, plain(n)); fib(3); calls"),
        "5"
    );
}

#[test]
fn a_cell_that_does_not_compile_changes_nothing() {
    let session = Session::start("node");
    session.out("function version() { return 1 }");
    fails(&session, "function version() { return 2 }\nlet = = 1", "<cell 2>:2");
    fails(&session, "function version() { return 3 }\n/(/", "SyntaxError");
    assert_eq!(echo(&session, "version()"), "1");
}

#[test]
fn a_cell_may_take_the_names_of_built_ins() {
    let session = Session::start("node");
    session.out(
        "class Map {}; class Promise {}; const JSON = 1, Object = 2, Buffer = 3; function Set() {}",
    );
    let code =
        "console.log({ a: new Map() }, await require('stream').Readable.from(['b']).toArray())";
    assert_eq!(session.out(code), "{ a: Map {} } [ 'b' ]");
}

#[test]
fn an_error_shows_the_users_lines_and_no_others() {
    let session = Session::start("node");
    session.out("\nfunction load() {\n  return require('fs').readFileSync('absent')\n}");
    let reply = session.run("setTimeout(() => load())").verdict("RTE");
    let stderr = reply.text("stderr");
    assert!(stderr.starts_with("<cell 1>:3\n  return require('fs')"), "{stderr}");
    let frames: Vec<_> = stderr.lines().filter_map(|line| line.strip_prefix("    at ")).collect();
    assert_eq!(frames.len(), 2, "{stderr}");
    assert!(frames[0].starts_with("load (<cell 1>:3:") && frames[1].starts_with("<cell 2>:1:"));
}

#[test]
fn a_failure_or_an_exit_ends_the_cell_and_drops_its_work() {
    let session = Session::start("node");
    session.out("let late = 0");
    let later = "setTimeout(() => late++, 200);";
    for (code, status, words) in [
        ("throw { odd: 1 }", 1, "{ odd: 1 }"),
        ("Promise.reject('unseen'); 0", 1, "unseen"),
        ("queueMicrotask(() => missing); queueMicrotask(() => late++)", 1, "missing"),
        ("try { process.exit(3) } finally { late++ }", 3, ""),
    ] {
        let reply = session.run(&format!("{later} {code}")).verdict("RTE").has("stderr", words);
        assert_eq!(reply["exit_code"], status, "{code}");
    }
    assert_eq!(
        session.run("await new Promise(() => {})").has("stderr", "never settled")["exit_code"],
        13
    );
    assert_eq!(echo(&session, "await new Promise(done => setTimeout(done, 250)); late"), "0");
}

#[test]
fn input_listeners_and_groups_last_for_one_cell() {
    let session = Session::start("node");
    let code = "for await (const line of require('readline').createInterface(process.stdin)) console.log(line)";
    for input in ["a\nb\n", "", "c\n"] {
        assert_eq!(session.run_with(code, json!({"stdin": input})).ok().text("stdout"), input);
    }
    session.out("process.on('uncaughtException', () => {}); console.group()");
    session.run("process.exitCode = 2").verdict("RTE");
    assert_eq!(session.out("console.log('flush')"), "flush");
    fails(&session, "throw new Error('heard')", "heard");
}

#[test]
fn what_is_absent_or_unsupported_says_so_by_name() {
    let session = Session::start("node");
    for (code, words) in [
        ("require('cluster').fork()", "cluster.fork is not available"),
        ("import { get } from 'node:https'; get()", "no network"),
        ("await fetch()", "fetch is not available"),
        ("require('crypto').generateKeyPairSync('rsa')", "only secret keys"),
        (
            "await crypto.subtle.generateKey({ name: 'Ed25519' }, true, ['sign'])",
            "only secret keys",
        ),
        ("require('crypto').createCipheriv('sm4-cbc', '', '')", "sm4-cbc is not available"),
        ("require('fs').symlinkSync('a', 'b')", "links cannot be made in this sandbox"),
        ("require('fs').chownSync('.', 5, 5)", "belongs to user 0"),
        ("new Intl.Segmenter('ja', { granularity: 'word' }).segment('日本語')", "Japanese, Thai"),
        ("'한'.localeCompare('하', 'ko', { usage: 'search' })", "usage: \"search\" for Arabic"),
        ("new Date(0).toLocaleDateString('th-TH')", "calendar of th-TH (buddhist)"),
    ] {
        fails(&session, code, words);
    }
}

#[test]
fn inspection_describes_variables_and_runs_none_of_their_code() {
    let session = Session::start("node");
    session.out(
        "let touched = 0; const rows = [{ id: 1, get name() { touched++ } }]; var ids = new Set([1, 2]);
         class Row {}; function parse(text) {}; const title = 'x'.repeat(999);
         const spy = new Proxy({}, new Proxy({}, { get: () => void touched++ }))",
    );
    let reply = session.call("session_inspect", json!({})).ok();
    assert_eq!(
        reply.each("variables", "name"),
        ["Row", "ids", "parse", "rows", "spy", "title", "touched"]
    );
    assert_eq!(
        reply.each("variables", "type"),
        ["class", "Set", "function", "Array", "Proxy", "string", "number"]
    );
    let summaries = reply.each("variables", "summary");
    assert_eq!([summaries[1], summaries[3]], ["2 items", "1 item, the first { id, name }"]);
    assert!(summaries[5].len() < 130);
    assert_eq!(echo(&session, "touched"), "0");
}

#[test]
fn live_objects_and_the_random_sequence_survive_a_restart() {
    let home = Home::new();
    let first = home.serve(&[]).session("node");
    first.out(
        "const fs = require('fs'); fs.writeFileSync('f', 'ab'); const fd = fs.openSync('f');
         const byte = () => { const b = Buffer.alloc(1); fs.readSync(fd, b); return `${b}` }; byte();
         const hash = require('crypto').createHash('md5').update('a');
         const { promise, resolve } = Promise.withResolvers(); const depth = n => n && depth(n - 1) + 1",
    );
    let fork = first.sibling(first.call("session_fork", json!({})));
    let drawn = echo(&fork, "Math.random()");
    assert_ne!(echo(&first.server.session("node"), "Math.random()"), drawn);
    first.server.close();

    let second = first.on(&home.serve(&[]));
    assert_eq!(echo(&second, "Math.random()"), drawn);
    let code = "resolve(7); console.log(byte(), hash.update('bc').digest('hex'), await promise, depth(9000))";
    assert_eq!(second.out(code), "b 900150983cd24fb0d6963f7d28e17f72 7 9000");
}
