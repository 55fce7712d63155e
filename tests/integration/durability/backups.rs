//! Files that a person changes, copies over or swaps while a server has them mapped.
#![cfg(unix)]

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use super::{log_file, settle};
use crate::support::{
    Home, Pending, Reply, Server, Session, copy_folder, eventually, files_below, runtimes, succeed,
};

type Change = fn(&Path);

/// A session whose log holds a million sevens, mapped into its memory and flushed.
fn with_mapped_array(home: &Home) -> Session {
    let session = home.serve(&[]).session("python3");
    session.out(
        "import numpy as np, os, time; a = np.full(1_000_000, 7, 'u1'); b = np.arange(2_000_000)",
    );
    settle(&session);
    eventually(|| {
        let bytes = fs::read(log_file(home, &session)).unwrap();
        bytes[40..48] == (bytes.len() as u64).to_le_bytes()
    });
    session
}

fn change_a_seven(log: &Path) {
    let sevens = fs::read(log).unwrap().chunks(100_000).position(|chunk| chunk == [7; 100_000]);
    let at = sevens.unwrap() as u64 * 100_000;
    File::options().write(true).open(log).unwrap().write_all_at(&[6], at).unwrap();
}

/// Writes a file again as `cp -p` of an exact copy does.
fn copy_over_itself(path: &Path) {
    let (bytes, modified) = (fs::read(path).unwrap(), path.metadata().unwrap().modified().unwrap());
    fs::write(path, bytes).unwrap();
    File::open(path).unwrap().set_modified(modified).unwrap();
}

fn cut(path: &Path) {
    File::options().write(true).open(path).unwrap().set_len(1 << 20).unwrap();
}

fn replace_with_a_copy(path: &Path) {
    fs::copy(path, path.with_extension("new")).unwrap();
    fs::rename(path.with_extension("new"), path).unwrap();
}

/// Starts a cell that has changed its memory, and that reads all of it until there is a file `go`.
fn begin_reading(home: &Home, session: &Session) -> Pending {
    let code = "b += 1; open('began', 'w').close()\nwhile not os.path.exists('go'): a.sum(); time.sleep(0.01)\nint(a.sum()), int(b[-1])";
    let running = session.begin(code, json!({}));
    eventually(|| home.contents(session).join("workspace/began").exists());
    running
}

fn finish_reading(home: &Home, session: &Session, running: Pending) -> Reply {
    fs::write(home.contents(session).join("workspace/go"), "").unwrap();
    running.reply()
}

#[test]
fn a_log_changed_between_cells_is_damage() {
    let home = Home::new();
    let session = with_mapped_array(&home);
    change_a_seven(&log_file(&home, &session));
    session.run("int(a.sum())").refused("worker_failure", "fails its checksum");
}

#[test]
fn a_compaction_gives_no_good_checksum_to_damage_that_left_no_trace() {
    let home = Home::new();
    let session = with_mapped_array(&home);
    let log = log_file(&home, &session);
    let modified = log.metadata().unwrap().modified().unwrap();
    change_a_seven(&log);
    File::open(&log).unwrap().set_modified(modified).unwrap();
    session.out("b += 1");
    // A snapshot waits for the compaction that is now due.
    session.call("session_snapshot", json!({})).ok();
    session.run("b += 1").refused("worker_failure", "fails its checksum");
}

#[test]
fn a_log_written_again_between_cells_loses_nothing() {
    let touch: Change = |log| File::open(log).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    for change in [copy_over_itself, replace_with_a_copy, touch] {
        let home = Home::new();
        let session = with_mapped_array(&home);
        session.out("a[500_000] = 9");
        settle(&session);
        change(&log_file(&home, &session));
        assert_eq!(session.run("int(a.sum())").ok().text("result"), "7000002");
    }
}

