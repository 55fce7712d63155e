//! The host says whether a process is still running.

pub type Pid = i32;

pub fn supports_pid_checks(_pid: Pid) -> bool {
    true
}
