//! The commands that compute on data or show it: awk, jq, bc and some small ones.

mod bc;
mod column;
mod files;
mod hexdump;
mod iconv;
mod rev;
mod strings;
mod tree;
mod xxd;

use std::io::Write;

use files::Output;

/// A command's status, or the error that ended it.
type Outcome<T = i32> = Result<T, Box<dyn std::error::Error>>;

fn main() {
    let name = posix::begin();
    let command: fn(lexopt::Parser, &mut Output) -> Outcome = match &name[..] {
        "awk" | "gawk" => std::process::exit(bashkit::awk(&name)),
        "jq" => qj::cli::run::main(),
        "bc" => bc::run,
        "column" => column::run,
        "hd" => hexdump::run_canonical,
        "hexdump" => hexdump::run,
        "iconv" => iconv::run,
        "rev" => rev::run,
        "strings" => strings::run,
        "tree" => tree::run,
        "xxd" => xxd::run,
        _ => |_, _| Err("there is no such command".into()),
    };
    let (mut arguments, mut output) = (lexopt::Parser::from_env(), files::stdout());
    // In `-s=` the sign is the value.
    arguments.set_short_equals(false);
    let outcome = command(arguments, &mut output);
    let flushed = output.flush();
    let status = outcome.and_then(|status| Ok(flushed.map(|()| status)?));
    std::process::exit(status.unwrap_or_else(|error| {
        eprintln!("{name}: {}", support::reason(&*error));
        1
    }))
}
