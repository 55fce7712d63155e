//! Damaged checkpoints, runtimes and disks.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::{log_file, settle};
use crate::support::{Home, Server, Session, fail, files_below};

fn stored(home: &Home, language: &str) -> Session {
    let session = home.serve(&[]).session(language);
    session.write("f", "kept");
    session.out("x = 1");
    session.out("x = 2");
    session.server.close();
    session
}

/// Gives the path new contents, and leaves alone any file that it was a link to.
fn rewrite(path: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(path).unwrap();
    change(&mut bytes);
    fs::remove_file(path).unwrap();
    fs::write(path, bytes).unwrap();
}

#[test]
fn a_damaged_checkpoint_is_set_aside_and_reported_once() {
    let changes: [fn(&mut Vec<u8>); 6] = [
        |bytes| bytes.clear(),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.truncate(bytes.len() - 1),
        |bytes| bytes[9] ^= 1,
        |bytes| bytes[300] ^= 1,
        |bytes| *bytes.iter_mut().nth_back(10).unwrap() ^= 1,
    ];
    let home = Home::new();
    for change in changes.into_iter().map(Some).chain([None]) {
        let session = stored(&home, "python3");
        match change {
            Some(change) => rewrite(&log_file(&home, &session), change),
            None => fs::remove_file(log_file(&home, &session)).unwrap(),
        }
        let session = session.on(&home.serve(&[]));
        assert_eq!(session.read("f"), b"kept");
        session
            .run("open('ran', 'w')")
            .refused("worker_failure", "set aside")
            .has("session_state", "reset");
        assert_eq!(session.out("import os; print('x' in globals(), os.listdir())"), "False ['f']");
        assert_eq!(
            home.contents(&session).with_file_name("damaged").read_dir().unwrap().count(),
            1
        );
    }
}

#[test]
fn a_torn_tail_is_ignored_and_counted() {
    let home = Home::new();
    let session = stored(&home, "python3");
    rewrite(&log_file(&home, &session), |bytes| bytes.extend_from_within(52..200));
    let reply = session.on(&home.serve(&[])).run("x");
    assert_eq!((reply.text("result"), &reply["lost_cells"]), ("2", &json!(1)));
}

#[test]
fn an_inspection_that_one_language_refuses_still_tells_of_anothers_loss() {
    let home = Home::new();
    let session = stored(&home, "python3").on(&home.serve(&[]));
    session.call("execute_code", json!({"language": "node", "code": "1"})).ok();
    session.server.close();
    let log = log_file(&home, &session);
    rewrite(&log, |bytes| bytes.extend_from_within(52..200));
    rewrite(&log.ancestors().nth(2).unwrap().join("node/log"), Vec::clear);
    let session = session.on(&home.serve(&[]));
    session
        .call("session_inspect", json!({}))
        .refused("worker_failure", "node variables are lost")
        .has("error", "in python3: 1 earlier cell was never saved");
    assert!(session.run("x").ok().get("lost_cells").is_none());
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let home = Home::new();
    let session = stored(&home, "node");
    let log = log_file(&home, &session);
    rewrite(&log, |bytes| {
        bytes[8] = 2;
        let checksum = crc32fast::hash(&bytes[..36]);
        bytes[36..40].copy_from_slice(&checksum.to_le_bytes());
    });
    let before = fs::read(&log).unwrap();
    let session = session.on(&home.serve(&[]));
    (0..2).for_each(|_| drop(session.run("x").refused("runtime_unavailable", "Upgrade cellkeep")));
    assert_eq!(fs::read(&log).unwrap(), before);

    let newer = Home::new();
    fs::create_dir(newer.path("state")).unwrap();
    fs::write(newer.path("state/format-2"), "").unwrap();
    assert!(fail(&mut newer.command(&["serve"])).contains("upgrade cellkeep"));
    assert_eq!(newer.path("state").read_dir().unwrap().count(), 1);
}

