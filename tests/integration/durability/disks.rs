//! Loss of power, and disks that are nearly full, on real ext4 file systems in loop devices.
//!
//! Mounting needs root or sudo, so these run only in `make test-disks`.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use super::settle;
use crate::support::{Home, Server, Session, eventually, files_below, seeds, succeed};

/// A file system whose device is a file. Only what it has flushed is in that file.
struct Disk(Home);

fn as_root(program: &str) -> Command {
    let mut command =
        Command::new(if rustix::process::geteuid().is_root() { "env" } else { "sudo" });
    command.arg(program);
    command
}

impl Disk {
    fn new(megabytes: u64) -> Self {
        let home = Home::new();
        File::create(home.path("device")).unwrap().set_len(megabytes << 20).unwrap();
        let options =
            ["-q", "-m0", "-b4096", "-Eroot_owner,lazy_itable_init=0,lazy_journal_init=0"];
        succeed(Command::new("/sbin/mkfs.ext4").args(options).arg(home.path("device")));
        Self::mount(home)
    }

    /// With none of the help that ext4 gives to programs that do not flush.
    fn mount(home: Home) -> Self {
        fs::create_dir(home.path("mounted")).unwrap();
        let mut mount = as_root("mount");
        mount.args(["-o", "loop,data=writeback,noauto_da_alloc"]);
        succeed(mount.args([home.path("device"), home.path("mounted")]));
        Self(home)
    }

    fn state(&self) -> PathBuf {
        self.0.path("mounted/state")
    }

    fn serve(&self, flags: &[&str]) -> Server {
        let mut command = self.0.command(&["serve", "--limit", "free_disk_mb=0"]);
        Server::spawn(command.args(flags).env("CELLKEEP_STATE", self.state()))
    }

    /// What a machine would find if the power went now, at the worst moment: just after the journal
    /// has taken every new name, and before the contents have followed.
    fn after_loss_of_power(&self, server: &Server) -> Self {
        server.kill();
        File::create(self.0.path("mounted/commit")).unwrap().sync_all().unwrap();
        let home = Home::new();
        succeed(Command::new("cp").args([self.0.path("device"), home.path("device")]));
        Self::mount(home)
    }

    /// Waits until the server has flushed every log, which it does last.
    fn await_flush(&self) {
        let is_flushed = |log: &PathBuf| {
            fs::read(log).is_ok_and(|bytes| bytes[40..48] == (bytes.len() as u64).to_le_bytes())
        };
        let logs = || files_below(&self.state()).into_iter().filter(|file| file.ends_with("log"));
        eventually(|| logs().all(|log| is_flushed(&log)));
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        let _ = as_root("umount").arg("--lazy").arg(self.0.path("mounted")).status();
    }
}

#[test]
#[ignore = "mounts a file system"]
fn the_disk_loses_what_was_not_flushed() {
    let disk = Disk::new(64);
    let server = disk.serve(&[]);
    fs::write(disk.state().join("unflushed"), "text").unwrap();
    let after = disk.after_loss_of_power(&server);
    assert_eq!(fs::read(after.state().join("unflushed")).unwrap(), b"");
}

#[test]
#[ignore = "mounts a file system"]
fn no_record_has_its_name_before_its_contents() {
    let disk = Disk::new(64);
    let server = disk.serve(&["--session", "desk"]);
    server.call("session_snapshot", json!({})).ok();
    server.call("start_ai_session", json!({"session_key": "k", "workflow_id": "w"})).ok();
    let after = disk.after_loss_of_power(&server);
    let files = files_below(&after.state());
    for part in [
        "/bindings/",
        "/retries/",
        "/default",
        "/session.json",
        "/ai-session.json",
        "/snapshot.json",
    ] {
        let record = files.iter().find(|file| file.to_string_lossy().contains(part)).expect(part);
        serde_json::from_slice::<Value>(&fs::read(record).unwrap()).expect(part);
    }
}

#[test]
#[ignore = "mounts a file system"]
fn an_unbound_session_works_however_soon_the_power_goes() {
    for is_flushed in [false, true] {
        let disk = Disk::new(128);
        let session = disk.serve(&[]).session("node");
        if is_flushed {
            session.out("1");
            disk.await_flush();
        }
        let after = disk.after_loss_of_power(&session.server);
        let record = after.state().join("sessions").join(&session.id).join("session.json");
        assert!(!is_flushed || serde_json::from_slice::<Value>(&fs::read(record).unwrap()).is_ok());
        assert_eq!(session.on(&after.serve(&[])).out("console.log(2)"), "2");
    }
}

const BECOME: &str = "var fs = require('fs'), n = 0, data = new Uint8Array(2 << 20);
function become(next) {
    data.fill(n = next);
    for (const folder of ['d/e', '/tmp']) {
        fs.mkdirSync(folder, { recursive: true });
        fs.writeFileSync(`${folder}/${n}`, String(n));
    }
}";

