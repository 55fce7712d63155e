//! `install_package`, through the real pip and npm.

mod going_back;
mod hints;
mod mirror;
mod node;
mod pip;
mod published;
mod python;
mod session;
mod settings;
mod source;

use serde_json::json;

use crate::support::{Pending, Reply, Session};

/// `wanted` is a name, then a space and a version if there is one.
fn begin_install(session: &Session, wanted: &str) -> Pending {
    let (package, version) = wanted.split_once(' ').unwrap_or((wanted, ""));
    session.begin_call(
        "install_package",
        json!({"language": session.language, "package": package, "version": version}),
    )
}

#[track_caller]
fn install(session: &Session, wanted: &str) -> Reply {
    begin_install(session, wanted).reply()
}

/// What a successful reply says was installed, sorted.
#[track_caller]
fn added(reply: Reply) -> Vec<String> {
    let reply = reply.ok();
    let releases =
        reply.each("installed", "name").into_iter().zip(reply.each("installed", "version"));
    let mut added: Vec<_> = releases.map(|(name, version)| format!("{name} {version}")).collect();
    added.sort();
    added
}

#[track_caller]
fn assert_has_no_packages(session: &Session) {
    assert_eq!(session.speaking("python3").out("import os; print(os.listdir('/packages'))"), "[]");
}
