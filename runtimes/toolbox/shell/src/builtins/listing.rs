//! Prints variables and functions, for `declare` and `set`.

use std::collections::BTreeMap;

use brush_core::env::EnvironmentLookup;
use brush_core::port::{Result, fail};
use brush_core::variables::FormatStyle;
use brush_core::{ShellValue, ShellVariable};

use super::declare::{ATTRIBUTES, Flags};
use super::{Call, print};
use crate::Shell;

pub fn functions(shell: &Shell, flags: &Flags) -> String {
    let mut text = String::new();
    for (name, function) in BTreeMap::from_iter(shell.funcs().iter()) {
        let is_exported = function.is_exported();
        if flags.has('x') && !is_exported {
            continue;
        } else if !flags.has('F') {
            text += &format!("{}\n", function.definition());
        }
        if flags.has('F') || is_exported {
            text += &format!("declare -f{} {name}\n", if is_exported { "x" } else { "" });
        }
    }
    text
}

fn declaration(shell: &Shell, name: &str, variable: &ShellVariable) -> Result<String> {
    let attributes = variable.attribute_flags(shell);
    let letters: String =
        ATTRIBUTES.chars().filter(|letter| attributes.contains(*letter)).collect();
    let value = variable.value().format(FormatStyle::DeclarePrint, shell)?;
    let sign = if value.is_empty() { "" } else { "=" };
    Ok(format!(
        "declare -{} {name}{sign}{value}\n",
        if letters.is_empty() { "-" } else { &letters }
    ))
}

pub fn lookup(call: &Call<'_>) -> EnvironmentLookup {
    if call.name == "local" {
        EnvironmentLookup::OnlyInCurrentLocal
    } else {
        EnvironmentLookup::Anywhere
    }
}

pub fn print_variable(shell: &Shell, name: &str, lookup: EnvironmentLookup) -> Result<()> {
    let variable = shell
        .env()
        .get_using_policy(name, lookup)
        .ok_or_else(|| fail(1, format!("{name}: not found")))?;
    print(&declaration(shell, name, variable)?).map(drop)
}

pub fn variables(call: &Call<'_>, flags: &Flags) -> Result<String> {
    if flags.on.is_empty() && call.name != "local" {
        return everything(call.shell);
    }
    let is_chosen = |(_, variable): &(&String, &ShellVariable)| {
        let attributes = variable.attribute_flags(call.shell);
        let mut wanted = flags.on.chars().filter(|letter| ATTRIBUTES.contains(*letter)).peekable();
        variable.is_enumerable()
            && (wanted.peek().is_none() || wanted.any(|letter| attributes.contains(letter)))
    };
    let chosen =
        BTreeMap::from_iter(call.shell.env().iter_using_policy(lookup(call)).filter(is_chosen));
    chosen.into_iter().map(|(name, variable)| declaration(call.shell, name, variable)).collect()
}

/// What `set` prints.
pub fn everything(shell: &Shell) -> Result<String> {
    let mut text = String::new();
    for (name, variable) in BTreeMap::from_iter(shell.env().iter()) {
        let value = variable.value();
        if variable.is_enumerable()
            && value.is_set()
            && !matches!(value, ShellValue::Dynamic { .. })
        {
            let value = value.format(FormatStyle::Basic, shell)?;
            text += &format!("{name}={}\n", if value == "''" { "" } else { &value });
        }
    }
    Ok(text + &functions(shell, &Flags::default()))
}
