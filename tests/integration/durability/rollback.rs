use serde_json::json;

use crate::support::Session;

const ABORT: &str = "\nimport os; os.abort()";

#[track_caller]
fn crash(session: &Session, code: &str) -> crate::support::Reply {
    let reply = session.run(&format!("{code}{ABORT}")).verdict("RTE");
    assert_eq!(reply.text("session_state"), "rolled_back");
    reply
}

#[test]
fn variables_go_back_and_files_stay_written() {
    let session = Session::start("python3");
    session.out("x = [1]");
    let crashed =
        crash(&session, "x.append(2); print('before')\nwith open('f', 'w') as f: f.write('kept')");
    assert_eq!(
        (crashed.text("stdout"), crashed.each("artifacts_created", "path")),
        ("before\n", vec!["f"])
    );
    let exited = session.run("x.append(3); import os; os._exit(200)");
    assert_eq!((&exited["exit_code"], exited.text("session_state")), (&json!(200), "rolled_back"));
    let after = session.run("x, open('f').read()");
    assert_eq!((after.text("result"), after.get("lost_cells")), ("([1], 'kept')", None));
}

#[test]
fn a_session_whose_first_cell_was_undone_still_draws_its_own_numbers() {
    let server = Session::start("go").server;
    let [first, second] = [(); 2].map(|()| {
        let session = server.session("python3");
        crash(&session, "");
        session.out("import random; print(random.random())")
    });
    assert_ne!(first, second);
}

#[test]
fn a_handle_whose_file_changed_fails_by_name_and_the_others_go_on() {
    let session = Session::start("python3");
    session.out("changed, moved, calm = (open(name, 'w+b', 0) for name in ('changed', 'moved', 'calm'))\nfor f in (changed, moved, calm): f.write(b'old')");
    let crashed = crash(
        &session,
        "import os; changed.seek(0); changed.write(b'new'); os.rename('moved', 'there')",
    );
    assert!(
        !crashed
            .has("notice", "/workspace/changed")
            .has("notice", "/workspace/moved")
            .text("notice")
            .contains("calm")
    );
    for name in ["changed", "moved"] {
        session
            .run(&format!("{name}.write(b'stale')"))
            .has("stderr", "I/O error")
            .has("notice", name);
    }
    session.out("calm.write(b'er'); changed.close()");
    assert_eq!(
        ["changed", "there", "calm"].map(|path| session.read(path)),
        [&b"new"[..], b"old", b"older"]
    );
    assert_eq!(
        session.call("session_files", json!({})).each("files", "path"),
        ["calm", "changed", "there"]
    );
}

#[test]
fn a_handle_never_writes_into_another_file_that_took_its_name() {
    let session = Session::start("python3");
    session.out("f = open('log', 'wb', 0); f.write(b'first')");
    session.write("log", "replaced");
    session.run("f.write(b'!!!')").verdict("RTE").has("notice", "/workspace/log");
    assert_eq!(session.read("log"), b"replaced");
}

#[test]
fn a_database_is_never_damaged_or_left_locked() {
    let fill = "db.executemany('insert into t values (?)', [(n,) for n in range(300_000)])\n";
    // What was pending before the undone cell, what that cell did, and the rows that then count.
    for (before, undone, rows) in [
        ("", format!("{fill}db.commit()\n{fill}"), 300_000),
        ("", "db.execute('insert into t values (1)')".into(), 0),
        (fill, "db.commit()\ndb.execute('delete from t')".into(), 300_000),
        (fill, fill.into(), 0),
        ("db.close()", format!("db = sqlite3.connect('a.db')\n{fill}"), 0),
    ] {
        let session = Session::start("python3");
        session.out(&format!("import sqlite3; db = sqlite3.connect('a.db', timeout=0); db.execute('create table t(n)'); db.execute('pragma cache_size=9')\n{before}"));
        crash(&session, &undone);
        session.run("db.execute('delete from t where n < 0'); db.commit()");
        let check = "new = sqlite3.connect('a.db', timeout=0); new.execute('create table u(n)'); db.close()
print(*new.execute('pragma integrity_check').fetchone(), *new.execute('select count(*) from t').fetchone())";
        assert_eq!(session.out(check), format!("ok {rows}"), "{undone}");
    }
}