#[test]
fn a_log_disturbed_under_a_cell_fails_that_cell_alone() {
    let changes: [(Change, bool); 4] = [
        (cut, false),
        (change_a_seven, false),
        (copy_over_itself, true),
        (replace_with_a_copy, true),
    ];
    for (change, is_still_whole) in changes {
        let home = Home::new();
        let session = with_mapped_array(&home);
        let other = session.server.session("node");
        other.out("var y = 1");
        let running = begin_reading(&home, &session);
        change(&log_file(&home, &session));
        let reply = finish_reading(&home, &session, running).verdict("RTE");
        assert!(reply.has("notice", "cannot be trusted").get("result").is_none());
        assert_eq!(other.out("console.log(y)"), "1");
        let next = session.run("int(a.sum()), int(b[-1])");
        if is_still_whole {
            assert_eq!(next.ok().text("result"), "(7000000, 1999999)");
        } else {
            next.refused("worker_failure", "set aside");
        }
    }
}

#[test]
fn a_guest_that_has_lost_its_memory_is_stopped_without_a_call_to_the_host() {
    let home = Home::new();
    let session = with_mapped_array(&home);
    let running =
        session.begin("open('began', 'w').close()\nwhile True: a.copy()", json!({"timeout": 600}));
    eventually(|| home.contents(&session).join("workspace/began").exists());
    cut(&log_file(&home, &session));
    running.reply().verdict("RTE").has("notice", "cannot be trusted");
}

#[test]
fn a_log_that_is_only_read_or_touched_under_a_cell_disturbs_nothing() {
    let home = Home::new();
    let session = with_mapped_array(&home);
    let running = begin_reading(&home, &session);
    succeed(Command::new("touch").arg(log_file(&home, &session)));
    fs::hard_link(log_file(&home, &session), home.path("backup")).unwrap();
    assert_eq!(finish_reading(&home, &session, running).ok().text("result"), "(7000000, 2000000)");
}

/// Servers on JavaScript runtimes of their own, which a test may damage.
struct OwnRuntimes(Home);

impl OwnRuntimes {
    fn new() -> Self {
        let home = Home::new();
        let mut setup = home.command(&["setup", "node", "--from"]);
        succeed(
            setup.arg(runtimes().join("packages")).env("CELLKEEP_RUNTIMES", home.path("runtimes")),
        );
        Self(home)
    }

    fn serve(&self, state: &str) -> Server {
        let mut command = self.0.command(&["serve"]);
        command.env("CELLKEEP_STATE", self.0.path(state)).env("PATH", "");
        Server::spawn(command.env("CELLKEEP_RUNTIMES", self.0.path("runtimes")))
    }

    fn image_in(&self, folder: &str) -> PathBuf {
        files_below(&self.0.path(folder)).into_iter().find(|file| file.ends_with("image")).unwrap()
    }
}

#[test]
fn what_is_written_over_one_state_folder_harms_no_other() {
    let own = OwnRuntimes::new();
    own.serve("a").session("node").out("1");
    let session = own.serve("b").session("node");
    session.out("var y = 41, fs = require('fs')");
    let code = "y++; fs.writeFileSync('began', ''); while (!fs.existsSync('go')); y";
    let running = session.begin(code, json!({}));
    let workspace = own.0.path("b/sessions").join(&session.id).join("contents/workspace");
    eventually(|| workspace.join("began").exists());
    // A restore that was cut short leaves empty files.
    files_below(&own.0.path("a")).iter().for_each(|file| fs::write(file, "").unwrap());
    fs::write(workspace.join("go"), "").unwrap();
    assert_eq!(running.reply().ok().text("result"), "42");
    session.server.close();

    let server = own.serve("b");
    assert_eq!(session.on(&server).out("console.log(y)"), "42");
    assert_eq!(server.session("node").out("console.log(typeof y)"), "undefined");
}

