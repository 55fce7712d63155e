//! JavaScript and TypeScript.

mod builtins;
mod cells;
mod dates;
mod differential;
mod limits;
mod memory;
mod modules;
mod processes;
mod rewrite;
mod testing;
mod typescript;

use crate::support::Session;

/// Runs a cell that must succeed, and gives its echo.
#[track_caller]
fn echo(session: &Session, code: &str) -> String {
    session.run(code).verdict("OK").text("result").into()
}

/// Runs a cell that must fail, with `words` in what it reports.
#[track_caller]
fn fails(session: &Session, code: &str, words: &str) {
    let reply = session.run(code).verdict("RTE").has("stderr", words);
    assert_eq!(reply["session_state"], "kept");
}
