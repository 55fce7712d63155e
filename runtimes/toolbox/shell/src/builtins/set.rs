//! `set`, `shift` and `umask`.

use std::collections::BTreeMap;

use brush_core::namedoptions::{ShellOptionKind as Kind, options};
use brush_core::port::{Result, fail};
use posix::fs::UMASK;

use super::options::{Options, sole_number};
use super::{Call, listing, print, succeed_if};
use crate::Shell;

/// brush records these, and does not act on them.
const UNSUPPORTED: [&str; 5] = ["k", "keyword", "t", "onecmd", "posix"];

pub fn set_option(shell: &mut Shell, kind: Kind, name: &str, is_on: bool) -> Result<()> {
    let dash = if name.len() == 1 { "-" } else { "" };
    if is_on && UNSUPPORTED.contains(&name) {
        return Err(fail(2, format!("{dash}{name}: not available in this sandbox")));
    }
    options(kind)
        .get(name)
        .ok_or_else(|| fail(2, format!("{dash}{name}: invalid option")))?
        .set(shell.options_mut(), is_on);
    Ok(())
}

pub fn set(call: &mut Call<'_>) -> Result {
    let shell = &mut *call.shell;
    if call.words.is_empty() {
        return print(&listing::everything(shell)?);
    }
    let (mut words, mut replaces) = (call.words.drain(..).peekable(), false);
    while let Some(word) = words.next_if(|word| word.starts_with(['-', '+'])) {
        replaces = word == "--";
        if word == "-" {
            shell.options_mut().print_commands_and_arguments = false;
            shell.options_mut().print_shell_input_lines = false;
        }
        if replaces || word == "-" {
            break;
        }
        let is_on = word.starts_with('-');
        for letter in word.chars().skip(1) {
            if letter != 'o' {
                set_option(shell, Kind::Set, &letter.to_string(), is_on)?;
            } else if let Some(name) = words.next_if(|name| !name.starts_with(['-', '+'])) {
                set_option(shell, Kind::SetO, &name, is_on)?;
            } else {
                print(&list_options(shell, is_on))?;
            }
        }
    }
    if replaces || words.peek().is_some() {
        *shell.current_shell_args_mut() = words.collect();
    }
    succeed_if(true)
}

fn list_options(shell: &Shell, is_table: bool) -> String {
    let all = options(Kind::SetO);
    let settings = all.iter().map(|option| (option.name, option.definition.get(shell.options())));
    let line = |(name, is_on)| match is_table {
        true => format!("{name:15}\t{}\n", if is_on { "on" } else { "off" }),
        false => format!("set {}o {name}\n", if is_on { '-' } else { '+' }),
    };
    BTreeMap::from_iter(settings).into_iter().map(line).collect()
}

pub fn shift(call: &mut Call<'_>) -> Result {
    let count = sole_number(&call.words).map_err(|error| fail(1, error.to_string()))?.unwrap_or(1);
    let count = usize::try_from(count)
        .map_err(|_| fail(1, format!("{count}: shift count out of range")))?;
    let arguments = call.shell.current_shell_args_mut();
    let has_enough = count <= arguments.len();
    if has_enough {
        arguments.drain(..count);
    }
    succeed_if(has_enough)
}

pub fn umask(call: &mut Call<'_>) -> Result {
    let options = Options::take(&mut call.words, "pS")?;
    match call.words.first() {
        None if options.has('S') => print("u=rwx,g=rx,o=rx\n"),
        None => print(&format!("{}{UMASK:04o}\n", if options.has('p') { "umask " } else { "" })),
        Some(mask) if u32::from_str_radix(mask, 8) == Ok(UMASK) => succeed_if(true),
        Some(mask) => {
            Err(fail(1, format!("{mask}: the mask is always {UMASK:04o} here; use chmod")))
        }
    }
}
