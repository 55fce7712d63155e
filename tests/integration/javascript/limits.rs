//! Time, memory and stack.

use serde_json::json;

use super::{echo, fails};
use crate::support::Session;

#[test]
fn a_timeout_keeps_the_variables_and_runs_nothing_more() {
    let session = Session::start("node");
    session.out("let turns = 0, after = 0");
    for code in [
        "for (;;) try { while (true) turns++ } catch { after++ }",
        "/(a+)+$/.test('a'.repeat(60) + 'b')",
        "setTimeout(() => after++, 600_000)",
        "new Promise(() => { for (;;); }); [1].forEach(() => after++)",
        "queueMicrotask(() => after++); for (;;);",
        "setInterval(() => turns++); for (;;) await turns++",
        "const block = new Uint8Array(1e7); for (;;) require('zlib').gzipSync(block)",
    ] {
        let reply = session.run_with(code, json!({"timeout": 1})).verdict("TLE");
        assert_eq!(reply["session_state"], "kept", "{code}");
    }
    let code = "const then = turns; await new Promise(done => setTimeout(done, 20)); [then > 0, turns - then, after]";
    assert_eq!(echo(&session, code), "[ true, 0, 0 ]");
}

#[test]
fn a_timeout_leaves_no_file_open_and_no_name_dead() {
    let session = Session::start("node");
    let free = "const probe = fs.openSync('.'); fs.closeSync(probe); probe";
    session.out("const fs = require('fs'), total = 1; fs.writeFileSync('f', '')");
    let before = echo(&session, free);
    // Each timeout strikes at another step of the read.
    for _ in 0..30 {
        let endless = "const total = (() => { for (;;) fs.readFileSync('f') })()";
        session.run_with(endless, json!({"timeout": 0.1})).verdict("TLE");
    }
    assert_eq!([echo(&session, free), echo(&session, "total")], [before, "1".into()]);
}

#[test]
fn memory_that_runs_out_can_be_freed_under_the_same_limit() {
    let session = Session::start("node");
    let limited = |code| session.run_with(code, json!({"max_memory_mb": 32}));
    session
        .out("let list; const zlib = require('zlib'), packed = zlib.gzipSync(Buffer.alloc(1e6))");
    for code in [
        "new Uint8Array(900 * 2 ** 20)",
        "zlib.gunzipSync(Buffer.concat(Array(300).fill(packed)))",
        "for (;;) list = { list }",
        "list = new Map(); for (let n = 0; ; n++) list.set(n, `${n}`)",
    ] {
        assert_eq!(limited(code).verdict("MLE")["session_state"], "kept", "{code}");
        assert_eq!(limited("list = 0").verdict("OK").text("result"), "0");
    }
    session.run("throw null").verdict("RTE");
}

#[test]
fn endless_recursion_is_a_range_error() {
    let session = Session::start("node");
    for code in [
        "(function down() { down() })()",
        "await (async function down() { await down() })()",
        "JSON.parse('['.repeat(1e6))",
        "let nest = []; for (let n = 0; n < 1e5; n++) nest = [nest]; structuredClone(nest)",
    ] {
        fails(&session, code, "RangeError");
    }
}

/// `JSON.stringify` takes time by the square of the depth, so the depth that it allows bounds its time.
#[test]
fn json_is_refused_at_about_the_depth_that_node_refuses() {
    let session = Session::start("node");
    session.out("const nest = (depth, wrap) => Array(depth).fill().reduce(wrap, 0)");
    for wrap in ["o => ({ o })", "o => [o]"] {
        session.out(&format!("JSON.stringify(nest(4400, {wrap}))"));
        fails(&session, &format!("JSON.stringify(nest(6000, {wrap}))"), "RangeError");
    }
}

/// Listing the indices of these would take many times the limit.
#[test]
fn large_buffers_are_compared_without_listing_their_indices() {
    let session = Session::start("node");
    let code = "const { isDeepStrictEqual: same } = require('util');
        const [a, b] = [Buffer.alloc(8e6), Buffer.alloc(8e6)];
        [same(a, b), (b[7999999] = 1, same(a, b)), (a[7999999] = a.note = 1, same(a, b))]";
    let reply = session.run_with(code, json!({"max_memory_mb": 32})).verdict("OK");
    assert_eq!(reply.text("result"), "[ true, false, false ]");
}

#[test]
fn source_that_nests_too_deeply_is_an_error() {
    let session = Session::start("node");
    let too_deep = "too deeply nested";
    for session in [&session, &session.speaking("typescript")] {
        fails(session, &"(".repeat(100_000), too_deep);
        // Brackets that a wrong reading of the slashes would take for the inside of a string.
        fails(session, &format!("if (a) /'/; x = {} /'/", "[".repeat(5000)), too_deep);
        fails(session, &format!("a++ / {} / 1", "[".repeat(5000)), too_deep);
        for link in ["a=>", "a=", "if(1)", "new ", "a?b:"] {
            fails(session, &(link.repeat(60_000) + "a"), "Error");
        }
        assert_eq!(echo(session, &format!("0{}", "+1".repeat(100_000))), "100000");
        assert_eq!(echo(session, &format!("'{}'.length", "(".repeat(5000))), "5000");
    }

    // These cost the compiler far more than their length.
    let session = session.speaking("typescript");
    fails(&session, &"a<".repeat(100_000), too_deep);
    fails(&session, &"a<{[".repeat(60), too_deep);
    let members: String = (0..60).map(|n| format!("M{} = M{n} + M{n},", n + 1)).collect();
    fails(&session, &format!("enum Huge {{ M0 = 'x', {members} }}"), "too large");
}

#[test]
fn a_vast_result_counts_against_the_memory_limit() {
    let session = Session::start("node");
    session.out("const kept = 1");
    let vast = "({ [Symbol.for('nodejs.util.inspect.custom')]: () => 'a'.repeat(40 << 20) })";
    session.run_with(vast, json!({"max_memory_mb": 400})).verdict("MLE");
    assert_eq!(echo(&session, "kept"), "1");
}
