//! SQLite files: write-ahead logs, mounts and locks.

use std::fs;

use serde_json::json;

use super::{each_fails, python};
use crate::support::{Home, Session};

const COUNT: &str = "print(*sqlite3.connect(path).execute('select count(*) from t').fetchone())";

/// A database and its log, with two rows that are only in the log.
fn logged_database() -> [Vec<u8>; 2] {
    let session = python();
    session.out(
        "import sqlite3\ndb = sqlite3.connect('a.db')\ndb.executescript('''pragma locking_mode = exclusive;
         pragma journal_mode = wal; create table t(n); insert into t values (1), (2)''')",
    );
    ["a.db", "a.db-wal"].map(|name| session.read(name))
}

#[test]
fn a_file_in_wal_mode_opens_for_writing_in_the_workspace() {
    let (session, [database, log]) = (python(), logged_database());
    session.write("a.db", database);
    session.write("a.db-wal", log);
    let write = "import sqlite3\npath = 'a.db'\nwith sqlite3.connect(path) as db: db.execute('insert into t values (3)')";
    session.run(write).ok().has("notice", "rollback journal");
    assert_eq!(session.out(COUNT), "3");
}

#[test]
fn a_file_in_wal_mode_is_read_from_a_mount_and_never_changed() {
    let (home, files) = (Home::new(), logged_database());
    let paths = ["my data/a.db", "my data/a.db-wal"].map(|name| home.path(name));
    fs::create_dir(home.path("my data")).unwrap();
    paths.iter().zip(&files).for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
    for access in ["", ":rw"] {
        let mount = format!("{}:/data{access}", home.path("my data").display());
        let session = home.serve(&["--mount", &mount]).session("python3");
        session.out("import sqlite3; path = '/data/a.db'");
        assert_eq!(session.run(COUNT).has("notice", "read-only").text("stdout"), "2\n");
        session
            .out("sqlite3.connect('file:/data/a.db?mode=ro', uri=True).execute('select * from t')");
        each_fails(&session, &[("sqlite3.connect(path).execute('delete from t')", "readonly")]);
        let sql = session.speaking("sqlite");
        assert_eq!(sql.out("attach '/data/a.db' as app; select sum(n) from app.t"), "3");
    }
    assert_eq!(paths.map(|path| fs::read(path).unwrap()), files);
    assert_eq!(fs::read_dir(home.path("my data")).unwrap().count(), 2);
}

fn with_table() -> Session {
    let session = python();
    session.out("import os, sqlite3\npath = 'a.db'\ndb = sqlite3.connect(path); db.execute('create table t(n)')");
    session
}

#[test]
fn locks_hold_between_connections_also_in_a_fork() {
    let session = with_table();
    session.out("db.execute('insert into t values (1)')");
    let fork = session.sibling(session.call("session_fork", json!({})));
    for session in [session, fork] {
        assert_eq!(session.out(COUNT), "0");
        each_fails(
            &session,
            &[("sqlite3.connect(path, timeout=0).executescript('delete from t')", "locked")],
        );
        session.out("db.commit(); db.execute('insert into t values (2)'); db.commit()");
        assert_eq!(session.out(COUNT), "2");
    }
}

#[test]
fn a_lock_is_rolled_back_with_its_cell() {
    let session = with_table();
    session
        .run("db.execute('insert into t values (1)'); os.abort()")
        .has("session_state", "rolled_back");
    session.out("db.execute('insert into t values (2)'); db.commit()");
    assert_eq!(session.out(COUNT), "1");
    assert_eq!(session.out("print(os.listdir())"), "['a.db']");
}

#[test]
fn the_sqlite_language_waits_for_a_transaction_in_python() {
    let session = with_table();
    let sql = session.speaking("sqlite");
    session.out("db.execute('insert into t values (1)')");
    each_fails(&sql, &[(".open a.db\ninsert into t values (2)", "unfinished transaction")]);
    session.out("db.commit()");
    session.run("db.execute('delete from t'); os.abort()");
    assert_eq!(sql.out(".unlock\nselect n from t"), "1");
    sql.run("begin; delete from t").has("notice", "transaction is open");
}

#[test]
fn a_transaction_that_a_script_wrote_past_fails_and_the_file_stays_sound() {
    let script = "import sqlite3\nwith sqlite3.connect('a.db') as db: db.execute('insert into t values (-1)')";
    // With the small cache, the rows spill into the file before they are committed.
    let spill = "db.execute('pragma cache_size = 5'); db.executemany('insert into t values (?)', [(n,) for n in range(50_000)])";
    for pending in [
        "db.execute('insert into t values (1)')",
        "db.execute('pragma journal_mode = memory'); db.execute('insert into t values (1)')",
        spill,
    ] {
        let session = with_table();
        session.write("main.py", script);
        session.out(pending);
        session.call("session_run", json!({"entry_file": "main.py"})).ok();
        session.run("db.commit()").has("stderr", "disk I/O error").has("notice", "/workspace/a.db");
        let check = "db.close(); db = sqlite3.connect(path)\nprint(db.execute('pragma integrity_check').fetchall(), db.execute('select n from t').fetchall())";
        assert_eq!(session.out(check), "[('ok',)] [(-1,)]");
        // With no transaction open, the same connection simply sees the new row.
        session.call("session_run", json!({"entry_file": "main.py"})).ok();
        assert_eq!(session.out("print(*db.execute('select count(*) from t').fetchone())"), "2");
    }
}
