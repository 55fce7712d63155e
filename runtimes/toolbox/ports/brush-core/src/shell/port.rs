//! The parts of running a script that differ here: subshells are processes, descriptors are in one
//! table, and every call blocks.

mod assignment;
mod command;
mod compound;
mod external;
mod pipeline;
mod redirect;
mod script;
mod subshell;
mod traps;

use std::io::Write;

pub use brush_parser::script::{Script, SyntaxError};
use shell_support::{descriptors, reason, stop};

use crate::arithmetic::EvalError;
use crate::callstack::{CallStack, FrameType};
use crate::options::RuntimeOptions;
use crate::traps::{TrapHandlerConfig, TrapSignal};
use crate::{
    CreateOptions, Error, ErrorKind, ExecutionControlFlow, ExecutionParameters, ExecutionResult,
    Shell, ShellExtensions,
};

pub type Result<T = ExecutionResult> = std::result::Result<T, Error>;

#[derive(Clone, Default)]
pub struct State {
    /// Whether this is the cell's own shell, which must outlive `exit` and `exec`.
    pub is_cell: bool,
    pub loops: usize,
    /// Whether the commands that there are have been listed.
    pub has_listed_commands: bool,
    /// What `trap` prints in a subshell that has set no trap.
    pub parents_traps: Option<TrapHandlerConfig>,
    /// The traps that are running, each with `$?` from before it.
    pub running_traps: Vec<(TrapSignal, u8)>,
    /// The options that `local -` will put back.
    pub saved_options: Option<RuntimeOptions>,
    /// How many traps the callers of the current function have, and it has not.
    pub hidden_traps: usize,
    /// Whether any script has named `BASH_COMMAND`.
    pub uses_command_text: bool,
    /// What `$?` is in a `RETURN` trap that `return` has set off.
    pub status_before_return: u8,
    /// How often `set -x` repeats its `+`.
    pub trace_depth: usize,
}

/// An error that ends the command with `status`.
pub fn fail(status: u8, message: impl Into<String>) -> Error {
    ErrorKind::Message(message.into(), status).into()
}

pub fn exit(status: u8) -> ExecutionResult {
    ExecutionResult { next_control_flow: ExecutionControlFlow::ExitShell, exit_code: status.into() }
}

/// Fails if nothing more may run.
pub fn check_stop() -> Result<()> {
    stop::status().map_or(Ok(()), |status| Err(fail(status, "").into_fatal()))
}

pub fn status_of(error: &Error) -> u8 {
    crate::ExecutionExitCode::from(error).into()
}

/// An error as bash words it.
pub fn describe(error: &Error) -> String {
    match error.kind() {
        ErrorKind::IoError(error) => reason(error),
        ErrorKind::BuiltinError(inner, name) => match inner.as_io_error() {
            Some(error) => format!("{name}: {}", reason(error)),
            None => format!("{name}: {inner}"),
        },
        ErrorKind::ExpandingUnsetVariable(name) => {
            let name =
                name.strip_prefix("${").and_then(|name| name.strip_suffix('}')).unwrap_or(name);
            format!("{name}: unbound variable")
        }
        ErrorKind::EvalError(EvalError::ExpandingUnsetVariable(name)) => {
            format!("{name}: unbound variable")
        }
        ErrorKind::EvalError(error) => error.to_string(),
        ErrorKind::BadSubstitution(text) => format!("{text}: bad substitution"),
        ErrorKind::CheckedExpansionError(message) => message.clone(),
        _ => error.to_string(),
    }
}

impl<SE: ShellExtensions> Shell<SE> {
    pub fn create(options: CreateOptions<SE>) -> Result<Self> {
        let mut shell = Self::new(options)?;
        shell.options.extended_globbing = false;
        shell.call_stack.push_command_string();
        Ok(shell)
    }

    pub fn set_arguments(&mut self, name: String, arguments: Vec<String>) {
        (self.name, self.args) = (Some(name), arguments);
    }

    pub fn call_stack_mut(&mut self) -> &mut CallStack {
        &mut self.call_stack
    }

    pub fn set_seconds(&mut self, seconds: u32) {
        self.last_stopwatch_time = std::time::SystemTime::now();
        self.last_stopwatch_offset = seconds;
    }

    /// Whether lengths, offsets and patterns count bytes.
    pub fn is_c_locale(&self) -> bool {
        let mut settings =
            ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().filter_map(|n| self.env_str(n));
        settings
            .find(|setting| !setting.is_empty())
            .is_some_and(|name| name == "C" || name == "POSIX")
    }

    pub fn line(&self) -> usize {
        self.call_stack.current_frame().and_then(|frame| frame.current_line()).unwrap_or(1)
    }

    /// Writes a message to standard error, after the script's name and line.
    pub fn complain(&self, message: impl std::fmt::Display) {
        self.complain_at(self.line(), message);
    }

    pub fn complain_at(&self, line: usize, message: impl std::fmt::Display) {
        let script = self.call_stack.iter().find_map(|frame| match &frame.frame_type {
            FrameType::Script(script) => Some(script.name()),
            _ => None,
        });
        let name = script.or_else(|| self.current_shell_name()).unwrap_or_default();
        if let Some(mut stderr) = descriptors::get(2).filter(|_| stop::status().is_none()) {
            let _ = stderr.write_all(format!("{name}: line {line}: {message}\n").as_bytes());
        }
    }

    /// Prints an error where it happens, and gives one without a message to pass upwards.
    pub fn report(&self, error: Error) -> Error {
        let message = describe(&error);
        if message.is_empty() {
            return error;
        }
        self.complain(message);
        let silent = fail(status_of(&error), "");
        if is_fatal(&error) { silent.into_fatal() } else { silent }
    }

    /// The result of a command that has failed by `error`, unless that must end the shell.
    pub fn recover(&self, error: Error) -> Result {
        let error = self.report(error);
        if error.is_fatal() { Err(error) } else { Ok(ExecutionResult::new(status_of(&error))) }
    }

    pub fn trace(&mut self, text: &str) {
        shell_support::block_on(self.trace_command(&ExecutionParameters::default(), text));
    }
}

fn is_fatal(error: &Error) -> bool {
    use EvalError::{ExpandingUnsetVariable, Other};
    error.is_fatal()
        || matches!(error.kind(), ErrorKind::EvalError(ExpandingUnsetVariable(_) | Other(_, true)))
}
