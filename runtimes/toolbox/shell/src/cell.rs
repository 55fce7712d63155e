//! The shell that lasts from cell to cell.

use std::ffi::OsString;
use std::io::Read;

use brush_core::ExecutionParameters;
use brush_core::port::{Result, Script};
use shell_support::descriptors::{self, Scope};
use shell_support::{bytes, jobs, signals};

use crate::given::Given;
use crate::inspect::{self, Variable};
use crate::{Completion, Request, Shell, Task, environment, program};

/// Parsing this puts the tables that the parser builds on first use into the image.
const WARMING: &str = "for a in \"$b\" ${c:-d}; do e=$((1 + 2)) f | g > h; done";

const STREAMS: [(i32, &str, char); 3] = [(0, "input", '<'), (1, "output", '>'), (2, "error", '>')];

pub struct Session {
    pub shell: Shell,
    pub given: Given,
    /// What the shell had before any cell, which is not the user's.
    initial: Vec<Variable>,
}

impl Session {
    pub fn new() -> Result<Self> {
        let mut shell = environment::new_shell()?;
        let entry = |(name, value)| OsString::from_iter([name, "=".into(), value]);
        environment::inherit(&mut shell, &Vec::from_iter(std::env::vars_os().map(entry)))?;
        let _ = shell.parse_next(&mut Script::new(WARMING, 1));
        Ok(Self { initial: inspect::describe(&shell), shell, given: Given::default() })
    }

    pub fn inspect(&self) -> Vec<Variable> {
        let mut variables = inspect::describe(&self.shell);
        variables.retain(|variable| !self.initial.contains(variable));
        variables.retain(|variable| !self.given.is_untouched(&self.shell, &variable.name));
        variables
    }

    pub fn run(&mut self, request: &Request) -> Completion {
        let shell = &mut self.shell;
        let is_file = matches!(request.task, Task::File);
        if !shell.port.is_cell && !is_file {
            // As at a prompt, aliases work without being asked for.
            shell.options_mut().expand_aliases = true;
            shell.options_mut().command_string_mode = true;
        }
        shell.port.is_cell = true;
        shell.port.has_listed_commands = false;
        shell.apply_traps();
        let result = match &*request.language {
            "awk" | "jq" => run_filter(shell, request),
            _ if is_file => program::run_file(shell, &request.path, request.args.clone()),
            _ => {
                program::warn_of_line_ends(shell, "this cell", request.code.as_bytes());
                let code = bytes::decode(request.code.as_bytes());
                shell.run_text(&code, 1, &ExecutionParameters::default())
            }
        };
        let exit_code = shell.finish(result);
        shell.set_last_exit_status(exit_code);
        // Nothing could turn this off again.
        shell.options_mut().do_not_execute_commands = false;
        let redirected = STREAMS.map(|(number, ..)| is_redirected(number));
        descriptors::end_cell();
        jobs::end_cell();
        signals::forget_pending();
        Completion {
            exit_code,
            notices: if is_file { Vec::new() } else { notices(redirected) },
            ..Completion::default()
        }
    }
}

fn is_redirected(number: i32) -> bool {
    descriptors::get(number).is_some_and(|open| open.raw() != number)
}

/// Says what becomes of the streams that were `redirected` when the cell ended.
fn notices(redirected: [bool; 3]) -> Vec<String> {
    let notice = |((number, name, sign), _)| match is_redirected(number) {
        true => format!(
            "Standard {name} stays redirected by `exec` in later cells. \
             `exec {number}{sign}&-` gives it back from the next cell on."
        ),
        false => format!(
            "The redirection of standard {name} by `exec` ended with this cell: \
             only one to a file lasts."
        ),
    };
    STREAMS.into_iter().zip(redirected).filter(|(_, was)| *was).map(notice).collect()
}

/// Runs a cell or a file of awk or jq.
fn run_filter(shell: &mut Shell, request: &Request) -> Result {
    let _scope = Scope::begin();
    let mut words = vec![request.language.clone()];
    if request.language == "jq" && request.args.is_empty() {
        let mut input = Vec::new();
        descriptors::require(0)?.read_to_end(&mut input)?;
        words.extend(input.is_empty().then(|| "-n".into()));
        descriptors::redirect(0, Some(descriptors::pipe(&input)?.0));
    }
    match request.task {
        Task::File => words.extend(["-f".into(), request.path.clone()]),
        // The blank keeps a program such as `-1` from being taken for an option.
        _ => words.push(format!(" {}", request.code)),
    }
    words.extend(request.args.iter().cloned());
    shell.run_words(words, &ExecutionParameters::default())
}
