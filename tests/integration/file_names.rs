//! Names that are not UTF-8, which Linux allows.
#![cfg(target_os = "linux")]

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use serde_json::json;

use crate::support::{Home, Session};

#[test]
fn a_mounts_names_are_listed_opened_renamed_and_deleted() {
    let home = Home::new();
    let at = |name: &[u8]| home.path("data").join(OsStr::from_bytes(name));
    fs::create_dir_all(at(b"\xb1\xa8")).unwrap();
    fs::write(at(b"caf\xe9.csv"), "1").unwrap();
    fs::write(at(b"\xb1\xa8/\xff"), "2").unwrap();
    let mount = format!("--mount={}:/data:rw", home.path("data").display());
    let session = home.serve(&[&mount]).session("python3");
    let list = "import glob, os; print(ascii(sorted(glob.glob('/data/**/*', recursive=True))))";
    assert_eq!(
        session.out(list),
        r"['/data/caf\udce9.csv', '/data/\udcb1\udca8', '/data/\udcb1\udca8/\udcff']"
    );
    session.out(r"os.rename('/data/caf\udce9.csv', b'/data/\xe8')");
    assert_eq!(fs::read(at(b"\xe8")).unwrap(), b"1");

    let node = session.speaking("node");
    let copy = "const fs = require('fs'); fs.cpSync('/data', 'copy', { recursive: true });
        const [, name] = fs.readdirSync('copy', 'buffer');
        console.log(fs.readFileSync(Buffer.concat([Buffer.from('copy/'), name]), 'utf8'));
        fs.renameSync(Buffer.from('/data/\\xb1\\xa8', 'latin1'), '/data/d');
        fs.rmSync('/data/d', { recursive: true });
        console.log(fs.readdirSync('/data'), fs.readdirSync('copy', { recursive: true }).length)";
    assert_eq!(node.out(copy), "1\n[ '\u{FFFD}' ] 3");
}

#[test]
fn the_file_tools_accept_the_names_that_they_show() {
    let session = Session::start("python3");
    let made = session.run(
        r"import os
os.mkdir(b'\xff')
for name, text in {b'caf\xe9': 'bytes', rb'caf\xe9': 'backslash', b'\xff/a': 'inner'}.items():
    with open(name, 'w') as file: file.write(text)",
    );
    let shown = [r"\xff/a", r"caf\x5cxe9", r"caf\xe9"];
    assert_eq!(made.ok().each("artifacts_created", "path"), shown);
    let all = session.call("session_artifacts", json!({})).ok();
    assert_eq!(all.each("artifacts", "path"), shown);
    let uris = all.each("artifacts", "resource");
    for ((name, uri), text) in shown.into_iter().zip(uris).zip(["inner", "backslash", "bytes"]) {
        assert_eq!(session.read(name), text.as_bytes());
        let read = session.server.request("resources/read", json!({"uri": uri}));
        assert_eq!(read["result"]["contents"][0]["text"], text, "{read}");
    }
    let listed = session.call("session_files", json!({"path": r"\xff"})).ok();
    assert_eq!(listed["files"], json!([{"path": "a", "type": "file", "size": 5}]));

    session.write(r"\xff/\xfe", "written");
    session.call("session_delete_file", json!({"path": r"caf\xe9"})).ok();
    assert_eq!(
        session.out(r"print(sorted(os.listdir(b'.')), open(b'\xff/\xfe').read())"),
        r"[b'caf\\xe9', b'\xff'] written"
    );
    session.write(r"\xe9.py", "");
    session.call("session_run", json!({"entry_file": r"\xe9.py"})).refused("validation", "UTF-8");
}

#[test]
fn an_open_file_goes_on_in_a_fork_and_after_a_restart_and_is_counted() {
    let home = Home::new();
    let flags = ["--limit", "workspace_files=2"];
    let session = home.serve(&flags).session("python3");
    session.out(
        r"import os; os.mkdir(b'\xfe'); file = open(b'\xfe/\xe9', 'wb', 0); file.write(b'one')
os.rename(b'\xfe', b'\xfd')",
    );
    let fork = session.sibling(session.call("session_fork", json!({})));
    session.server.close();
    let fork = fork.on(&home.serve(&flags));
    fork.out("file.write(b' two')");
    assert_eq!(fork.read(r"\xfd/\xe9"), b"one two");
    fork.run("open('third', 'w')").has("notice", "`workspace_files`");
}