#[test]
fn an_image_that_is_written_under_a_server_ends_one_cell_and_is_made_again() {
    let own = OwnRuntimes::new();
    let session = own.serve("state").session("node");
    session.out("var y = 41, fs = require('fs')");
    let zeros: Change = |image| {
        File::options().write(true).open(image).unwrap().write_all_at(&[0; 4 << 20], 0).unwrap()
    };
    for change in [cut, copy_over_itself, zeros] {
        settle(&session);
        change(&own.image_in("runtimes/working"));
        assert_eq!(session.out("console.log(y)"), "41");

        let began = own.0.contents(&session).join("workspace/began");
        let code = "y = 0; fs.writeFileSync('began', ''); while (fs.existsSync('began'));";
        let running = session.begin(code, json!({"timeout": 5}));
        eventually(|| began.exists());
        change(&own.image_in("runtimes/working"));
        fs::remove_file(began).unwrap();
        running.reply().has("notice", "cannot be trusted").has("session_state", "rolled_back");
        assert_eq!(session.out("console.log(y)"), "41");
    }
}

#[test]
fn a_server_goes_on_from_a_backup_that_takes_its_folders_place() {
    let swaps: [fn(&Path, &Path); 3] = [
        |backup, state| {
            fs::rename(state, state.with_extension("old")).unwrap();
            fs::rename(backup, state).unwrap();
        },
        |backup, state| {
            fs::remove_dir_all(state).unwrap();
            copy_folder(backup, state);
        },
        |backup, state| copy_folder(backup, state),
    ];
    for swap in swaps {
        let own = OwnRuntimes::new();
        let (state, backup) = (own.0.path("state"), own.0.path("backup"));
        let session = own.serve("state").session("node");
        session.out("var n = 1");
        session.write("f", "then");
        settle(&session);
        succeed(Command::new("cp").arg("-Rp").args([&state, &backup]));
        session.out("n = 2");
        session.write("f", "now");
        settle(&session);
        swap(&backup, &state);

        assert_eq!(session.run("n").ok().has("notice", "A backup").text("result"), "1");
        assert_eq!(session.read("f"), b"then");
        let fork = session.sibling(session.call("session_fork", json!({})));
        fork.call("session_snapshot", json!({})).ok();
        session.call("session_stop", json!({"keep_files": true})).ok();
        let chat = session.server.with_meta(json!({"threadId": "one"}));
        chat.call("execute_code", json!({"language": "node", "code": "1"})).ok();
        chat.call("end_ai_session", json!({})).ok();
        session.server.close();
        assert_eq!(fork.on(&own.serve("state")).out("console.log(n)"), "1");
    }
}

#[test]
fn a_server_whose_folder_is_deleted_begins_a_whole_new_one() {
    let home = Home::new();
    let gone = home.serve(&[]).session("node");
    gone.out("1");
    settle(&gone);
    fs::remove_dir_all(home.path("state")).unwrap();
    gone.run("1").refused("validation", "no session");
    assert!(!home.path("state").exists());
    gone.server.session("node").out("1");
    assert_eq!(home.path("state/runtimes").read_dir().unwrap().count(), 1);
}

#[test]
fn a_library_file_stays_open_when_its_session_runs_from_another_copy_of_the_runtime() {
    let own = OwnRuntimes::new();
    let session = own.serve("state").session("node");
    session.out("var fs = require('fs'), fd = fs.openSync('/usr/local/lib/cellkeep/main.js')");
    session.server.close();
    // Held, so that the new copy cannot get the same inodes.
    fs::rename(own.0.path("runtimes/working"), own.0.path("old copies")).unwrap();
    let read = "console.log(fs.readSync(fd, Buffer.alloc(9)))";
    assert_eq!(session.on(&own.serve("state")).out(read), "9");
}

#[test]
fn setup_finds_damage_in_a_working_copy_that_left_no_trace() {
    let own = OwnRuntimes::new();
    own.serve("state").session("node").out("1");
    let image = own.image_in("runtimes/working");
    let (whole, modified) =
        (fs::read(&image).unwrap(), image.metadata().unwrap().modified().unwrap());
    fs::write(&image, vec![0; whole.len()]).unwrap();
    File::open(&image).unwrap().set_modified(modified).unwrap();
    succeed(own.0.command(&["setup", "node"]).env("CELLKEEP_RUNTIMES", own.0.path("runtimes")));
    own.serve("state").session("node").out("1");
    assert!(fs::read(&image).unwrap() == whole);
}
