//! `kill -9`, at chosen moments and at random ones.

use std::time::Duration;

use serde_json::json;

use super::settle;
use crate::support::{Home, Session, eventually};

#[test]
fn a_cell_cut_off_is_reported_once_and_leaves_no_lock_or_stale_handle() {
    let home = Home::new();
    let session = home.serve(&[]).session("python3");
    session.out("import sqlite3; x = 1; log = open('log', 'wb', 0)");
    let cut = "x = 2; log.write(b'cut'); db = sqlite3.connect('a.db'); db.execute('begin exclusive'); open('began', 'w').close()\nwhile True: pass";
    let _running = session.begin(cut, json!({"timeout": 600}));
    eventually(|| home.contents(&session).join("workspace/began").exists());
    session.server.kill();
    let resumed = session.on(&home.serve(&[]));
    let first = resumed
        .run("sqlite3.connect('a.db', timeout=0).execute('create table t(n)'); x")
        .has("notice", "/workspace/log");
    assert_eq!((first.text("result"), &first["lost_cells"]), ("1", &json!(1)));
    resumed.server.kill();
    let resumed = session.on(&home.serve(&[]));
    assert!(resumed.run("log.write(b'stale')").verdict("RTE").get("lost_cells").is_none());
    assert_eq!(resumed.read("log"), b"cut");
}

#[test]
fn a_kill_at_any_moment_leaves_a_whole_checkpoint_and_an_honest_count() {
    let (home, mut random) = (Home::new(), fastrand::Rng::with_seed(3));
    let mut session = home.serve(&[]).session("python3");
    // Each cell rewrites 3 MB, so that kills land in appends and in compactions too.
    session.out("n = 0; data = bytearray(3 << 20)");
    settle(&session);
    let mut known = 0;
    for round in 0..25 {
        let cells: Vec<_> = (0..40)
            .map(|_| session.begin("n += 1; data[:] = bytes([n % 256]) * len(data)", json!({})))
            .collect();
        let write = session
            .begin_call("session_write_file", json!({"path": "f", "content": round.to_string()}));
        std::thread::sleep(Duration::from_micros(random.u64(..250_000)));
        session.server.kill();
        let answered = known + cells.into_iter().filter_map(|cell| cell.message()).count();
        session = session.on(&home.serve(&[]));
        let reply = session.run("assert data.count(n % 256) == len(data)\nn").ok();
        let lost = reply["lost_cells"].as_u64().map_or(0, |lost| usize::try_from(lost).unwrap());
        known = reply.text("result").parse().unwrap();
        assert!(
            lost <= 1 && known + lost >= answered,
            "{known} saved and {lost} lost, of {answered} answered"
        );
        if write.message().is_some() {
            assert_eq!(session.read("f"), round.to_string().as_bytes());
        }
        settle(&session);
    }
}

/// The version that a session is at, after checking that its variables and all its files agree.
fn version(session: &Session) -> String {
    session.out("assert [open(f'd/{n}').read() for n in range(300)] == [v] * 300\nprint(v)")
}

#[test]
fn a_kill_during_a_fork_a_restore_or_a_stop_leaves_the_old_state_or_the_new() {
    let (home, mut random) = (Home::new(), fastrand::Rng::with_seed(4));
    let serve = || home.serve(&["--session", "one"]);
    let mut session = serve().session("python3");
    session.out("import os, pathlib; os.mkdir('d')\ndef become(new):\n    global v; v = new\n    for n in range(300): pathlib.Path(f'd/{n}').write_text(v)");
    let snapshots = ["a", "b"].map(|name| {
        session.out(&format!("become('{name}')"));
        session.call("session_snapshot", json!({}))["snapshot_id"].clone()
    });
    for round in 0..24 {
        let doomed = session.sibling(session.call("session_fork", json!({})));
        let _pending = match round % 3 {
            0 => session.begin_call("session_fork", json!({})),
            1 => session.begin_call(
                "session_snapshot",
                json!({"action": "restore", "replace": true, "snapshot_id": snapshots[round % 2]}),
            ),
            _ => doomed.begin_call("session_stop", json!({})),
        };
        std::thread::sleep(Duration::from_micros(
            random.u64(..if round % 3 == 2 { 3_000 } else { 60_000 }),
        ));
        session.server.kill();
        session = session.on(&serve());
        for id in session.server.call("session_list", json!({})).each("sessions", "session_id") {
            let found = Session { id: id.into(), ..session.clone() };
            assert!(["a", "b"].contains(&&*version(&found)));
            if found.id != session.id {
                found.call("session_stop", json!({})).ok();
            }
        }
    }
    // What the killed servers were building is cleared away, leaving this one's folder and lock.
    eventually(|| home.path("state/staging").read_dir().unwrap().count() <= 2);
}

#[test]
fn a_restore_that_was_committed_but_not_finished_is_finished() {
    let home = Home::new();
    let session = home.serve(&[]).session("python3");
    session.out("x = 1; open('f', 'w').close()");
    session.server.close();
    std::fs::rename(home.contents(&session), home.contents(&session).with_file_name("next"))
        .unwrap();
    let resumed = session.on(&home.serve(&[]));
    assert_eq!((resumed.read("f"), resumed.out("print(x)")), (vec![], "1".into()));
}
