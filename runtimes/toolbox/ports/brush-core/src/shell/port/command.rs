//! Runs a simple command in bash's order: its words, its assignments, and then its redirections.

use brush_parser::ast::{self, Command, CommandPrefixOrSuffixItem as Item};
use itertools::Itertools;
use shell_support::descriptors::Scope;
use shell_support::{block_on, children};

use super::pipeline::Stage;
use super::{Result, check_stop, status_of};
use crate::commands::{CommandArg, ExecutionContext};
use crate::env::EnvironmentScope;
use crate::{ExecutionParameters, ExecutionResult, Shell, ShellExtensions, expansion, interp};

fn items(command: &ast::SimpleCommand) -> impl Iterator<Item = &Item> {
    let after = command.suffix.iter().flat_map(|suffix| &suffix.0);
    command.prefix.iter().flat_map(|prefix| &prefix.0).chain(after)
}

fn assignments(command: &ast::SimpleCommand) -> impl Iterator<Item = &ast::Assignment> {
    command.prefix.iter().flat_map(|prefix| &prefix.0).filter_map(|item| match item {
        Item::AssignmentWord(assignment, _) => Some(assignment),
        _ => None,
    })
}

impl<SE: ShellExtensions> Shell<SE> {
    /// With `is_all`, the command is all that this subshell does, so a program takes its place.
    pub(super) fn run_simple(
        &mut self,
        command: &ast::SimpleCommand,
        params: &ExecutionParameters,
        is_all: bool,
    ) -> Result {
        let changes = self.last_exit_status_change_count;
        let words = self.expand_words(command, params)?;
        let Some(last) = words.last().map(ToString::to_string) else {
            for assignment in assignments(command) {
                let assignment = self.expand_assignment(assignment, params)?;
                self.apply(assignment)?;
            }
            if let Err(error) = self.redirect_items(command, params) {
                return self.recover(error);
            }
            self.update_last_arg_variable(None);
            let has_substituted = changes != self.last_exit_status_change_count;
            return Ok(ExecutionResult::new(if has_substituted {
                self.last_exit_status
            } else {
                0
            }));
        };
        let result = self.prepared(command, &words, params, &mut |shell| {
            if is_all && shell.is_program(&words[0].to_string()) {
                let started = shell.start_program(&texts(&words), None, false);
                return started.map_or_else(
                    |e| shell.recover(e),
                    |pid| Ok(ExecutionResult::new(children::hand_over(pid))),
                );
            }
            shell.run_arguments(words.clone(), true, params)
        });
        self.update_last_arg_variable(Some(last));
        Ok(result?.unwrap_or_else(ExecutionResult::new))
    }

    /// Calls `run` with the command's variables and redirections in place. The inner error is the
    /// status of a redirection that has failed.
    fn prepared<T>(
        &mut self,
        command: &ast::SimpleCommand,
        words: &[CommandArg],
        params: &ExecutionParameters,
        run: &mut dyn FnMut(&mut Self) -> Result<T>,
    ) -> Result<std::result::Result<T, u8>> {
        self.env.push_scope(EnvironmentScope::Command);
        let assigned = assignments(command).try_for_each(|assignment| {
            let assignment = self.expand_assignment(assignment, params)?;
            self.apply_for_command(assignment)
        });
        // The words of redirections do not see the command's own variables.
        let variables = self.env.scopes.pop();
        assigned?;
        if self.options.print_commands_and_arguments {
            self.trace(&words.iter().map(CommandArg::quote_for_tracing).join(" "));
        }
        if let Err(error) = self.redirect_items(command, params) {
            return Ok(Err(self.recover(error)?.exit_code.into()));
        }
        check_stop()?;
        self.env.scopes.extend(variables);
        let result = run(self);
        self.env.pop_scope(EnvironmentScope::Command)?;
        result.map(Ok)
    }

    fn redirect_items(
        &mut self,
        command: &ast::SimpleCommand,
        params: &ExecutionParameters,
    ) -> Result<()> {
        items(command).try_for_each(|item| match item {
            Item::IoRedirect(redirect) => self.redirect(redirect, params),
            _ => Ok(()),
        })
    }

