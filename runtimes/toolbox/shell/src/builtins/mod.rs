//! The builtins that brush has only for Unix, or in which it differs too much from bash.

mod declare;
mod float;
mod flow;
mod jobs;
mod listing;
mod options;
mod printf;
mod read;
mod set;
mod trap;
mod unset;

use std::collections::HashMap;
use std::io::Write;

use brush_builtins::BuiltinSet;
use brush_core::builtins::{BoxFuture, Registration};
use brush_core::extensions::DefaultShellExtensions;
use brush_core::port::{self, Result, fail};
use brush_core::{CommandArg, ExecutionContext, ExecutionParameters, ExecutionResult};
use shell_support::{descriptors, reason};

use crate::Shell;

pub use read::Input;
pub use set::set_option;

/// One use of a builtin.
struct Call<'a> {
    shell: &'a mut Shell,
    params: ExecutionParameters,
    name: String,
    /// Its arguments. Those of `declare` and its kin are in `declarations` instead.
    words: Vec<String>,
    declarations: Vec<CommandArg>,
}

impl Call<'_> {
    /// Reports a failure after which the builtin goes on.
    fn complain(&self, message: impl std::fmt::Display) {
        self.shell.complain(format_args!("{}: {message}", self.name));
    }
}

type Builtin = fn(&mut Call<'_>) -> Result;

/// Each has the names that it goes by.
const BUILTINS: [(&[&str], Builtin); 20] = [
    (&["read"], read::read),
    (&["printf"], printf::printf),
    (&DECLARATIONS, declare::declare),
    (&["return", "exit"], flow::leave),
    (&["shift"], set::shift),
    (&["break", "continue"], flow::leave_loop),
    (&["unset"], unset::unset),
    (&["set"], set::set),
    (&["eval"], flow::eval),
    (&[".", "source"], flow::source),
    (&["exec"], flow::exec),
    (&["mapfile", "readarray"], read::mapfile),
    (&["trap"], trap::trap),
    (&["kill"], jobs::kill),
    (&["wait"], jobs::wait),
    (&["jobs"], jobs::list),
    (&["disown"], jobs::disown),
    (&["umask"], set::umask),
    (&["bg", "fg", "suspend"], |_| Err(fail(1, "no job control"))),
    (
        &["bind", "complete", "compopt", "fc", "help", "history", "logout", "times", "ulimit"],
        |_| Err(fail(2, "not available in this sandbox")),
    ),
];
const DECLARATIONS: [&str; 5] = ["local", "declare", "export", "readonly", "typeset"];

pub fn all() -> HashMap<String, Registration<DefaultShellExtensions>> {
    let mut all = brush_builtins::default_builtins(BuiltinSet::BashMode);
    for name in BUILTINS.iter().flat_map(|(names, _)| *names) {
        let registration = Registration {
            execute_func: execute,
            content_func: |_, _, _| Ok(String::new()),
            disabled: false,
            special_builtin: false,
            declaration_builtin: DECLARATIONS.contains(name),
        };
        all.insert((*name).into(), registration);
    }
    all
}

fn execute(context: ExecutionContext<'_>, mut arguments: Vec<CommandArg>) -> BoxFuture<'_, Result> {
    let ExecutionContext { shell, command_name: name, params } = context;
    let declarations = arguments.split_off(1);
    let mut call = Call { shell, params, name, words: Vec::new(), declarations };
    if !DECLARATIONS.contains(&&*call.name) {
        call.words = call.declarations.drain(..).map(|word| word.to_string()).collect();
    }
    let builtin = BUILTINS.iter().find(|(names, _)| names.contains(&&*call.name));
    let result = builtin.map_or_else(|| Err(fail(127, "not a builtin")), |(_, run)| run(&mut call));
    let named = result.map_err(|error| match port::describe(&error) {
        message if message.is_empty() || error.is_fatal() => error,
        message => fail(port::status_of(&error), format!("{}: {message}", call.name)),
    });
    Box::pin(std::future::ready(named))
}

/// Writes to standard output, and succeeds.
pub fn print(text: &str) -> Result {
    let written = descriptors::require(1).and_then(|mut output| output.write_all(text.as_bytes()));
    written.map_err(|error| fail(1, format!("write error: {}", reason(&error))))?;
    Ok(ExecutionResult::success())
}

fn succeed_if(is_success: bool) -> Result {
    Ok(ExecutionResult::new((!is_success).into()))
}

/// In single quotes, as `trap -p` prints a command.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
