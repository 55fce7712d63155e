//! A name is stored as it is given, or refused with the reason. It never becomes another.

use serde_json::json;

use super::with_fs;
use crate::support::{Home, Session};

const UNFIT_FOR_WINDOWS: [&str; 9] = [
    "kept:stream",
    "kept.",
    "kept ",
    r"folder\inner",
    r"..\beside",
    "C:kept",
    "NUL.txt",
    "con",
    "what?",
];

#[test]
fn code_gets_the_name_that_it_asked_for_or_an_error() {
    let home = Home::new();
    let session = with_fs(&home, &[]);
    session.out("fs.writeFileSync('kept', 'kept'); fs.mkdirSync('folder')");
    for name in UNFIT_FOR_WINDOWS {
        let reply = session.run(&format!(
            "var name = {};
             console.log([
               () => fs.readFileSync(name), () => fs.unlinkSync(name),
               () => fs.mkdirSync(name), () => fs.rmdirSync(name),
               () => fs.writeFileSync(name, 'new'),
               () => {{ fs.writeFileSync('/workspace/moved', 'new'); fs.renameSync('moved', name) }},
             ].map(ending).join(' '), fs.readdirSync('.').includes(name))",
            json!(name)
        ));
        if cfg!(windows) {
            let reply = reply.has("notice", "Windows");
            assert_eq!(reply.text("stdout"), "ENOENT ENOENT EINVAL ENOENT EINVAL EINVAL false\n");
        } else {
            assert_eq!(reply.text("stdout"), "ENOENT ENOENT ok ok ok ok true\n");
        }
    }
    assert_eq!(session.read("kept"), b"kept");
    assert_eq!(session.out("console.log(fs.readdirSync('folder'))"), "[]");
    assert!(!home.contents(&session).join("beside").exists());
}

#[test]
fn so_do_the_file_tools() {
    let home = Home::new();
    let session = home.serve(&[]).session("node");
    session.write("kept", "kept");
    for name in UNFIT_FOR_WINDOWS {
        let reply = session.call("session_write_file", json!({"path": name, "content": "new"}));
        if cfg!(windows) {
            reply.refused("validation", "Windows");
        } else {
            assert_eq!(session.read(name), b"new");
        }
    }
    let listed = session.call("session_artifacts", json!({}));
    let stored = if cfg!(windows) { 0 } else { UNFIT_FOR_WINDOWS.len() };
    assert_eq!(listed.each("artifacts", "path").len(), 1 + stored);
    assert_eq!(session.read("kept"), b"kept");
}

#[test]
fn a_path_longer_than_windows_usual_limit_works() {
    let home = Home::new();
    let session = with_fs(&home, &[]);
    let folder = vec!["n".repeat(100); 5].join("/");
    session.write(&format!("{folder}/a"), "deep");
    session.out(&format!("fs.renameSync('{folder}/a', '{folder}/b')"));
    let fork = session.sibling(session.call("session_fork", json!({})));
    assert_eq!(fork.read(&format!("{folder}/b")), b"deep");
    fork.call("session_stop", json!({})).ok();
}

#[test]
fn an_id_in_another_case_names_no_session() {
    let home = Home::new();
    let session = home.serve(&[]).session("node");
    let (language, number) = session.id.split_once('-').unwrap();
    let shouted = format!("{}-{number}", language.to_uppercase());
    assert_eq!(session.server.call("session_files", json!({"session_id": shouted}))["ok"], false);
    session.call("session_files", json!({})).ok();
}

#[test]
fn a_path_without_links_is_its_own_real_path() {
    let script = "mkdir -p a/b; echo x > a/b/f; realpath a/b/f; cp -r a c; cd c/b; pwd -P; cat f";
    assert_eq!(Session::start("bash").out(script), "/workspace/a/b/f\n/workspace/c/b\nx");
}
