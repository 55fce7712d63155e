//! Python, and the `sqlite` language that runs on it.

mod charts;
mod databases;
mod decimals;
mod differences;
mod differential;
mod display;
mod documents;
mod fonts;
mod formats;
mod full_memory;
mod integers;
mod kernels;
mod magics;
mod memory_maps;
mod modules;
mod notebook;
mod pictures;
mod processes;
mod speed;
mod spreadsheets;
mod sql;
mod stopping;
mod threads;
mod time;
mod variables;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Server, Session, project, succeed};

const NATIVE_PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

fn python() -> Session {
    Session::start("python3")
}

/// A session whose workspace holds the modules and data of `tests/python`.
fn with_samples(server: &Server) -> Session {
    let session = server.session("python3");
    let data = fs::read_dir(project("tests/python/data")).unwrap();
    let data = data.map(|entry| format!("data/{}", entry.unwrap().file_name().display()));
    for path in data.chain(["shop.py".into(), "samples.py".into()]) {
        session.write(&path, fs::read(project("tests/python").join(&path)).unwrap());
    }
    session
}

/// A folder that pip has filled, on this run or an earlier one.
fn installed(name: &str, arguments: &[&str]) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    // Tests that want the same folder take turns, also when each runs in a process of its own.
    let lock = fs::File::create(folder.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    if !folder.exists() {
        let partial = folder.with_extension("partial");
        let mut pip = Command::new(NATIVE_PYTHON);
        pip.args(["-m", "pip", "install", "--upgrade", "--no-compile", "--target"]).arg(&partial);
        succeed(pip.args(arguments));
        fs::rename(partial, &folder).unwrap();
    }
    folder
}

/// Asserts that each cell fails with its words on standard error, and keeps the session.
#[track_caller]
fn each_fails(session: &Session, cells: &[(&str, &str)]) {
    for (code, words) in cells {
        session.run(code).verdict("RTE").has("stderr", words).has("session_state", "kept");
    }
}
