//! Commands that ask about the system.

use std::fs::File;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use posix::os::unix::ffi::OsStrExt;
use posix::{HOST_NAME, USER_NAME};
use uu_support::users::{Locate, Passwd};
use uucore::display::Quotable;
use uucore::error::{FromIo, UResult, USimpleError, set_exit_code};
use uucore::{show, show_if_err};

use crate::options::{command, flag, operands, operands_of, parse};

const MACHINE: &str = "wasm32";

pub fn arch() -> UResult<()> {
    parse(command("arch", "Print the machine's architecture."), 1)?;
    Ok(writeln!(stdout(), "{MACHINE}")?)
}

pub fn whoami() -> UResult<()> {
    parse(command("whoami", "Print the user's name."), 1)?;
    Ok(writeln!(stdout(), "{USER_NAME}")?)
}

pub fn hostname() -> UResult<()> {
    let forms = [flag('s', "short", "Up to the first dot"), flag('f', "fqdn", "In full")];
    parse(command("hostname [-s|-f]", "Print the host's name.").args(forms), 1)?;
    Ok(writeln!(stdout(), "{HOST_NAME}")?)
}

/// The answers are wasi-libc's, which Python gives too.
pub fn uname() -> UResult<()> {
    const UNKNOWN: &str = "unknown";
    let facts = [
        ('s', "kernel-name", "wasi"),
        ('n', "nodename", HOST_NAME),
        ('r', "kernel-release", "0.0.0"),
        ('v', "kernel-version", "0.0.0"),
        ('m', "machine", MACHINE),
        ('p', "processor", UNKNOWN),
        ('i', "hardware-platform", UNKNOWN),
        ('o', "operating-system", "WASI"),
    ];
    let command = command("uname [OPTION]...", "Print facts about the system.")
        .arg(flag('a', "all", "All that is known"))
        .args(facts.map(|(short, long, _)| flag(short, long, "")));
    let matches = parse(command, 1)?;
    let mut shown: Vec<&str> = (facts.iter())
        .filter(|(_, long, fact)| {
            matches.get_flag(long) || matches.get_flag("all") && *fact != UNKNOWN
        })
        .map(|fact| fact.2)
        .collect();
    if shown.is_empty() {
        shown.push(facts[0].2);
    }
    Ok(writeln!(stdout(), "{}", shown.join(" "))?)
}

pub fn id() -> UResult<()> {
    let command = command("id [OPTION]... [USER]...", "Print a user's numbers and groups.").args([
        flag('u', "user", "Only the user").group("only"),
        flag('g', "group", "Only the group").group("only"),
        flag('G', "groups", "Only the groups").group("only"),
        flag('n', "name", "Names in the place of numbers"),
        flag('r', "real", "The real ones, which are also the effective ones"),
        flag('z', "zero", "End with NUL"),
        operands(),
    ]);
    let matches = parse(command, 1)?;
    let only = ["user", "group", "groups"].iter().any(|name| matches.get_flag(name));
    if !only && ["name", "real", "zero"].iter().any(|name| matches.get_flag(name)) {
        return Err(USimpleError::new(1, "cannot print only names or real IDs in default format"));
    }
    let mut users = Vec::from_iter(operands_of(&matches).iter().map(|name| name.to_string_lossy()));
    if users.is_empty() {
        users.push(USER_NAME.into());
    }
    for user in users {
        let Ok(Passwd { name, uid, .. }) = Passwd::locate(&*user) else {
            show!(USimpleError::new(1, format!("'{user}': no such user")));
            continue;
        };
        let text = match (only, matches.get_flag("name")) {
            (true, true) => name,
            (true, false) => uid.to_string(),
            (false, _) => format!("uid={uid}({name}) gid={uid}({name}) groups={uid}({name})"),
        };
        write!(stdout(), "{text}{}", if matches.get_flag("zero") { '\0' } else { '\n' })?;
    }
    Ok(())
}

/// The host makes a cell's files durable when the cell ends, so without operands nothing is done.
pub fn sync() -> UResult<()> {
    let command = command("sync [OPTION] [FILE]...", "Write files to storage.").args([
        flag('d', "data", "Only their data"),
        flag('f', "file-system", "Their file systems"),
        operands(),
    ]);
    for path in operands_of(&parse(command, 1)?) {
        let synced = File::open(path).and_then(|file| file.sync_all());
        show_if_err!(synced.map_err_context(|| format!("error opening {}", path.quote())));
    }
    Ok(())
}

pub fn which() -> UResult<()> {
    let command = command("which [-as] NAME...", "Find commands in PATH.").args([
        flag('a', "all", "Print every match"),
        flag('s', "silent", "Give only the status"),
        operands(),
    ]);
    let matches = parse(command, 2)?;
    let (names, search) = (operands_of(&matches), std::env::var_os("PATH").unwrap_or_default());
    set_exit_code(names.is_empty().into());
    for name in names {
        let candidates: Vec<PathBuf> = if name.as_bytes().contains(&b'/') {
            vec![name.into()]
        } else {
            let folders = posix::env::split_paths(&search);
            let here = |folder: PathBuf| if folder == Path::new("") { ".".into() } else { folder };
            folders.map(|folder| here(folder).join(name)).collect()
        };
        let runs =
            |path: &PathBuf| path.is_file() && posix::fs::access(path, posix::fs::X_OK).is_ok();
        let most = if matches.get_flag("all") { usize::MAX } else { 1 };
        let found = Vec::from_iter(candidates.into_iter().filter(runs).take(most));
        if found.is_empty() {
            set_exit_code(1);
        }
        for path in found.iter().filter(|_| !matches.get_flag("silent")) {
            stdout().write_all(&[path.as_os_str().as_bytes(), b"\n"].concat())?;
        }
    }
    Ok(())
}
