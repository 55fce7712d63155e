//! An interpreter that has filled its memory reports it, and can always be freed.

use serde_json::json;

use crate::support::{Home, Reply, Server, Session};

const LIMIT_MB: u64 = 150;
const FILL: &str = "while True: big.append('x' * 1000 + str(len(big)))";

fn limited(home: &Home) -> Server {
    home.serve(&["--limit", &format!("memory_mb={LIMIT_MB}")])
}

/// A session with something to keep, and an empty list to fill.
fn prepared(server: &Server) -> Session {
    let session = server.session("python3");
    session.out("kept, big = 5, []");
    session
}

#[track_caller]
fn assert_within(reply: &Reply, megabytes: u64) {
    assert!(reply["peak_memory_kb"].as_u64().unwrap() <= megabytes << 10, "{}", **reply);
}

#[track_caller]
fn assert_recovers(session: &Session) {
    session.out("del big");
    let after = session.run("big = []; kept, len([str(n) for n in range(50_000)])").ok();
    assert_eq!((after.text("result"), after.text("notice")), ("(5, 50000)", ""));
}

#[test]
fn whatever_filled_it_the_traceback_has_the_line_and_the_next_cell_frees_it() {
    let home = Home::new();
    let session = prepared(&limited(&home));
    for fill in [
        FILL,
        "while True: big = (big, 0.5 * kept)",
        "while True: big.append({n: str(n) for n in range(40)})",
        "while True: big.append([big] * 50)",
        "while True: big.append(np.ones(30_000))",
        "while True: big.append(np.ones(7))",
    ] {
        let reply = session.run(&format!("import numpy as np\n{fill}")).verdict("MLE");
        assert_within(&reply, LIMIT_MB);
        reply.has("session_state", "kept").has("stderr", fill).has("stderr", "MemoryError");
        let listed = session.call("session_inspect", json!({})).ok();
        assert_eq!(listed.each("variables", "name"), ["kept", "big"]);
        assert_recovers(&session);
    }
}

#[test]
fn what_was_freed_can_hold_one_large_object() {
    let home = Home::new();
    let session = prepared(&limited(&home));
    session.run(FILL).verdict("MLE");
    session.out("del big");
    assert_eq!(session.out("print(len(bytes(25 << 20)) >> 20)"), "25");
}

#[test]
fn an_item_that_a_full_list_refuses_is_not_freed_twice() {
    let home = Home::new();
    let session = prepared(&limited(&home));
    session.out("import sys\nitem = object()\nbefore = sys.getrefcount(item)");
    session.run("while True: big.append(item)").verdict("MLE");
    assert_eq!(session.out("del big; print(sys.getrefcount(item) - before)"), "0");
}

#[test]
fn a_chain_of_over_a_million_objects_is_freed() {
    let session = Session::start("python3");
    session.out(
        "import gc; gc.disable()\nclass Node:\n    def __init__(self, rest): self.rest = rest",
    );
    for link in ["(chain,)", "[chain]", "{0: chain}", "Node(chain)"] {
        session.out(&format!("chain = None\nfor _ in range(1_500_000): chain = {link}\ndel chain"));
    }
}

#[test]
fn a_cell_that_catches_the_error_and_takes_every_last_byte_can_be_undone() {
    let home = Home::new();
    let session = prepared(&limited(&home));
    let greedy = "for size in (100_000, 3000, 400, 40, 2, 2):\n    try:\n        while True: big = [big, bytes(size)]\n    except MemoryError: pass";
    session.run(greedy).has("session_state", "kept").has("notice", "`memory_mb`");
    assert_recovers(&session);
}

#[test]
fn filling_it_again_and_again_never_passes_the_limit_or_ends_the_session() {
    let home = Home::new();
    let session = prepared(&limited(&home));
    let states: Vec<_> = (0..40)
        .map(|_| {
            let reply = session.run("while True: big = [big, bytes(300)]").verdict("MLE");
            assert_within(&reply, LIMIT_MB);
            reply.text("session_state").to_owned()
        })
        .collect();
    assert_eq!([&*states[0], &*states[5], &*states[39]], ["kept", "kept", "rolled_back"]);
    assert_recovers(&session);
}

#[test]
fn a_full_session_is_freed_after_a_restart_and_in_a_fork() {
    let home = Home::new();
    let session = prepared(&limited(&home));
    session.run(FILL).verdict("MLE");
    session.server.close();
    let session = session.on(&limited(&home));
    assert_recovers(&session.sibling(session.call("session_fork", json!({}))));
    assert_recovers(&session);
}

#[test]
fn the_limit_may_be_the_calls_or_the_servers() {
    let session = prepared(&Server::start(&[]));
    session.run_with(FILL, json!({"max_memory_mb": LIMIT_MB})).verdict("MLE").has("stderr", FILL);
    session.run_with("del big", json!({"max_memory_mb": 1})).ok();

    let session = prepared(&Server::start(&["--limit", "total_memory_mb=30"]));
    session.run(FILL).verdict("MLE").has("stderr", FILL).has("notice", "total_memory_mb");
    assert_recovers(&session);
}

#[test]
fn a_driver_without_a_reserve_gets_a_little_memory_past_the_limit() {
    let home = Home::new();
    let session = prepared(&limited(&home));
    // The drivers of old sessions have none.
    session.out("from cellkeep import reserve\nreserve.release()\nreserve.hold = int");
    // The gap is enough to report the error in, wherever objects lie, but not for another cell.
    let fill = format!("gap = bytes(8 << 10)\ntry:\n    {FILL}\nfinally:\n    del gap");
    for _ in 0..12 {
        assert_within(&session.run(&fill).verdict("MLE"), LIMIT_MB + 4);
    }
    assert_ne!(session.out("print(len(big))"), "0");
    assert_recovers(&session);
}

#[test]
fn a_full_database_names_the_statement_and_can_be_emptied() {
    let home = Home::new();
    let session = limited(&home).session("sqlite");
    session.out("create table kept as select 5; create table big(b);");
    for (size, count) in [(500_000, 200), (3000, 1000), (3000, 1000)] {
        let fill = format!("insert into big values (zeroblob({size}));\n").repeat(count);
        session.run(&fill).verdict("MLE").has("stderr", ": out of memory\n  insert into big");
    }
    let listed = session.call("session_inspect", json!({})).ok();
    assert_eq!(listed.each("variables", "name"), ["big", "kept"]);
    session.out("delete from big where length(b) = 3000 or rowid % 2;");
    session.out("drop table big; vacuum;");
    assert_eq!(session.out("select *, length(randomblob(5000000)) from kept"), "5|5000000");
}
