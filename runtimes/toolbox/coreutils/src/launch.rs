//! Commands that run another command.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::time::Duration;

use posix::os::unix::process::CommandExt;
use posix::process::{Child, Command, ExitStatus};
use uu_support::signals::{self, SIGHUP, SIGKILL};
use uucore::clap_localization::handle_clap_result_with_exit_code;
use uucore::error::{UError, UResult, USimpleError, UUsageError, strip_errno};
use uucore::parser::parse_time;
use uucore::show_error;

use crate::options::{command, flag, operands, operands_of, parse, valued};

const TIMED_OUT: i32 = 124;
/// The status when the fault is not the other command's.
const FAILURE: i32 = 125;

fn launcher(usage: &'static str, about: &'static str) -> clap::Command {
    command(usage, about).arg(operands().trailing_var_arg(true))
}

fn prepare(words: &[&OsString]) -> UResult<Command> {
    let (program, arguments) =
        words.split_first().ok_or_else(|| UUsageError::new(FAILURE, "missing operand"))?;
    let mut command = Command::new(program);
    command.args(arguments);
    Ok(command)
}

fn not_started(command: &Command, error: &io::Error) -> Box<dyn UError> {
    let status = if error.kind() == ErrorKind::NotFound { 127 } else { 126 };
    let (program, cause) = (command.get_program().display(), strip_errno(error));
    USimpleError::new(status, format!("failed to run command '{program}': {cause}"))
}

fn run(words: &[&OsString]) -> UResult<()> {
    let mut command = prepare(words)?;
    let error = command.exec();
    Err(not_started(&command, &error))
}

pub fn nice() -> UResult<()> {
    let command = launcher("nice [-n N] [COMMAND [ARG]...]", "Run COMMAND. All have one priority.")
        .arg(valued('n', "adjustment", "Has no effect").value_parser(clap::value_parser!(i64)));
    let mut arguments = Vec::from_iter(uucore::args_os());
    let first = arguments.get(1).and_then(|first| first.to_str()?.strip_prefix('-'));
    if let Some(Ok(number)) = first.map(str::parse::<i64>) {
        arguments[1] = format!("-n{number}").into();
    }
    let matches = handle_clap_result_with_exit_code(command, arguments, FAILURE)?;
    if !matches.args_present() {
        println!("0");
        return Ok(());
    }
    run(&operands_of(&matches))
}

/// No stream is ever a terminal, so there is none to redirect.
pub fn nohup() -> UResult<()> {
    let matches = parse(launcher("nohup COMMAND [ARG]...", "Run COMMAND, ignoring HUP."), FAILURE)?;
    signals::ignore(SIGHUP)?;
    run(&operands_of(&matches))
}

pub fn stdbuf() -> UResult<()> {
    let about = "Run COMMAND. No program here uses C's buffers, which are what stdbuf changes.";
    let streams = [('i', "input"), ('o', "output"), ('e', "error")];
    let modes = streams.map(|(short, long)| valued(short, long, "Has no effect"));
    let command = launcher("stdbuf OPTION... COMMAND [ARG]...", about).args(modes);
    let matches = parse(command, FAILURE)?;
    if !streams.iter().any(|(_, long)| matches.contains_id(long)) {
        return Err(UUsageError::new(FAILURE, "you must specify a buffering mode option"));
    }
    run(&operands_of(&matches))
}

pub fn timeout() -> UResult<()> {
    let about = "Run COMMAND, and send it a signal if it is still running after DURATION.";
    let command = launcher("timeout [OPTION] DURATION COMMAND [ARG]...", about).args([
        valued('k', "kill-after", "Also send KILL this long after the first signal"),
        valued('s', "signal", "The signal to send").default_value("TERM"),
        flag('p', "preserve-status", "Exit with the status of COMMAND, even after a timeout"),
        flag('f', "foreground", "Has no effect, as there is no terminal"),
        flag('v', "verbose", "Report each signal that is sent"),
    ]);
    let matches = parse(command, FAILURE)?;
    let words = operands_of(&matches);
    let mut command = prepare(words.get(1..).unwrap_or_default())?;
    let limit = duration(&words[0].to_string_lossy())?;
    let grace = matches.get_one::<String>("kill-after").map_or(Ok(None), |text| duration(text))?;
    let name = matches.get_one::<String>("signal").map_or("", String::as_str);
    let signal = signals::number(name)
        .ok_or_else(|| UUsageError::new(FAILURE, format!("'{name}': invalid signal")))?;

    let mut child = command.spawn().map_err(|error| not_started(&command, &error))?;
    if let Some(status) = child.wait_timeout(limit)? {
        return Err(status.in_shell().into());
    }
    let stop = |child: &mut Child, signal, limit| -> io::Result<Option<ExitStatus>> {
        if matches.get_flag("verbose") {
            let (name, program) = (signals::name(signal), command.get_program().display());
            show_error!("sending signal {name} to command '{program}'");
        }
        posix::host::kill(child.id(), signal)?;
        child.wait_timeout(limit)
    };
    if stop(&mut child, signal, grace)?.is_none() {
        stop(&mut child, SIGKILL, None)?;
    }
    let status = child.wait()?;
    let preserve = matches.get_flag("preserve-status") || status.signal() == Some(SIGKILL);
    Err(if preserve { status.in_shell() } else { TIMED_OUT }.into())
}

/// Zero means no limit, and so does a time that no cell can last.
fn duration(text: &str) -> UResult<Option<Duration>> {
    let time = parse_time::from_str(text, true).map_err(|why| UUsageError::new(FAILURE, why))?;
    Ok(Some(time).filter(|time| !time.is_zero() && time.as_secs() < u32::MAX.into()))
}
