//! The options of our own commands.

use std::ffi::OsString;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use uucore::clap_localization::handle_clap_result_with_exit_code;
use uucore::error::UResult;

const OPERANDS: &str = "OPERAND";

pub fn flag(short: impl Into<Option<char>>, long: &'static str, help: &'static str) -> Arg {
    Arg::new(long).short(short.into()).long(long).help(help).action(ArgAction::SetTrue)
}

pub fn valued(short: char, long: &'static str, help: &'static str) -> Arg {
    flag(short, long, help).action(ArgAction::Set).allow_hyphen_values(true)
}

pub fn operands() -> Arg {
    Arg::new(OPERANDS).num_args(1..).value_parser(value_parser!(OsString)).hide(true)
}

pub fn operands_of(matches: &ArgMatches) -> Vec<&OsString> {
    matches.get_many(OPERANDS).into_iter().flatten().collect()
}

pub fn command(usage: &'static str, about: &'static str) -> Command {
    Command::new(uucore::util_name())
        .version("(cellkeep)")
        .about(about)
        .override_usage(usage)
        .infer_long_args(true)
        .args_override_self(true)
}

/// Bad arguments give the status `failure`.
pub fn parse(command: Command, failure: i32) -> UResult<ArgMatches> {
    handle_clap_result_with_exit_code(command, uucore::args_os(), failure)
}
