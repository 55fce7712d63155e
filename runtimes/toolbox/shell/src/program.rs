//! The shell when it is started as `bash` or `sh`.

use std::io::Read;

use brush_core::callstack::ScriptCallType;
use brush_core::namedoptions::ShellOptionKind;
use brush_core::parser::ast::IoFileRedirectKind;
use brush_core::port::{self, Result, Script, fail};
use brush_core::{ExecutionParameters, ExecutionResult, ShellVariable};
use posix::host;
use shell_support::{bytes, children, descriptors, reason};

use crate::builtins::{self, Input, set_option};
use crate::{Shell, environment};

const USAGE: &str = "\
Usage: bash [option...] [script [argument...]]
       bash [option...] -c command [name [argument...]]
The options are those of `set`, -O for those of `shopt`, and -s, -l and --version.
";

/// Makes the image's shell into this process's, and gives its status.
pub fn run(shell: &mut Shell) -> u8 {
    let result = begin(shell).and_then(|arguments| run_arguments(shell, &arguments));
    shell.finish(result)
}

fn begin(shell: &mut Shell) -> Result<Vec<String>> {
    let process = host::this_process()?;
    descriptors::begin_program(&process.descriptors)?;
    children::set_shell_pid(process.pid);
    *shell = environment::new_shell()?;
    shell.apply_traps();
    shell.set_working_dir(bytes::from_os(&process.folder))?;
    shell.env_mut().unset("OLDPWD")?;
    environment::set_parent(shell, process.parent)?;
    environment::inherit(shell, &process.environment)?;
    Ok(process.arguments.iter().map(bytes::from_os).collect())
}

fn run_arguments(shell: &mut Shell, arguments: &[String]) -> Result {
    let mut words = arguments.iter().cloned().peekable();
    let name = words.next().unwrap_or("bash".into());
    shell.set_arguments(name.clone(), Vec::new());
    while let Some(word) = words.next_if(|word| word.starts_with(['-', '+'])) {
        let is_on = word.starts_with('-');
        match &*word {
            "-" | "--" => break,
            "--help" => return builtins::print(USAGE),
            "--version" => {
                let version = shell.env_str("BASH_VERSION").unwrap_or_default();
                return builtins::print(&format!(
                    "bash, version {version} (brush, for wasm32-wasi)\n"
                ));
            }
            // There are no files of settings to read or to leave out.
            "--login" | "--noprofile" | "--norc" | "--noediting" => {}
            "--posix" | "--verbose" => set_option(shell, ShellOptionKind::SetO, &word[2..], true)?,
            _ if word.starts_with("--") => return Err(fail(2, format!("{word}: invalid option"))),
            _ => {
                for letter in word.chars().skip(1) {
                    let mut named = |kind| (kind, words.next().unwrap_or_default());
                    match letter {
                        'c' => shell.options_mut().command_string_mode = true,
                        's' => shell.options_mut().read_commands_from_stdin = true,
                        'l' => shell.options_mut().login_shell = true,
                        _ => {
                            let (kind, name) = match letter {
                                'o' => named(ShellOptionKind::SetO),
                                'O' => named(ShellOptionKind::Shopt),
                                _ => (ShellOptionKind::Set, letter.into()),
                            };
                            set_option(shell, kind, &name, is_on)?;
                        }
                    }
                }
            }
        }
    }
    if name.rsplit('/').next() == Some("sh") {
        // In these two, the `sh` of Debian and that of macOS agree, and differ from bash.
        shell.options_mut().echo_builtin_expands_escape_sequences = true;
        shell.options_mut().command_subst_inherits_errexit = true;
    } else {
        let result = run_startup_file(shell)?;
        if !result.is_normal_flow() {
            return Ok(result);
        }
    }
    if shell.options().command_string_mode {
        let code = words.next().ok_or_else(|| fail(2, "-c: option requires an argument"))?;
        shell.set_arguments(words.next().unwrap_or(name), words.collect());
        shell.set_env_global("BASH_EXECUTION_STRING", ShellVariable::new(code.clone()))?;
        shell.run_text(&code, 1, &ExecutionParameters::default())
    } else if let Some(path) = words.next_if(|_| !shell.options().read_commands_from_stdin) {
        run_file(shell, &path, words.collect())
    } else {
        shell.options_mut().read_commands_from_stdin = true;
        shell.set_arguments(name, words.collect());
        run_input(shell)
    }
}

