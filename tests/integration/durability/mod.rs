//! A session outlives its server, its mistakes and its idle time.

mod backups;
mod compactions;
mod copies;
mod cost;
mod damage;
mod disks;
mod equivalence;
mod freed;
mod kills;
mod records;
mod restarts;
mod rollback;

use std::path::PathBuf;

use crate::support::{Home, Server, Session};

fn log_file(home: &Home, session: &Session) -> PathBuf {
    home.contents(session).join("interpreters").join(&session.language).join("log")
}

fn log_bytes(home: &Home, session: &Session) -> u64 {
    log_file(home, session).metadata().unwrap().len()
}

/// A server that copies checkpoints into memory and protects its pages, as on Windows.
pub fn serve_portably(home: &Home, flags: &[&str]) -> Server {
    std::fs::write(home.path("portable.toml"), "portable_memory = true").unwrap();
    home.serve(&[&["--config", home.path("portable.toml").to_str().unwrap()], flags].concat())
}

/// Waits for the checkpoint of the last cell, which follows its reply.
fn settle(session: &Session) {
    session.call("session_snapshot", serde_json::json!({"action": "list"})).ok();
}
