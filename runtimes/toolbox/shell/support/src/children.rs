//! Starts subshells, and waits for children.

use std::io;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use posix::host::{self, Exit, Pid};

use crate::{descriptors, jobs, random, signals, stop};

/// `$$`, which a subshell shares with its parent.
static SHELL: AtomicU32 = AtomicU32::new(1);

pub fn shell_pid() -> Pid {
    SHELL.load(Relaxed)
}

pub fn set_shell_pid(pid: Pid) {
    SHELL.store(pid, Relaxed);
}

pub fn status_of(exit: Exit) -> u8 {
    exit.code.unwrap_or(128 + exit.signal.unwrap_or(0)).to_le_bytes()[0]
}

/// Runs `work` in a copy of the shell, which has just the descriptors that are in the table now.
/// So `work` must own no descriptor.
pub fn fork(work: &mut dyn FnMut() -> u8) -> io::Result<Pid> {
    let pairs = descriptors::pairs();
    let mut kept: Vec<_> = pairs.iter().map(|(_, fd)| *fd).collect();
    kept.sort_unstable();
    kept.dedup();
    host::fork(&kept, || {
        descriptors::inherit(&pairs);
        signals::forget_pending();
        jobs::leave_to_parent();
        random::reseed();
        work().into()
    })
}

/// Waits for a command in the foreground. Traps run afterwards, but a fatal signal ends the wait.
pub fn wait(pid: Pid) -> u8 {
    while stop::status().is_none() {
        match host::wait(Some(pid), None) {
            Ok(Some(exit)) => {
                signals::collect();
                return status_of(exit);
            }
            Err(error) if !signals::may_retry(&error) => break,
            _ => {}
        }
    }
    let _ = host::kill(pid, signals::TERM);
    stop::status().unwrap_or(127)
}

/// Lets the child `pid` take this process's place, as nearly as can be done without `exec`: it
/// alone holds the pipes, and it gets the signals.
pub fn hand_over(pid: Pid) -> u8 {
    signals::catch_all();
    descriptors::close_all();
    loop {
        match host::wait(Some(pid), None) {
            Ok(Some(exit)) => return status_of(exit),
            Err(error) if error.kind() != io::ErrorKind::Interrupted => return 127,
            _ => {
                for signal in host::signals(None).unwrap_or_default() {
                    let _ = host::kill(pid, signal);
                }
            }
        }
    }
}
