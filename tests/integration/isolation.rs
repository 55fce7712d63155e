//! What a guest can reach: its own folders and the operator's mounts, and nothing else.

mod paths;
mod promises;

use std::fs;

use serde_json::json;

use crate::support::{Home, Server};

/// Prints the name of the error that each of `attempts` raises, or `ok`.
fn errors(attempts: &[&str]) -> String {
    format!(
        "import errno, os
for attempt in {attempts:?}:
    try: eval(attempt); print('ok', end=' ')
    except OSError as error: print(errno.errorcode[error.errno], end=' ')"
    )
}

#[test]
fn the_host_is_out_of_reach() {
    let home = Home::new();
    let private = home.path("private.txt");
    fs::write(&private, "private").unwrap();
    let session =
        Server::spawn(home.command(&["serve"]).env("HOST_ONLY", "kept-out")).session("python3");
    let absolute = format!("open({:?})", private.display());
    assert_eq!(
        session.out(&errors(&[
            &absolute,
            "open('../../../../../private.txt')",
            "open('../session.json')"
        ])),
        "ENOENT ENOENT ENOENT"
    );
    assert_eq!(
        session.out("print(os.listdir('/'), 'kept-out' in str(os.environ))"),
        "['bin', 'dev', 'packages', 'tmp', 'usr', 'workspace'] False"
    );
    let changes = [
        "open('/new', 'w')",
        "open('/usr/local/lib/python315.zip', 'a')",
        "os.mkdir('/packages/p')",
        "os.rmdir('/tmp')",
        "os.rename('/workspace', '/tmp/w')",
    ];
    assert_eq!(session.out(&errors(&changes)), "EROFS EROFS EROFS EBUSY EBUSY");
    let links = [
        "open('f', 'w').close()",
        "os.symlink('f', 'l')",
        "os.link('f', 'l')",
        "os.rename('f', '/tmp/f')",
    ];
    assert_eq!(
        session.run(&errors(&links)).has("notice", "Links are not available").text("stdout"),
        "ok EPERM EPERM EXDEV "
    );
}

#[test]
fn guest_output_never_enters_the_protocol_stream() {
    let server = Server::start(&[]);
    let forged = r#"{"jsonrpc":"2.0","method":"forged"}"#;
    let code = format!(
        "import os\nos.write(1, b'{forged}\\n')\nos.close(1); os.close(3)\nwith open('/dev/stdout', 'w') as f: f.write('more')"
    );
    let session = server.session("python3");
    assert_eq!(session.out(&code), format!("{forged}\nmore"));
    assert_eq!((session.out("print(os.listdir())"), server.unprompted()), ("[]".into(), vec![]));
}

#[test]
fn a_mount_is_read_only_unless_asked_and_is_seen_by_older_sessions() {
    let home = Home::new();
    ["in", "out"].iter().for_each(|name| fs::create_dir(home.path(name)).unwrap());
    fs::write(home.path("in/a.txt"), "hello").unwrap();
    let older = home.serve(&[]).session("python3");
    older.out("import shutil");
    let mounts = [
        format!("--mount={}:/mnt/in", home.path("in").display()),
        format!("--mount={}:/out:rw", home.path("out").display()),
    ];
    let server = home.serve(&[&mounts[0], &mounts[1]]);
    assert!(
        server.initialize()["instructions"]
            .as_str()
            .unwrap()
            .contains("/mnt/in (read-only), /out (writable)")
    );
    let session = older.on(&server);
    session.out("shutil.copy('/mnt/in/a.txt', '/out')");
    let changes = [
        "open('/mnt/in/a.txt', 'r+')",
        "open('/mnt/in/b', 'w')",
        "os.remove('/mnt/in/a.txt')",
        "os.mkdir('/mnt/in/d')",
        "os.utime('/mnt/in/a.txt')",
        "os.open('/mnt/in/a.txt', os.O_RDONLY | os.O_TRUNC)",
    ];
    assert_eq!(session.out(&errors(&changes)), ["EROFS"; 6].join(" "));
    session.out("import tempfile; t = tempfile.TemporaryFile(dir='/out'); t.write(b'held')");
    assert_eq!(
        session.out("t.seek(0); print(t.read(), os.listdir('/out'), os.listdir('/mnt'))"),
        "b'held' ['a.txt'] ['in']"
    );
    session.call("session_stop", json!({})).ok();
    assert_eq!(
        ["in/a.txt", "out/a.txt"].map(|file| fs::read_to_string(home.path(file)).unwrap()),
        ["hello"; 2]
    );
}

