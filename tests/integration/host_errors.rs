//! A failure of the host reaches the guest as itself.
#![cfg(target_os = "linux")]

use std::fs;

use rustix::process::{Pid, Resource, Rlimit, prlimit};

use crate::support::{Home, eventually};

/// Lets the server have `count` descriptors.
fn limit_descriptors(server: u32, count: u64) {
    let server = Pid::from_raw(server.try_into().unwrap());
    let maximum = rustix::process::getrlimit(Resource::Nofile).maximum;
    prlimit(server, Resource::Nofile, Rlimit { current: Some(count), maximum }).unwrap();
}

#[test]
fn a_server_out_of_descriptors_says_so_and_loses_nothing() {
    // The cell can tell the test nothing but by a file that it already has open.
    const CELL: &str = "import errno, os, time
log = open('log', 'wb', 0)
while os.path.exists('log'): time.sleep(0.01)
for call in (
    lambda: os.stat('/tmp/a'), lambda: open('/tmp/new', 'w'), lambda: os.mkdir('/tmp/d'),
    lambda: os.listdir('/tmp'), lambda: os.rename('kept', 'log'),
):
    try: call()
    except OSError as error: print(errno.errorcode[error.errno])
log.write(b'done')
while not os.path.exists('log'): time.sleep(0.01)";
    let home = Home::new();
    let session = home.serve(&[]).session("python3");
    session.out("open('/tmp/a', 'w').close(); kept = open('kept', 'wb', 0)");
    let log = home.contents(&session).join("workspace/log");
    let running = session.begin(CELL, serde_json::json!({}));
    eventually(|| log.exists());
    limit_descriptors(session.server.pid(), 3);
    eventually(|| fs::read(&log).unwrap() == b"done");
    limit_descriptors(session.server.pid(), 512);
    let reply = running.reply().has("notice", "out of file descriptors");
    assert_eq!(reply.text("stdout"), "EMFILE\n".repeat(5));
    assert_eq!(session.out("print(kept.write(b'still open'))"), "10");
}