    fn expand_words(
        &mut self,
        command: &ast::SimpleCommand,
        params: &ExecutionParameters,
    ) -> Result<Vec<CommandArg>> {
        let Some(name) = &command.word_or_name else { return Ok(Vec::new()) };
        let mut words: Vec<_> =
            self.fields(&name.value, params)?.into_iter().map(Into::into).collect();
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            let fields = match item {
                Item::AssignmentWord(assignment, _)
                    if !name.value.contains('$') && self.is_declaration(&words) =>
                {
                    let expanded = block_on(interp::expand_assignment(self, params, assignment))?;
                    words.push(CommandArg::Assignment(expanded));
                    continue;
                }
                // As in `dd of=~/file`.
                Item::AssignmentWord(ast::Assignment { name, value, append: false, .. }, _)
                    if let Some(rest) = value.to_string().strip_prefix('~')
                        && (rest.is_empty() || rest.starts_with('/')) =>
                {
                    self.fields(&format!("{name}=\"$HOME\"{rest}"), params)?
                }
                Item::AssignmentWord(_, word) | Item::Word(word) => {
                    self.fields(&word.value, params)?
                }
                _ => continue,
            };
            words.extend(fields.into_iter().map(CommandArg::String));
        }
        Ok(words)
    }

    fn is_declaration(&self, words: &[CommandArg]) -> bool {
        let name = words.iter().map(ToString::to_string).find(|word| word != "builtin");
        name.and_then(|name| self.builtins.get(&name))
            .is_some_and(|found| found.declaration_builtin)
    }

    pub fn fields(&mut self, word: &str, params: &ExecutionParameters) -> Result<Vec<String>> {
        block_on(expansion::full_expand_and_split_word(self, params, word))
    }

    fn expand_assignment(
        &mut self,
        assignment: &ast::Assignment,
        params: &ExecutionParameters,
    ) -> Result<ast::Assignment> {
        let expanded = block_on(interp::expand_assignment(self, params, assignment))?;
        if self.options.print_commands_and_arguments {
            self.trace(&match assignment.value {
                ast::AssignmentValue::Array(_) => assignment.to_string(),
                _ => CommandArg::Assignment(expanded.clone()).quote_for_tracing().into_owned(),
            });
        }
        Ok(expanded)
    }

    /// Runs a builtin or a program, but no function.
    pub fn run_words(&mut self, words: Vec<String>, params: &ExecutionParameters) -> Result {
        self.run_arguments(words.into_iter().map(Into::into).collect(), false, params)
    }

    fn run_arguments(
        &mut self,
        words: Vec<CommandArg>,
        calls: bool,
        params: &ExecutionParameters,
    ) -> Result {
        let name = words[0].to_string();
        if let Some(function) = self.funcs.get(&name).filter(|_| calls).cloned() {
            return self.call_function(&name, &function, texts(&words[1..]), params);
        }
        let result = if let Some(builtin) = self.builtins.get(&name).filter(|found| !found.disabled)
        {
            let run = builtin.execute_func;
            block_on(run(
                ExecutionContext { shell: self, command_name: name, params: params.clone() },
                words,
            ))
        } else if let Some(handler) = self.funcs.get("command_not_found_handle").cloned()
            && !name.contains('/')
            && self.find_program(&name).is_none()
        {
            let pid = self.fork(&mut |shell| {
                shell.funcs.remove("command_not_found_handle");
                shell.call_function("command_not_found_handle", &handler, texts(&words), params)
            });
            pid.map(|pid| ExecutionResult::new(children::wait(pid)))
        } else {
            let started = self.start_program(&texts(&words), None, false);
            started.map(|pid| ExecutionResult::new(children::wait(pid)))
        };
        result.or_else(|error| self.recover(error))
    }

    fn is_program(&self, name: &str) -> bool {
        self.funcs.get(name).is_none() && self.builtins.get(name).is_none_or(|found| found.disabled)
    }

    /// The name of the program that `command` starts, if that is written out.
    fn program_of<'a>(&self, command: &'a Command) -> Option<&'a str> {
        let Command::Simple(ast::SimpleCommand { word_or_name: Some(name), .. }) = command else {
            return None;
        };
        let is_plain = name.value.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
        Some(&*name.value).filter(|name| is_plain && self.is_program(name))
    }

    pub(super) fn is_unknown(&self, command: &Command) -> bool {
        self.program_of(command).is_some_and(|name| self.find_program(name).is_none())
    }

    /// Starts a program with no subshell around it, if its words cannot change this shell. That
    /// halves the processes of most pipelines.
    pub(super) fn start_directly(
        &mut self,
        command: &Command,
        params: &ExecutionParameters,
    ) -> Option<Stage> {
        self.find_program(self.program_of(command)?)?;
        let Command::Simple(simple) = command else { return None };
        if !items(simple).all(has_no_effects) {
            return None;
        }
        let _scope = Scope::begin();
        let started = self.expand_words(simple, params).and_then(|words| {
            self.prepared(simple, &words, params, &mut |shell| {
                shell.start_program(&texts(&words), None, false)
            })
        });
        Some(match started {
            Ok(started) => started.map_or_else(Stage::Ended, Stage::Running),
            Err(error) => Stage::Ended(status_of(&self.report(error))),
        })
    }
}

fn texts(words: &[CommandArg]) -> Vec<String> {
    words.iter().map(ToString::to_string).collect()
}

/// Whether all that `item` expands is plain variables.
fn has_no_effects(item: &Item) -> bool {
    let text = item.to_string();
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_plain = |after: &str| match after.strip_prefix('{') {
        Some(rest) => {
            ["}", "[@]}"].iter().any(|end| rest.trim_start_matches(is_name).starts_with(end))
        }
        None => !after.starts_with(['(', '[']),
    };
    let names_descriptor = matches!(item, Item::IoRedirect(_)) && text.starts_with('-');
    !names_descriptor
        && !["`", "<(", ">(", "BASHPID", "BASH_SUBSHELL", "RANDOM"]
            .iter()
            .any(|part| text.contains(part))
        && text.split('$').skip(1).all(is_plain)
}