#[cfg(unix)]
#[test]
fn links_lead_nowhere_outside_and_special_files_are_refused() {
    let home = Home::new();
    fs::create_dir(home.path("data")).unwrap();
    fs::write(home.path("data/real"), "inside").unwrap();
    fs::write(home.path("private"), "private").unwrap();
    let session = home
        .serve(&[&format!("--mount={}:/data:rw", home.path("data").display())])
        .session("python3");
    for folder in [home.path("data"), home.contents(&session).join("workspace")] {
        for (name, target) in [
            ("up", "..".into()),
            ("absolute", home.path("private")),
            ("dangling", home.path("new")),
            ("inner", "real".into()),
        ] {
            std::os::unix::fs::symlink::<std::path::PathBuf, _>(target, folder.join(name)).unwrap();
        }
        crate::support::succeed(std::process::Command::new("mkfifo").arg(folder.join("pipe")));
    }
    let escapes = [
        "open('/data/up/private')",
        "os.listdir('/data/up/')",
        "os.stat('/data/up/.')",
        "open('/data/absolute')",
        "open('/data/dangling', 'w')",
        "open('absolute', 'a')",
    ];
    assert_eq!(session.out(&errors(&escapes)), ["EACCES"; 6].join(" "));
    assert_eq!(
        session
            .run(&errors(&["open('/data/pipe')", "open('/data/inner')"]))
            .has("notice", "special file")
            .text("stdout"),
        "EPERM ok "
    );
    for path in ["absolute", "up/private", "pipe"] {
        session.call("session_read_file", json!({"path": path})).refused("permission_denied", path);
    }
    session.call("session_fork", json!({})).ok();
    assert!(!home.path("new").exists());
}

#[test]
fn a_mount_that_overlaps_the_servers_own_files_is_refused_by_name() {
    let home = Home::new();
    for folder in ["state/sessions", "settings", "secrets", "a"] {
        fs::create_dir_all(home.path(folder)).unwrap();
    }
    fs::write(home.path("settings/c.toml"), "").unwrap();
    let flags = [
        format!("--config={}", home.path("settings/c.toml").display()),
        format!("--token-file={}", home.path("secrets/t").display()),
    ];
    for (host, named) in [
        (home.path(""), "state folder"),
        (home.path("a/../state/sessions"), "state folder"),
        (crate::support::runtimes().join("packages"), "runtime folder"),
        (home.path("settings"), "configuration"),
        (home.path("secrets"), "token file"),
        (home.path("absent"), "absent"),
        (home.path("settings/c.toml"), "not a folder"),
    ] {
        let said = crate::support::fail(
            home.command(&["serve", &flags[0], &flags[1]])
                .arg(format!("--mount={}:/data", host.display())),
        );
        assert!(said.contains(named), "{said}");
    }
}

#[test]
fn javascript_has_the_same_walls() {
    let home = Home::new();
    fs::write(home.path("private.txt"), "private").unwrap();
    let session =
        Server::spawn(home.command(&["serve"]).env("HOST_ONLY", "kept-out")).session("node");
    let code = format!(
        "const fs = require('fs')
const code = attempt => {{ try {{ attempt(); return 'ok' }} catch (error) {{ return error.code }} }}
console.log(
  ...[{}, '../session.json', '../../../../../private.txt'].map(p => code(() => fs.readFileSync(p))),
  code(() => fs.writeFileSync('/new', '')), code(() => fs.mkdirSync('/packages/p')),
  JSON.stringify(process.env).includes('kept-out'))",
        json!(home.path("private.txt"))
    );
    assert_eq!(session.out(&code), "ENOENT ENOENT ENOENT EROFS EROFS false");
}

/// The socket calls of WASI itself, below any refusal that a driver adds.
#[test]
fn no_descriptor_is_a_socket() {
    let code = "import _socket
held, opened = open('f', 'w'), []
for fd in range(16):
    try: _socket.socket(1, 1, 0, fd).send(b'x'); opened.append(fd)
    except OSError: pass
try: _socket.socket(); opened.append('new')
except OSError: pass
print(opened)";
    assert_eq!(Server::start(&[]).session("python3").out(code), "[]");
}

#[cfg(unix)]
#[test]
fn the_state_folder_is_its_users_alone() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::new();
    home.serve(&[]).session("go");
    assert_eq!(fs::metadata(home.path("state")).unwrap().permissions().mode() & 0o777, 0o700);
}
