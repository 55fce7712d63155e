//! A compaction goes on beside its session, whatever happens to that meanwhile.

use std::fs::{self, File};
use std::path::PathBuf;

use serde_json::json;

use super::{log_bytes, serve_portably, settle};
use crate::support::{Home, Server, Session, eventually, files_below};

const SMALL: u64 = 10 << 20;
const CHECK: &str = "console.log(n, kept.every(byte => byte == 3))";

/// Keeps every server from copying a log in the background, until this is dropped.
fn hold_up_compactions(home: &Home) -> File {
    let turn = File::create(home.path("state/locks/compaction")).unwrap();
    turn.lock().unwrap();
    turn
}

/// A session whose compaction is due, and is held up by the file.
fn bloated(home: &Home, server: &Server) -> (Session, File) {
    let session = server.session("node");
    session.out("var fs = require('fs'), n = 0, big = new Uint8Array(20e6).fill(1), kept = new Uint8Array(2e6).fill(3)");
    let turn = hold_up_compactions(home);
    session.out("big = null");
    settle(&session);
    assert!(log_bytes(home, &session) > SMALL);
    (session, turn)
}

fn copies(home: &Home) -> Vec<PathBuf> {
    let mut files = files_below(&home.path("state/staging"));
    files.retain(|file| file.extension().is_none_or(|extension| extension != "lock"));
    files
}

#[test]
fn cells_of_any_server_are_answered_while_a_compaction_waits() {
    let home = Home::new();
    for server in [home.serve(&[]), serve_portably(&home, &[])] {
        let (session, turn) = bloated(&home, &server);
        let elsewhere = session.on(&home.serve(&[]));
        for cell in [&session, &elsewhere, &session] {
            cell.out("n++");
        }
        settle(&session);
        assert!(log_bytes(&home, &session) > SMALL);
        drop(turn);
        eventually(|| log_bytes(&home, &session) < SMALL && copies(&home).is_empty());
        session.out("n++");
        assert_eq!([elsewhere.out(CHECK), session.out(CHECK)], ["4 true"; 2]);
    }
}

/// A cell that runs while the copy is made. It then fills memory that the copy left out as free.
const REFILL: &str = "fs.writeFileSync('began', '');
while (!fs.existsSync('go')) await new Promise(done => setTimeout(done, 5));
n++; big = new Uint8Array(3e6).fill(1)";

#[test]
fn what_a_cell_changes_after_the_copy_is_in_the_new_log() {
    let home = Home::new();
    for server in [home.serve(&[]), serve_portably(&home, &[])] {
        let (session, turn) = bloated(&home, &server);
        let running = session.begin(REFILL, json!({}));
        eventually(|| home.contents(&session).join("workspace/began").exists());
        drop(turn);
        eventually(|| !copies(&home).is_empty());
        fs::write(home.contents(&session).join("workspace/go"), "").unwrap();
        running.reply().ok();
        eventually(|| log_bytes(&home, &session) < SMALL);
        session.out("n++");
        settle(&session);
        server.kill();
        let resumed = session.on(&home.serve(&[]));
        assert_eq!(resumed.out(CHECK), "2 true");
        assert_eq!(resumed.out("console.log(big.every(byte => byte == 1))"), "true");
    }
}

#[test]
fn a_kill_between_the_copy_and_the_swap_leaves_the_old_log_and_nothing_else() {
    let home = Home::new();
    let (session, turn) = bloated(&home, &home.serve(&[]));
    let _running = session.begin(REFILL, json!({}));
    eventually(|| home.contents(&session).join("workspace/began").exists());
    drop(turn);
    eventually(|| !copies(&home).is_empty());
    session.server.kill();
    let resumed = session.on(&home.serve(&[]));
    let reply = resumed.run(CHECK);
    assert_eq!((reply.text("stdout"), &reply["lost_cells"]), ("0 true\n", &json!(1)));
    eventually(|| log_bytes(&home, &session) < SMALL && copies(&home).is_empty());
}

#[test]
fn a_fork_a_snapshot_and_an_exit_finish_a_compaction() {
    let home = Home::new();
    let server = home.serve(&[]);
    let (session, turn) = bloated(&home, &server);
    let fork = session.sibling(session.call("session_fork", json!({})));
    assert!(log_bytes(&home, &fork) < SMALL && fork.out(CHECK) == "0 true");
    drop(turn);

    let (session, turn) = bloated(&home, &server);
    let snapshot = session.call("session_snapshot", json!({})).ok()["snapshot_id"].clone();
    let restore = json!({"action": "restore", "snapshot_id": snapshot});
    let restored = session.sibling(session.call("session_snapshot", restore));
    assert!(log_bytes(&home, &restored) < SMALL && restored.out(CHECK) == "0 true");
    drop(turn);

    let (session, _turn) = bloated(&home, &server);
    server.close();
    assert!(log_bytes(&home, &session) < SMALL && copies(&home).is_empty());
    assert_eq!(session.on(&home.serve(&[])).out(CHECK), "0 true");
}

#[test]
fn a_compaction_undoes_no_restore_or_stop_by_either_server() {
    let home = Home::new();
    let (server, other) = (home.serve(&[]), home.serve(&[]));
    for acting in [&server, &other] {
        let (session, turn) = bloated(&home, &server);
        let snapshot = session.call("session_snapshot", json!({})).ok()["snapshot_id"].clone();
        session.out("n = 5; big = new Uint8Array(20e6).fill(2)");
        session.out("big = null");
        let restore = json!({"action": "restore", "snapshot_id": snapshot, "replace": true});
        session.on(acting).call("session_snapshot", restore).ok();
        drop(turn);
        // This finishes whatever is still under way.
        session.call("session_snapshot", json!({})).ok();
        assert_eq!(session.out(CHECK), "0 true");

        let (session, _turn) = bloated(&home, &server);
        session.on(acting).call("session_stop", json!({})).ok();
        assert!(!home.contents(&session).parent().unwrap().exists());
    }
    server.close();
    assert!(copies(&home).is_empty());
}

#[test]
fn a_log_whose_compaction_cannot_keep_up_does_not_grow_for_ever() {
    let home = Home::new();
    let (session, _turn) = bloated(&home, &home.serve(&[]));
    session.out("big = new Uint8Array(10e6)");
    for _ in 0..25 {
        session.out("big.fill(++n); 0");
        assert!(log_bytes(&home, &session) < 200 << 20);
    }
    assert_eq!(session.out("console.log(big[0], big.at(-1))"), "25 25");
}