#[test]
fn a_damaged_record_is_named_and_hides_no_other_session() {
    let home = Home::new();
    let server = home.serve(&["--session", "one"]);
    let [damaged, whole] = [(); 2].map(|()| server.session("go"));
    fs::write(home.contents(&damaged).with_file_name("session.json"), "{").unwrap();
    damaged
        .call("session_files", json!({}))
        .refused("internal", "session.json in the state folder is damaged");
    assert_eq!(server.call("session_list", json!({})).each("sessions", "session_id"), [&whole.id]);
}

#[test]
fn a_damaged_runtime_in_the_state_folder_is_mended_if_it_can_be_and_named_if_not() {
    let home = Home::new();
    let session = stored(&home, "node");
    let image = files_below(&home.path("state/runtimes"))
        .into_iter()
        .find(|file| file.ends_with("image"))
        .unwrap();
    rewrite(&image, |bytes| bytes[70_000] ^= 1);
    let before = fs::read(log_file(&home, &session)).unwrap();
    let without_runtimes = Server::spawn(
        home.command(&["serve"]).env("CELLKEEP_RUNTIMES", home.path("none")).env("PATH", ""),
    );
    session
        .on(&without_runtimes)
        .run("x")
        .refused("runtime_unavailable", "damaged in the state folder")
        .has("error", "image");
    assert_eq!(fs::read(log_file(&home, &session)).unwrap(), before);
    assert_eq!(session.on(&home.serve(&[])).run("x").text("result"), "2");
}

/// A limit on the size of files stands in for a full disk: both fail a write part of the way.
#[cfg(unix)]
#[test]
fn a_full_disk_is_reported_and_the_last_good_checkpoint_stays() {
    let home = Home::new();
    let session = stored(&home, "python3");
    let serve = home.command(&["serve", "--limit", "idle_seconds=1"]);
    let full = session.on(&Server::spawn(&mut crate::support::under_ulimit("-f 20000", &serve)));
    full.run("x = 3; big = b'1' * (40 << 20)").ok().has("notice", "could not be saved");
    full.call("session_fork", json!({})).refused("resource_exhausted", "is full");
    // Long enough for it to have been sent to disk, if that were allowed.
    std::thread::sleep(std::time::Duration::from_millis(2500));
    assert_eq!(full.run("x").has("notice", "could not be saved").text("result"), "3");
    settle(&full);
    full.server.kill();
    let reply = session.on(&home.serve(&[])).run("x");
    assert_eq!((reply.text("result"), &reply["lost_cells"]), ("2", &json!(2)));
}

#[cfg(unix)]
#[test]
fn a_log_that_can_grow_no_more_is_written_afresh() {
    let home = Home::new();
    let session = stored(&home, "python3");
    // Blocks of 512 or of 1,024 bytes, by the shell: either way under three copies of the state.
    let serve = &mut crate::support::under_ulimit("-f 50000", &home.command(&["serve"]));
    let limited = session.on(&Server::spawn(serve));
    limited.out("import numpy as np; a = np.ones(2_500_000)");
    (0..5).for_each(|_| assert_eq!(limited.run("a += 1").ok().text("notice"), ""));
    settle(&limited);
    limited.server.kill();
    assert_eq!(session.on(&home.serve(&[])).run("float(a.min())").text("result"), "6.0");
}

#[cfg(unix)]
#[test]
fn scripts_and_installs_use_the_runtime_that_their_session_began_on() {
    let home = Home::new();
    let session = stored(&home, "python3");
    session.on(&home.serve(&[])).write("main.py", "print(6 * 7)");
    // No runtime is installed there, and none can be fetched.
    fs::create_dir(home.path("bare")).unwrap();
    std::os::unix::fs::symlink(
        crate::support::runtimes().join("compiled"),
        home.path("bare/compiled"),
    )
    .unwrap();
    let mut serve = home.command(&["serve", "--allow-install"]);
    let session = session
        .on(&Server::spawn(serve.env("CELLKEEP_RUNTIMES", home.path("bare")).env("PATH", "")));
    session.call("session_run", json!({"entry_file": "main.py"})).ok().has("stdout", "42");
    session.call("install_package", json!({"language": "py", "package": "numpy"})).ok();
}
