//! The `sqlite` language.

use std::fs;

use serde_json::json;

use super::each_fails;
use crate::support::{Session, project};

/// `shell.out` is what the sqlite3 shell, version 3.53, prints for `shell.sql`.
#[test]
fn rows_print_as_in_the_shell() {
    let read = |name| fs::read_to_string(project("tests/python").join(name)).unwrap();
    assert_eq!(
        Session::start("sqlite").run(&read("shell.sql")).ok().text("stdout"),
        read("shell.out")
    );
}

#[test]
fn a_cell_stops_at_its_first_error_and_keeps_what_ran() {
    let session = Session::start("sqlite");
    let failed = session
        .run("create table t(n);\nselect 1;\n\nselect * from nope;\nselect 2;")
        .verdict("RTE");
    assert_eq!(failed.text("stdout"), "1\n");
    assert_eq!(
        failed.text("stderr"),
        "Error near line 4: no such table: nope\n  select * from nope;\n"
    );
    session.write("loop.sql", ".read loop.sql");
    each_fails(
        &session,
        &[
            ("select 'open", "unrecognized token"),
            (".shell ls", "unknown command .shell"),
            (".mode html", "usage: .mode box|"),
            (".read loop.sql", "nested"),
        ],
    );
    let endless = "with r(n) as (select 1 union all select n from r) select count(*) from r";
    let stopped = session.run_with(endless, json!({"timeout": 0.3})).verdict("TLE");
    stopped.has("session_state", "kept");
    assert_eq!(session.out(".tables"), "t");
}

#[test]
fn a_csv_is_imported_whole_or_not_at_all_and_python_sees_the_file() {
    let session = Session::start("sqlite");
    session.write("my sales.csv", "\u{feff}region,\"a \"\"b\"\"\"\r\n\"n,1\",2\r\ns,3\r\n");
    session.write("short.csv", "w,1\nx\n");
    session.out(".open shop.db\n.import --csv 'my sales.csv' sales");
    each_fails(&session, &[(".import --csv short.csv sales", "record 2 has 1 fields")]);
    let tables = session.call("session_inspect", json!({}));
    assert_eq!(
        tables.each("variables", "summary"),
        ["2 rows x 2 columns: region (TEXT), a \"b\" (TEXT)"]
    );
    let query = "import sqlite3; print(*sqlite3.connect('shop.db').execute('select * from sales'))";
    assert_eq!(session.speaking("python3").out(query), "('n,1', '2') ('s', '3')");
    session.write("report.sql", ".open shop.db\nselect count(*) from sales");
    assert_eq!(
        session.call("session_run", json!({"entry_file": "report.sql"})).text("stdout"),
        "2\n"
    );
}