/// The session's `n`, once it is seen that memory agrees and that the files of `flushed` are there.
fn version(session: &Session, flushed: u8) -> u8 {
    let check = format!(
        "require('assert').deepEqual([data[0], data.at(-1), ...['d/e', '/tmp'].map(folder => fs.readFileSync(folder + '/{flushed}', 'utf8'))], [n, n, '{flushed}', '{flushed}']); n"
    );
    session.run(&check).ok().text("result").parse().unwrap()
}

#[test]
#[ignore = "mounts a file system"]
fn a_fork_a_snapshot_and_a_restore_are_whole_on_the_disk_when_they_answer() {
    let disk = Disk::new(128);
    let session = disk.serve(&[]).session("node");
    session.out(&format!("{BECOME}; become(1)"));
    let snapshot = session.call("session_snapshot", json!({})).ok()["snapshot_id"].clone();
    session.out("become(2)");
    let fork = session.sibling(session.call("session_fork", json!({})));
    let restore = json!({"action": "restore", "snapshot_id": snapshot, "replace": true});
    session.call("session_snapshot", restore.clone()).ok();

    let after = disk.after_loss_of_power(&session.server);
    let (session, fork) = (session.on(&after.serve(&[])), fork.on(&after.serve(&[])));
    assert_eq!((version(&session, 1), version(&fork, 2)), (1, 2));
    session.call("session_snapshot", restore).ok();
    assert_eq!(version(&session, 1), 1);
}

#[test]
#[ignore = "mounts a file system"]
fn a_compacted_log_is_not_flushed_before_its_cells_files() {
    let disk = Disk::new(128);
    let session = disk.serve(&[]).session("node");
    session.out(&format!("{BECOME}; become(1)"));
    settle(&session);
    disk.await_flush();
    // This supersedes most of the log, whose compaction ends long before the next flush is due.
    session.out("become(2)");
    settle(&session);
    disk.await_flush();
    let after = disk.after_loss_of_power(&session.server);
    assert_eq!(version(&session.on(&after.serve(&[])), 2), 2);
}

#[test]
#[ignore = "mounts a file system"]
fn a_loss_of_power_at_any_moment_keeps_all_that_was_flushed_and_blocks_nothing() {
    seeds(1..2).for_each(lose_power_again_and_again);
}

fn lose_power_again_and_again(seed: u64) {
    let (mut disk, mut random) = (Disk::new(256), fastrand::Rng::with_seed(seed));
    let mut session = disk.serve(&[]).session("node");
    session.out(BECOME);
    for round in 0..10 {
        let flushed = 20 * round + 1;
        session.out(&format!("become({flushed})"));
        settle(&session);
        disk.await_flush();
        let cell = json!({"language": "node", "code": "var mine = 1"});
        let chats = (1..20).map(|step| json!({"threadId": format!("{round}.{step}")}));
        let chats: Vec<_> = chats.take(random.usize(1..5)).collect();
        for step in 1..20 {
            session.begin(&format!("become({})", flushed + step), json!({}));
        }
        for chat in &chats {
            session.server.with_meta(chat.clone()).begin("execute_code", cell.clone());
        }
        std::thread::sleep(std::time::Duration::from_millis(random.u64(..400)));

        disk = disk.after_loss_of_power(&session.server);
        session = session.on(&disk.serve(&[]));
        assert!((flushed..flushed + 20).contains(&version(&session, flushed)));
        for chat in chats {
            let chat = session.server.with_meta(chat);
            // A log that had only just been made may be empty, which is told once.
            let first = chat.call("execute_code", cell.clone());
            if first["ok"] != true {
                first.refused("worker_failure", "variables are lost");
                chat.call("execute_code", cell.clone()).ok();
            }
            chat.call("end_ai_session", json!({})).ok();
        }
    }
}

#[test]
#[ignore = "mounts a file system"]
fn a_state_is_saved_as_long_as_the_disk_holds_two_copies_of_it() {
    for free_megabytes in [758, 410] {
        let disk = Disk::new(1200);
        let session = disk.serve(&[]).session("python3");
        session.out("import numpy as np");
        let filler = fs4::available_space(disk.state()).unwrap() - (free_megabytes << 20);
        let length = format!("--length={filler}");
        succeed(Command::new("fallocate").arg(length).arg(disk.0.path("mounted/filler")));
        session.out("a = np.zeros(25_000_000)");
        for _ in 0..8 {
            assert_eq!(session.run("a += 1").ok().text("notice"), "");
        }
        settle(&session);
        session.server.kill();
        let reply = session.on(&disk.serve(&[])).run("float(a.min()), float(a.max())").ok();
        assert_eq!((reply.text("result"), reply.get("lost_cells")), ("(8.0, 8.0)", None));
    }
}
