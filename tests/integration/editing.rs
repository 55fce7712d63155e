//! A coding agent's files: `session_edit_file`, and the file tools beyond the workspace.

use std::fs;

use serde_json::json;

use crate::support::{Home, Reply, Session};

fn edit(session: &Session, path: &str, old: &str, new: &str, all: bool) -> Reply {
    let arguments = json!({"path": path, "old_text": old, "new_text": new, "replace_all": all});
    session.call("session_edit_file", arguments)
}

/// A session with a writable `/project`, and a read-only `/mnt/data` that holds `a.txt`.
fn with_mounts(home: &Home) -> Session {
    let mount = |folder: &str, at: &str| {
        fs::create_dir(home.path(folder)).unwrap();
        format!("--mount={}:{at}", home.path(folder).display())
    };
    let flags = [mount("project", "/project:rw"), mount("data", "/mnt/data")];
    fs::write(home.path("data/a.txt"), "seen").unwrap();
    home.serve(&[&flags[0], &flags[1], "--limit", "workspace_mb=1"]).session("python3")
}

#[test]
fn an_edit_keeps_every_other_byte_however_the_file_was_saved() {
    let session = Session::start("go");
    let cases: [(&[u8], &[u8]); 6] = [
        (b"a\nb\nc\nd", b"a\nB\nC\nd"),
        (b"a\r\nb\r\nc\r\nd\r\n", b"a\r\nB\r\nC\r\nd\r\n"),
        (b"a\nb\r\nc\nd\n", b"a\nB\r\nC\nd\n"),
        (b"a\r\nb\nc\r\n", b"a\r\nB\nC\r\n"),
        (b"\xef\xbb\xbfb\nc \t\n\n", b"\xef\xbb\xbfB\nC \t\n\n"),
        (b"\xe9\0\nb\nc\n\xff", b"\xe9\0\nB\nC\n\xff"),
    ];
    for (before, after) in cases {
        session.write("f", before);
        assert_eq!(edit(&session, "f", "b\nc", "B\nC", false).ok()["replaced"], 1);
        assert_eq!(session.read("f"), after);
    }
    session.write("f", "a\r\nb\r\n");
    edit(&session, "f", "a", "a\n$1 \\n ř", false).ok().has("notice", "CRLF");
    edit(&session, "f", "b\r\n", "", false).ok();
    assert_eq!(session.read("f"), "a\r\n$1 \\n ř\r\n".as_bytes());
}

#[test]
fn an_edit_that_is_unclear_changes_nothing_and_says_where_to_look() {
    let session = Session::start("go");
    let text = "x = 1\n\tif x:\n\t\tpass\naaa\nx = 1\n";
    session.write("f", text);
    session.write("utf16", b"\xff\xfex\0");
    session.write("latin", b"caf\xe9");
    for (path, old, new, words) in [
        ("f", "x = 1", "", "on lines 1, 5"),
        ("f", "aa", "", "more than once, on line 4"),
        ("f", "    if x:\n        pass", "", "apart from spaces, on line 2"),
        ("f", "absent", "", "is not in \"f\"."),
        ("f", "", "x", "is empty"),
        ("absent", "x", "", "does not exist"),
        (".", "x", "", "is a folder"),
        ("utf16", "x", "y", "UTF-16"),
        ("latin", "caf", "ř", "not UTF-8"),
    ] {
        edit(&session, path, old, new, false).refused("validation", words);
    }
    session.write("many", "x".repeat(1 << 20));
    edit(&session, "many", "x", &"y".repeat(100), true).refused("resource_exhausted", "64 MiB");
    assert_eq!(session.read("f"), text.as_bytes());
    assert_eq!(edit(&session, "f", "x", "xx", true).ok()["replaced"], 3);
    assert_eq!(session.read("f"), text.replace('x', "xx").as_bytes());
}

#[test]
fn the_file_tools_and_scripts_reach_what_code_does_with_its_rights() {
    let home = Home::new();
    let session = with_mounts(&home);
    let on = |tool: &str, path: &str| session.call(tool, json!({"path": path}));
    for folder in ["/project/new", "/tmp"] {
        let path = format!("{folder}/main.py");
        session.write(&path, "print(open('/mnt/data/a.txt').read(), 1)");
        edit(&session, &path, "1", "2", false).ok().has("path", &path);
        session.call("session_run", json!({"entry_file": path})).has("stdout", "seen 2");
        assert_eq!(on("session_files", folder).each("files", "path"), ["main.py"]);
        assert!(on("session_read_file", &path).ok().get("resource").is_none());
        on("session_delete_file", &path).ok();
        assert_eq!(session.out(&format!("import os; print(os.listdir('{folder}'))")), "[]");
    }
    assert_eq!(on("session_files", "/mnt").each("files", "path"), ["data/"]);
    assert_eq!(session.read("../mnt/data/a.txt"), b"seen");
    on("session_files", "/packages").ok();
    for path in ["/mnt/data/a.txt", "/packages/a.txt"] {
        session
            .call("session_write_file", json!({"path": path, "content": ""}))
            .refused("permission_denied", "read-only");
        edit(&session, path, "absent", "", false).refused("permission_denied", "read-only");
        on("session_delete_file", path).refused("permission_denied", "read-only");
    }
    on("session_read_file", "/mnt/data/../../etc/passwd").refused("permission_denied", "leads out");

    // A mount is outside the quota, and /tmp is within it.
    session.write("/project/large", vec![0; 2 << 20]);
    let large = json!({"path": "/tmp/large", "content": "x".repeat(2 << 20)});
    session.call("session_write_file", large).refused("resource_exhausted", "`workspace_mb`");
}

#[test]
fn a_resource_token_reads_only_the_workspace() {
    let home = Home::new();
    let session = with_mounts(&home);
    session.write("f", "");
    session.write("/tmp/f", "");
    let uri = session.call("session_read_file", json!({"path": "f"})).text("resource").to_owned();
    for path in ["/tmp/f", "../tmp/f", "/mnt/data/a.txt"] {
        let uri = format!("{}{path}", uri.trim_end_matches('f'));
        let answer = session.server.request("resources/read", json!({"uri": uri}));
        assert!(
            answer["error"]["message"].as_str().unwrap().contains("leads out of the workspace")
        );
    }
}

#[cfg(unix)]
#[test]
fn an_edit_in_a_mount_keeps_the_mode_and_the_links_and_leaves_nothing_behind() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let home = Home::new();
    let session = with_mounts(&home);
    let script = home.path("project/run.sh");
    fs::write(&script, "echo 1").unwrap();
    fs::set_permissions(&script, fs::Permissions::from_mode(0o750)).unwrap();
    symlink("run.sh", home.path("project/link")).unwrap();
    symlink("../data/a.txt", home.path("project/out")).unwrap();

    edit(&session, "/project/link", "1", "2", false).ok();
    assert_eq!(fs::read(&script).unwrap(), b"echo 2");
    assert_eq!(script.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert!(home.path("project/link").is_symlink());
    edit(&session, "/project/out", "seen", "", false).refused("permission_denied", "link");
    let write = json!({"path": "/project/out", "content": ""});
    session.call("session_write_file", write).refused("permission_denied", "link");
    assert_eq!(fs::read(home.path("data/a.txt")).unwrap(), b"seen");
    assert_eq!(home.path("project").read_dir().unwrap().count(), 3);
}
