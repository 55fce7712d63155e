//! Runs text, one command at a time.

use std::io::Write;

use brush_parser::ast::CompoundList;
use brush_parser::script::Aliases;
use shell_support::{block_on, descriptors, stop};

use super::{Result, Script, SyntaxError, exit, fail, status_of};
use crate::interp::Execute;
use crate::{ExecutionParameters, ExecutionResult, Shell, ShellExtensions};

impl<SE: ShellExtensions> Shell<SE> {
    pub fn parse_next(
        &self,
        script: &mut Script,
    ) -> std::result::Result<Option<CompoundList>, SyntaxError> {
        let none = Aliases::new();
        let aliases = if self.options.expand_aliases { &self.aliases } else { &none };
        script.next(aliases, self.options.extended_globbing)
    }

    /// An error has been printed. It is a syntax error, or is fatal.
    pub fn run_text(
        &mut self,
        text: &str,
        first_line: usize,
        params: &ExecutionParameters,
    ) -> Result {
        let position = self.call_stack.current_frame().and_then(|frame| frame.current.clone());
        let mut script = Script::new(text, first_line);
        if let Some(tag) = script.awaited_tag() {
            let last_line = first_line + text.lines().count() - 1;
            self.complain_at(
                last_line,
                format_args!("warning: here-document delimited by end-of-file (wanted `{tag}')"),
            );
            script = Script::new(
                &format!("{}\n{tag}", text.strip_suffix('\n').unwrap_or(text)),
                first_line,
            );
        }
        self.port.uses_command_text |= text.contains("BASH_COMMAND");
        let result =
            self.run_commands(&mut script, text.split_terminator('\n').zip(first_line..), params);
        self.call_stack.set_current_pos(position);
        result
    }

    /// `lines` are the script's, each with its number, for `set -v` to print.
    fn run_commands<'a>(
        &mut self,
        script: &mut Script,
        lines: impl Iterator<Item = (&'a str, usize)>,
        params: &ExecutionParameters,
    ) -> Result {
        let (mut result, mut lines) = (ExecutionResult::success(), lines.peekable());
        while result.is_normal_flow() {
            let parsed = self.parse_next(script);
            let unread = script.next_line().filter(|_| matches!(parsed, Ok(Some(_))));
            while let Some((line, _)) = lines.next_if(|(_, n)| unread.is_none_or(|next| *n < next))
            {
                if self.options.print_shell_input_lines
                    && let Some(mut stderr) = descriptors::get(2)
                {
                    let _ = stderr.write_all(format!("{line}\n").as_bytes());
                }
            }
            match parsed {
                Ok(Some(list)) => result = self.run_line(&list, params)?,
                Ok(None) => break,
                Err(error) => {
                    self.complain_at(error.line, error.message);
                    return Err(fail(2, ""));
                }
            }
        }
        Ok(result)
    }

    /// As in bash, an error in an expansion gives up the rest of the line, and no more.
    pub fn run_line(&mut self, list: &CompoundList, params: &ExecutionParameters) -> Result {
        let result = match block_on(list.execute(self, params)) {
            Ok(result) => result,
            Err(error) => {
                let status = self.recover(error)?.exit_code.into();
                let ends = self.is_subshell()
                    || (self.options.exit_on_nonzero_command_exit && !params.suppress_errexit);
                if ends { exit(status) } else { ExecutionResult::new(status) }
            }
        };
        self.set_last_exit_status(result.exit_code.into());
        Ok(result)
    }

    /// The status with which `result` ends a script.
    pub fn final_status(&self, result: Result) -> u8 {
        let status = match result.map_err(|error| self.report(error)) {
            Ok(result) => result.exit_code.into(),
            // So `bash -c` ends at an unset variable.
            Err(error)
                if error.is_fatal()
                    && self.options.command_string_mode
                    && !self.options.exit_on_nonzero_command_exit
                    && !self.is_subshell() =>
            {
                127
            }
            Err(error) => status_of(&error),
        };
        stop::status().unwrap_or(status)
    }
}
