//! What the server writes to standard error, which its host may never read.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, PipeReader, Write, pipe};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::{Home, Server, Session, eventually, project};

/// Reads a file with a byte at which the Parquet library panics, and checks the guest's error.
fn make_a_codec_panic(session: &Session) {
    let mut damaged = fs::read(project("tests/python/data/integer_labels.parquet")).unwrap();
    damaged[41] = 0;
    session.write("damaged.parquet", damaged);
    session
        .run("import pandas; pandas.read_parquet('damaged.parquet')")
        .has("stderr", "OSError: cannot read")
        .has("stderr", "the data is damaged (range end out of bounds")
        .has("session_state", "kept");
}

/// Gives `command` a standard error that stays full for as long as the result is kept.
fn clog(command: &mut Command) -> PipeReader {
    let (reader, mut writer) = pipe().unwrap();
    command.stderr(writer.try_clone().unwrap());
    std::thread::spawn(move || while writer.write_all(&[b'.'; 512]).is_ok() {});
    reader
}

/// At the level `debug` each request's method is logged, so this logs more than the queue holds.
fn flood_the_log(server: &Server) {
    for _ in 0..30 {
        assert!(server.request(&"x".repeat(100_000), json!({})).get("error").is_some());
    }
}

#[test]
fn a_panic_in_a_codec_is_the_guests_error_and_is_logged_only_on_request() {
    let home = Home::new();
    let logged_at = |level| {
        let mut command = home.command(&["serve"]);
        command.env("CELLKEEP_LOG", level).stderr(File::create(home.path("log")).unwrap());
        let session = Server::spawn(&mut command).session("python3");
        make_a_codec_panic(&session);
        assert!(session.server.close().success());
        fs::read_to_string(home.path("log")).unwrap()
    };
    assert_eq!(logged_at("cellkeep=info"), "");
    assert!(logged_at("cellkeep=debug").contains("a library panicked at"));
}

#[test]
fn a_full_pipe_blocks_neither_a_call_nor_the_exit() {
    let home = Home::new();
    let mut command = home.command(&["serve"]);
    let _unread = clog(command.env("CELLKEEP_LOG", "debug"));
    let session = Server::spawn(&mut command).session("python3");
    flood_the_log(&session.server);
    make_a_codec_panic(&session);
    assert!(session.server.close().success());
}

#[test]
fn a_full_pipe_blocks_neither_a_background_setup_nor_a_failure_to_start() {
    let home = Home::new();
    let mut command = home.command(&["serve"]);
    command.env("CELLKEEP_RUNTIMES", home.path("empty")).env("PATH", "").env_remove("UV");
    let _unread = clog(command.env("CELLKEEP_LOG", "debug"));
    let server = Server::spawn(&mut command);
    server.session("node").run("1").refused("runtime_unavailable", "npm was not found");
    assert!(server.close().success());

    let mut failing = command.arg("--limit=unknown=1").stdin(Stdio::null()).spawn().unwrap();
    eventually(|| failing.try_wait().unwrap().is_some());
    assert_eq!(failing.wait().unwrap().code(), Some(1));
}

#[test]
fn a_reader_that_comes_back_is_told_of_dropped_lines() {
    let (home, (reader, writer)) = (Home::new(), pipe().unwrap());
    let server =
        Server::spawn(home.command(&["serve"]).env("CELLKEEP_LOG", "debug").stderr(writer));
    flood_the_log(&server);
    let reading = std::thread::spawn(move || {
        BufReader::new(reader).lines().any(|line| line.unwrap().contains("log lines were dropped"))
    });
    eventually(|| server.call("session_list", json!({}))["ok"] == true && reading.is_finished());
    assert!(reading.join().unwrap());
}
