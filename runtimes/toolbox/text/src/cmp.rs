//! Starts the cmp of uutils, whose own parser wants each option in a word of its own.

use std::ffi::OsString;

use diffutilslib::cmp::{Cmp, cmp, parse_params};

use crate::Result;
use crate::arguments::{Arguments, unknown};

const USAGE: &str = "cmp [-b] [-l | -s] [-i SKIP[:SKIP]] [-n LIMIT] FILE [FILE [SKIP [SKIP]]]";

pub fn main() -> Result<i32> {
    let (mut arguments, mut words) = (Arguments::new(USAGE), vec![OsString::from("cmp")]);
    let mut is_silent = false;
    while let Some(option) = arguments.next_option()? {
        match &*option {
            "-i" | "--ignore-initial" => words.extend(["-i".into(), arguments.value()?]),
            "-n" | "--bytes" => words.extend(["-n".into(), arguments.value()?]),
            "-b" | "--print-bytes" | "-l" | "--verbose" => words.push(option.into()),
            "-s" | "--quiet" | "--silent" => is_silent = true,
            _ => return unknown(&option),
        }
    }
    words.extend(is_silent.then(|| "-s".into()));
    words.push("--".into());
    let parsed = parse_params(words.into_iter().chain(arguments.operands).peekable());
    let parameters = parsed.map_err(|error| error.trim_start_matches("cmp: ").to_owned())?;
    match cmp(&parameters) {
        Ok(outcome) => Ok(matches!(outcome, Cmp::Different).into()),
        Err(_) if is_silent => Ok(2),
        Err(error) => Err(error.trim_start_matches("cmp: ").into()),
    }
}
