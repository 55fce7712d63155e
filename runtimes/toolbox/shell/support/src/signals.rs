//! Signals: their names, how this process handles them, and those that wait for their traps.

use std::io;
use std::os::fd::RawFd;
use std::sync::Mutex;
use std::time::Duration;

use posix::host::{self, Events, Handling};

use crate::{lock, stop};

pub const HUP: i32 = 1;
pub const INT: i32 = 2;
pub const KILL: i32 = 9;
pub const PIPE: i32 = 13;
pub const TERM: i32 = 15;
/// Those that end a process, and after which bash still runs its `EXIT` trap.
const ENDING: [i32; 8] = [HUP, INT, 3, 10, 12, PIPE, 14, TERM];
/// `CHLD`, `CONT`, `URG` and `WINCH`, which end nothing.
const HARMLESS: [i32; 4] = [17, 18, 23, 28];
/// How often a wait that no signal can cut short looks for one.
pub(crate) const PATIENCE: Duration = Duration::from_millis(50);
/// A loop of builtins asks the host for signals after this many commands.
const COMMANDS_BETWEEN_CHECKS: u32 = 200;

/// Linux's names, from number 1.
pub const NAMES: [&str; 31] = [
    "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2",
    "PIPE", "ALRM", "TERM", "STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG",
    "XCPU", "XFSZ", "VTALRM", "PROF", "WINCH", "IO", "PWR", "SYS",
];

pub fn name(signal: i32) -> Option<&'static str> {
    NAMES.get(usize::try_from(signal).ok()?.checked_sub(1)?).copied()
}

/// Reads a number, or a name with or without `SIG`. `EXIT` is 0.
pub fn parse(text: &str) -> Option<i32> {
    let text = text.to_ascii_uppercase();
    match text.parse() {
        Ok(number) => (number == 0 || name(number).is_some()).then_some(number),
        Err(_) if text == "EXIT" => Some(0),
        Err(_) => (1..32).find(|n| name(*n) == Some(text.strip_prefix("SIG").unwrap_or(&text))),
    }
}

struct State {
    trapped: Vec<i32>,
    ignored: Vec<i32>,
    /// Whether any signal can be caught.
    is_listening: bool,
    /// Whether the script has traps, which a read must not hold up.
    has_traps: bool,
    pending: Vec<i32>,
    commands_until_check: u32,
}

static STATE: Mutex<State> = Mutex::new(State {
    trapped: Vec::new(),
    ignored: Vec::new(),
    is_listening: true,
    has_traps: false,
    pending: Vec::new(),
    commands_until_check: 0,
});

/// Tells the host which signals have traps. For a cell, or for an `EXIT` trap, the others that
/// would end the process are caught too, and stop the shell in good order.
pub fn handle(trapped: Vec<i32>, ignored: Vec<i32>, is_cell: bool, has_exit_trap: bool) {
    let catch_ending = is_cell || has_exit_trap;
    lock(&STATE).has_traps = !trapped.is_empty() || (has_exit_trap && !is_cell);
    let ending = ENDING.into_iter().filter(|signal| catch_ending && !ignored.contains(signal));
    let is_catchable = |signal: &i32| !matches!(*signal, KILL | 19);
    let catch: Vec<_> = trapped.iter().copied().chain(ending).filter(is_catchable).collect();
    let ignore = ignored.iter().copied().filter(is_catchable).collect();
    let is_listening = !catch.is_empty();
    let caught = host::signals(Some(&Handling { catch, ignore })).unwrap_or_default();
    caught.into_iter().for_each(raise);
    let mut state = lock(&STATE);
    (state.trapped, state.ignored, state.is_listening) = (trapped, ignored, is_listening);
}

pub fn forget_pending() {
    lock(&STATE).pending.clear();
}

/// Acts on a signal that this process has got.
pub fn raise(signal: i32) {
    let mut state = lock(&STATE);
    if signal != KILL && state.trapped.contains(&signal) {
        if !state.pending.contains(&signal) {
            state.pending.push(signal);
        }
    } else if signal == KILL || !(state.ignored.contains(&signal) || HARMLESS.contains(&signal)) {
        stop::by_signal(signal);
    }
}

/// Takes the signals that the host has caught.
pub fn collect() {
    let mut state = lock(&STATE);
    state.commands_until_check = COMMANDS_BETWEEN_CHECKS;
    if state.is_listening {
        drop(state);
        host::signals(None).unwrap_or_default().into_iter().for_each(raise);
    }
}

/// Whether a call that failed with `error` should be made again.
pub fn may_retry(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::Interrupted && {
        collect();
        stop::status().is_none()
    }
}

/// Waits until `fd` can be read, unless a fatal signal comes first. The host does not cut a read
/// short for a signal that is caught.
pub fn await_input(fd: RawFd) -> io::Result<()> {
    let wanted = Events { read: vec![fd], ..Events::default() };
    while lock(&STATE).has_traps
        && host::poll(&wanted, Some(PATIENCE)).is_ok_and(|ready| ready.read.is_empty())
    {
        collect();
        if stop::status().is_some() {
            return Err(io::Error::other("interrupted"));
        }
    }
    Ok(())
}

/// The first signal whose trap has yet to run.
pub fn pending() -> Option<i32> {
    lock(&STATE).pending.first().copied()
}

/// Takes the signals whose traps are to run now. Call it between commands.
pub fn due() -> Vec<i32> {
    let mut state = lock(&STATE);
    state.commands_until_check = state.commands_until_check.saturating_sub(1);
    if state.commands_until_check == 0 {
        drop(state);
        collect();
        state = lock(&STATE);
    }
    std::mem::take(&mut state.pending)
}

/// Catches what a parent would send, to pass it on to a child that stands in for this process.
pub(crate) fn catch_all() {
    let _ = host::signals(Some(&Handling { catch: ENDING.into(), ignore: Vec::new() }));
}
