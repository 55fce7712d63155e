//! The variables that a new shell has.

use std::ffi::OsString;

use brush_core::namedoptions::ShellOptionKind;
use brush_core::port::Result;
use brush_core::{CreateOptions, ShellValue, ShellVariable};
use posix::host::{self, Pid};
use shell_support::bytes;

use crate::{Shell, builtins};

/// A shell sets these itself, whatever it is given.
const NOT_INHERITED: [&str; 6] = ["BASH", "BASH_VERSION", "IFS", "OPTIND", "PWD", "_"];
const DEFAULT_PATH: &str = "/packages/bin:/usr/local/bin:/usr/bin:/bin";

/// A shell that has inherited nothing.
pub fn new_shell() -> Result<Shell> {
    let mut shell = Shell::create(CreateOptions {
        builtins: builtins::all(),
        shell_name: Some("bash".into()),
        working_dir: Some("/workspace".into()),
        ..CreateOptions::default()
    })?;
    for name in ["BRUSH_VERSION", "HISTFILE"] {
        shell.env_mut().unset(name)?;
    }
    for (name, value) in [("BASH", "/usr/bin/bash"), ("SHELL", "/bin/bash"), ("PATH", DEFAULT_PATH)]
    {
        shell.set_env_global(name, ShellVariable::new(value))?;
    }
    let pid = ShellValue::Dynamic {
        getter: |_| host::this_process().map_or(1, |process| process.pid).to_string().into(),
        setter: |_| (),
    };
    shell.set_env_global("BASHPID", ShellVariable::new(pid))?;
    set_parent(&mut shell, 0)?;
    Ok(shell)
}

pub fn set_parent(shell: &mut Shell, pid: Pid) -> Result<()> {
    let mut variable = ShellVariable::new(pid.to_string());
    variable.treat_as_integer().set_readonly();
    shell.set_env_global("PPID", variable)
}

/// Turns on the options that `SHELLOPTS` or `BASHOPTS` lists, and exports it in turn.
fn inherit_options(shell: &mut Shell, name: &str, list: &str) {
    let kind = if name == "SHELLOPTS" { ShellOptionKind::SetO } else { ShellOptionKind::Shopt };
    for option in list.split(':').filter(|option| !option.is_empty()) {
        if let Err(error) = builtins::set_option(shell, kind, option, true) {
            shell.complain(error);
        }
    }
    if let Some((_, variable)) = shell.env_mut().get_mut_directly(name) {
        variable.export();
    }
}

/// Takes up variables and exported functions, each given as `NAME=value`.
pub fn inherit(shell: &mut Shell, entries: &[OsString]) -> Result<()> {
    for entry in entries.iter().map(bytes::from_os) {
        let Some((name, value)) = entry.split_once('=') else { continue };
        let is_own = |old: &ShellVariable| {
            old.is_readonly() || matches!(old.value(), ShellValue::Dynamic { .. })
        };
        if let Some(name) = name.strip_prefix("BASH_FUNC_").and_then(|name| name.strip_suffix("%%"))
        {
            if let Err(error) = shell.define_func_from_str(name, value) {
                shell.complain(format_args!("error importing function definition: {error}"));
            } else if let Some(function) = shell.func_mut(name) {
                function.export();
            }
        } else if matches!(name, "SHELLOPTS" | "BASHOPTS") {
            inherit_options(shell, name, value);
        } else if !NOT_INHERITED.contains(&name) && !shell.env_var(name).is_some_and(is_own) {
            let mut variable = match name {
                "SHLVL" => {
                    ShellVariable::new(value.parse().unwrap_or(0_u32).saturating_add(1).to_string())
                }
                _ => ShellVariable::new(value),
            };
            variable.export();
            shell.set_env_global(name, variable)?;
        }
    }
    Ok(())
}