/// Runs the file that `BASH_ENV` names, if there is such a file.
fn run_startup_file(shell: &mut Shell) -> Result {
    let params = ExecutionParameters::default();
    let Some(word) = shell.env_str("BASH_ENV").filter(|word| !word.is_empty()).map(String::from)
    else {
        return Ok(ExecutionResult::success());
    };
    let path = shell_support::block_on(shell.basic_expand_string(&params, word))?;
    if !shell.absolute_path(&path).exists() {
        return Ok(ExecutionResult::success());
    }
    let path = if path.contains('/') { path } else { format!("./{path}") };
    shell.run_words(vec!["source".into(), "--".into(), path], &params)
}

/// Reads a script, which may be in `PATH`. Also gives where it was.
pub fn read_script(shell: &Shell, path: &str) -> Result<(String, String)> {
    let is_here = path.contains('/') || shell.absolute_path(path).exists();
    let path = if is_here { None } else { shell.files_in_path(path).next() }.unwrap_or(path.into());
    if shell.absolute_path(&path).is_dir() {
        return Err(fail(126, format!("{path}: Is a directory")));
    }
    let mut file = (shell.open(&path, &IoFileRedirectKind::Read))
        .map_err(|error| fail(127, port::describe(&error)))?;
    let mut text = Vec::new();
    file.read_to_end(&mut text)
        .map_err(|error| fail(126, format!("{path}: {}", reason(&error))))?;
    if text.iter().take(80).take_while(|byte| **byte != b'\n').any(|byte| *byte == 0) {
        return Err(fail(126, format!("{path}: cannot execute binary file")));
    }
    warn_of_line_ends(shell, &path, &text);
    Ok((bytes::decode(&text), path))
}

/// bash takes a carriage return for part of a word, and its errors then hide the cause.
pub fn warn_of_line_ends(shell: &Shell, name: &str, text: &[u8]) {
    if text.iter().find(|byte| matches!(byte, b'\r' | b'\n')) == Some(&b'\r') {
        shell.complain(format_args!(
            "warning: the lines of {name} end in carriage returns, which bash takes for text: \
             end them with \\n alone"
        ));
    }
}

pub fn run_file(shell: &mut Shell, path: &str, arguments: Vec<String>) -> Result {
    let (text, _) = read_script(shell, path)?;
    shell.call_stack_mut().push_script(ScriptCallType::Run, &path.into(), arguments);
    shell.run_text(&text, 1, &ExecutionParameters::default())
}

/// Runs the script on standard input. Its commands share that input, so no more is read than the
/// next command needs.
fn run_input(shell: &mut Shell) -> Result {
    let (mut text, mut line, mut awaited) = (String::new(), 1, None::<String>);
    let mut result = ExecutionResult::success();
    while result.is_normal_flow() {
        let next = bytes::decode(&Input::new(descriptors::require(0)?).record(b'\n')?);
        if next.is_empty() && text.is_empty() {
            break;
        }
        text += &next;
        if !next.is_empty() {
            if next.ends_with("\\\n") || awaited.as_ref().is_some_and(|tag| tag != next.trim()) {
                continue;
            }
            let mut script = Script::new(&text, line);
            awaited = None;
            match shell.parse_next(&mut script) {
                Ok(None) => {
                    line += std::mem::take(&mut text).lines().count();
                    continue;
                }
                Err(error) if error.is_incomplete => {
                    awaited = script.awaited_tag();
                    continue;
                }
                _ => {}
            }
        }
        result = shell.run_text(&text, line, &ExecutionParameters::default())?;
        line += std::mem::take(&mut text).lines().count();
    }
    Ok(result)
}
