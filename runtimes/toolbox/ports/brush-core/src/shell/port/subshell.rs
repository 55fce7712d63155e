//! Runs commands in copies of the shell.

use std::io::Read;

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item};
use posix::host::Pid;
use shell_support::descriptors::{self, Descriptor, Scope};
use shell_support::jobs::{self, Job};
use shell_support::{bytes, children};

use super::pipeline::Stage;
use super::{Result, Script, check_stop, fail};
use crate::traps::TrapSignal;
use crate::variables::ShellValueLiteral;
use crate::{ExecutionParameters, ExecutionResult, Shell, ShellExtensions};

impl<SE: ShellExtensions> Shell<SE> {
    /// Starts `work` in a subshell, with the descriptors as they are now.
    pub fn fork(&mut self, work: &mut dyn FnMut(&mut Self) -> Result) -> Result<Pid> {
        check_stop()?;
        let started = children::fork(&mut || {
            self.enter_subshell();
            let result = work(self);
            self.finish(result)
        });
        started.map_err(|error| fail(126, format!("fork: {}", shell_support::reason(&error))))
    }

    fn enter_subshell(&mut self) {
        self.depth += 1;
        self.port.is_cell = false;
        self.port.running_traps.retain(|(signal, _)| *signal != TrapSignal::Exit);
        let traps = self.traps.clone();
        for (signal, handler) in traps.iter_handlers() {
            let is_caught = matches!(signal, TrapSignal::Signal(_)) && !handler.command.is_empty();
            if is_caught || signal == TrapSignal::Exit {
                self.traps.remove_handlers(signal);
            }
        }
        self.port.parents_traps.get_or_insert(traps);
        self.hide_traps();
        self.apply_traps();
    }

    /// The command that is all of `text`, if there is just one.
    fn sole_command(&self, text: &str) -> Option<ast::Command> {
        let mut script = Script::new(text, self.line());
        let [ast::CompoundListItem(list, ast::SeparatorOperator::Sequence)] =
            <[_; 1]>::try_from(self.parse_next(&mut script).ok()??.0).ok()?
        else {
            return None;
        };
        let is_plain = list.additional.is_empty() && !list.first.bang && list.first.timed.is_none();
        let [command] = list.first.seq.try_into().ok()?;
        (is_plain && script.is_finished()).then_some(command)
    }

    /// The output of `$(text)`.
    pub(crate) fn substitute(
        &mut self,
        text: &str,
        params: &ExecutionParameters,
    ) -> Result<String> {
        let command = self.sole_command(text);
        let mut output = Vec::new();
        let status = if let Some(redirect) = command.as_ref().and_then(bare_input) {
            let _scope = Scope::begin();
            let read = self.redirect(redirect, params);
            match read.and_then(|()| Ok(descriptors::require(0)?.read_to_end(&mut output)?)) {
                Ok(_) => 0,
                Err(error) => self.recover(error)?.exit_code.into(),
            }
        } else {
            let (mut reader, writer) = descriptors::pipe(&[])?;
            let stage = self.with_descriptor(1, writer, &mut |shell| {
                let line = shell.line();
                if let Some(stage) = command.as_ref().and_then(|c| shell.start_directly(c, params))
                {
                    return Ok(stage);
                }
                let started = shell.fork(&mut |shell| {
                    shell.port.trace_depth += 1;
                    shell.options.print_shell_input_lines = false;
                    shell.options.exit_on_nonzero_command_exit &=
                        shell.options.command_subst_inherits_errexit;
                    shell.run_text(text, line, params)
                });
                started.map(Stage::Running)
            })?;
            let read = reader.read_to_end(&mut output);
            drop(reader);
            let status = stage.wait();
            check_stop()?;
            read?;
            status
        };
        check_stop()?;
        self.set_last_exit_status(status);
        Ok(bytes::decode(&output))
    }

    fn with_descriptor<T>(
        &mut self,
        number: i32,
        descriptor: Descriptor,
        work: &mut dyn FnMut(&mut Self) -> T,
    ) -> T {
        let _scope = Scope::begin();
        descriptors::redirect(number, Some(descriptor));
        work(self)
    }

    /// Starts `<(text)` or `>(text)`, and gives the path of its pipe, which is open until the
    /// current command ends.
    pub(crate) fn substitute_process(
        &mut self,
        text: &str,
        is_consumer: bool,
        params: &ExecutionParameters,
    ) -> Result<String> {
        let (reader, writer) = descriptors::pipe(&[])?;
        let (ours, number, theirs) =
            if is_consumer { (writer, 0, reader) } else { (reader, 1, writer) };
        let line = self.line();
        let pid = self.with_descriptor(number, theirs, &mut |shell| {
            shell.fork(&mut |shell| {
                shell.options.print_shell_input_lines = false;
                shell.run_text(text, line, params)
            })
        })?;
        jobs::add(Job { is_consumer, ..Job::new(&[pid], text.into()) }, false);
        Ok(format!("/dev/fd/{}", descriptors::add_substitution(ours)?))
    }

    pub(super) fn start_coprocess(
        &mut self,
        command: &ast::CoprocessCommand,
        params: &ExecutionParameters,
    ) -> Result {
        let ((input, to_child), (from_child, output)) =
            (descriptors::pipe(&[])?, descriptors::pipe(&[])?);
        let pid = self.with_descriptor(0, input, &mut |shell| {
            shell.with_descriptor(1, output.clone(), &mut |shell| {
                shell.start_job(&command.body, params)
            })
        })?;
        jobs::add(Job::new(&[pid], command.to_string()), true);
        let mut numbers = Vec::new();
        for end in [from_child, to_child] {
            let number = descriptors::unused((10..64).rev())?;
            descriptors::set(number, Some(end.private()));
            numbers.push(number.to_string());
        }
        let name = command.name.as_ref().map_or("COPROC", |name| &name.value);
        let numbers = numbers.iter().map(String::as_str).collect::<Vec<_>>();
        self.assign(name, None, ShellValueLiteral::from(numbers), false)?;
        self.assign_text(&format!("{name}_PID"), pid.to_string())?;
        Ok(ExecutionResult::success())
    }
}

/// The redirection in `$(< file)`.
fn bare_input(command: &ast::Command) -> Option<&ast::IoRedirect> {
    use ast::{IoFileRedirectKind::Read, IoRedirect::File};
    let ast::Command::Simple(ast::SimpleCommand { prefix, word_or_name: None, .. }) = command
    else {
        return None;
    };
    match &prefix.as_ref()?.0[..] {
        [Item::IoRedirect(redirect @ File(None | Some(0), Read, _))] => Some(redirect),
        _ => None,
    }
}
