//! What the shell says about a command that is not there.

use std::fs;

pub const NATIVE_PROGRAM: &str = "cannot execute binary file: this sandbox runs no native programs";

const NEED_NETWORK: &str = "apk apt apt-get brew conda curl dig dnf ftp gh host mamba nc ncat nslookup \
    ping rsync scp ssh telnet wget yum";
const NEED_HOST: &str = "c++ cargo cc clang cmake docker dpkg g++ gcc git go java kubectl make perl \
    rustc service su sudo systemctl";

/// The lines that follow "command not found". With `lists`, they name every command.
pub fn advice(name: &str, lists: bool) -> String {
    let is_in = |names: &str| names.split(' ').any(|known| known == name);
    let mut advice = String::new();
    if is_in(NEED_NETWORK) || is_in(NEED_HOST) {
        advice += "This sandbox has no network, and cannot run or install the host's programs.\n";
    }
    if lists {
        let entries = ["/usr/bin", "/packages/bin"].into_iter().flat_map(fs::read_dir).flatten();
        let mut names: Vec<_> =
            entries.flatten().map(|e| crate::bytes::from_os(&e.file_name())).collect();
        names.sort();
        names.dedup();
        advice += &format!("The commands here are bash's builtins and: {}\n", names.join(" "));
    }
    advice
}
