//! Garbage cycles, and sessions that have filled their memory.

use serde_json::json;

use super::echo;
use crate::support::{Home, Server, Session};

const LIMIT: [&str; 2] = ["--limit", "memory_mb=32"];

/// Runs a cell that must succeed with no word of memory, and gives its echo.
#[track_caller]
fn fits(session: &Session, code: &str) -> String {
    let reply = session.run(code).verdict("OK");
    assert!(reply["notices"].as_array().is_none_or(Vec::is_empty), "{code}: {}", reply["notices"]);
    reply.text("result").into()
}

#[test]
fn cycles_are_collected_before_memory_is_refused() {
    let session = Server::start(&LIMIT).session("node");
    session.out("var live = Array.from({ length: 140000 }, (_, i) => ({ i, s: 'a' + i }))");
    for (count, garbage) in [
        (300_000, "0"),
        (40, "new Uint8Array(2e6)"),
        (20, "'x'.repeat(2e6)"),
        (10_000, "'x'.repeat(3000)"),
        (20, "Buffer.from('x'.repeat(1.1e6))"),
        (40, "Array.from({ length: 1e5 })"),
        (20, "new Set(Array(2e4).keys())"),
        (20, "{ ...Array(2e4).fill(0) }"),
    ] {
        fits(
            &session,
            &format!(
                "for (let i = 0; i < {count}; i++) {{ const a = {{ held: {garbage} }}; a.a = a }}"
            ),
        );
    }
    assert_eq!(echo(&session, "live.every(({ i, s }, at) => i === at && s === 'a' + at)"), "true");
}

#[test]
fn objects_kept_among_garbage_leave_room_for_a_large_block() {
    let session = Server::start(&LIMIT).session("node");
    session.out(
        "var live = new Uint8Array(19e6), kept = [];
         for (let i = 0; i < 3e5; i++) { const a = {}; a.a = a; if (i % 1000 == 0) kept.push(a) }",
    );
    assert_eq!(fits(&session, "new Uint8Array(3e6).length"), "3000000");
}

#[test]
fn cycles_that_an_earlier_cell_made_give_way_to_any_allocation() {
    let server = Server::start(&LIMIT);
    for (code, length) in [
        ("new Uint8Array(10e6)", "10000000"),
        ("'ab,'.repeat(2e5).split(',')", "200001"),
        ("JSON.parse(`[${'{\"a\":1},'.repeat(1e5)}1]`)", "100001"),
        ("(fs.writeFileSync('f', 'x'.repeat(5e6)), fs.readFileSync('f', 'utf8'))", "5000000"),
    ] {
        let session = server.session("node");
        session.out(
            "const fs = require('fs');
             var graph = Array.from({ length: 220000 }, (_, i) => { const a = { i }; return a.a = a })",
        );
        assert_eq!(fits(&session, &format!("graph = null; {code}.length")), length);
    }
}

#[test]
fn a_full_session_recovers_again_and_again_and_after_a_restart() {
    let home = Home::new();
    let session = home.serve(&LIMIT).session("node");
    session.out("var kept = 5, big");
    for fill in [
        "big = []; for (;;) big.push('x'.repeat(1000) + big.length)",
        "big = {}; for (let i = 0; ; i++) big['k' + i] = [i]",
        "big = []; for (;;) big.push({ big })",
    ] {
        session.run(fill).verdict("MLE");
        assert_eq!(fits(&session, "big = null; kept"), "5");
    }
    // Each of these takes whatever room the one before has left.
    for _ in 0..6 {
        session.run("for (;;) big = { big }").verdict("MLE");
    }
    session.call("session_inspect", json!({})).ok();
    session.server.close();

    let session = session.on(&home.serve(&LIMIT));
    assert_eq!(fits(&session, "big = null; kept"), "5");
    // The host's own copy of a text has room too, though linear memory has not shrunk.
    assert_eq!(fits(&session, "Buffer.from('x'.repeat(4e6)).length"), "4000000");
}
