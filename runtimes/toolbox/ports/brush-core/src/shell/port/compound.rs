//! What surrounds brush's compound commands: redirections, subshells and calls of functions.

use std::io::Write;

use brush_parser::ast::{self, Command, CompoundCommand, SourceLocation};
use itertools::Itertools;
use shell_support::descriptors::{self, Scope};
use shell_support::{block_on, children};

use super::{Result, fail};
use crate::interp::Execute;
use crate::traps::TrapSignal;
use crate::{
    ErrorKind, ExecutionControlFlow, ExecutionParameters, ExecutionResult, Shell, ShellExtensions,
    ShellVariable, expansion, extendedtests, functions,
};

impl<SE: ShellExtensions> Shell<SE> {
    /// Also gives whether `set -e`, the `ERR` trap and `PIPESTATUS` go by the result. They do not
    /// for a group, a loop or the like, whose commands have each been judged already.
    pub(super) fn run_command(
        &mut self,
        command: &Command,
        params: &ExecutionParameters,
    ) -> Result<(ExecutionResult, bool)> {
        if let Some(result) = self.announce(command)? {
            return Ok((result, false));
        }
        if shell_support::stop::is_stack_full() {
            return Err(self.report(fail(1, "maximum nesting level exceeded").into_fatal()));
        }
        let _scope = Scope::begin();
        let outcome = match command {
            Command::Simple(simple) => self.run_simple(simple, params, false).map(|r| (r, true)),
            Command::Function(function) if function.fname.value.contains(['$', '`', '"', '\'']) => {
                let message = format!("`{}': not a valid identifier", function.fname);
                self.recover(fail(1, message)).map(|r| (r, false))
            }
            Command::Function(function) => {
                block_on(function.execute(self, params)).map(|r| (r, false))
            }
            Command::Compound(compound, redirects) => {
                self.run_compound(compound, redirects, params)
            }
            Command::ExtendedTest(test, redirects) => {
                self.run_test(&test.expr, redirects, params).map(|result| (result, true))
            }
        };
        outcome.map_err(|error| self.report(error))
    }

    pub(super) fn locate(&mut self, command: &Command) {
        if let Some(span) = command.location() {
            self.call_stack.set_current_pos(Some(span.start));
        }
    }

    /// Sets `LINENO` and `BASH_COMMAND`, and runs the `DEBUG` trap.
    pub(super) fn announce(&mut self, command: &Command) -> Result<Option<ExecutionResult>> {
        self.locate(command);
        let is_single = match command {
            Command::Compound(compound, _) => {
                matches!(compound, CompoundCommand::Arithmetic(_) | CompoundCommand::Subshell(_))
            }
            other => !matches!(other, Command::Function(_)),
        };
        // The text takes time to make, and few scripts without a trap have a use for it.
        let has_traps = self.traps.iter_handlers().next().is_some() || self.port.hidden_traps > 0;
        let is_wanted = has_traps || self.port.uses_command_text;
        if !is_single || !is_wanted || !self.port.running_traps.is_empty() {
            return Ok(None);
        }
        let text = brush_parser::print::command(command);
        self.env.set_global("BASH_COMMAND", ShellVariable::new(text))?;
        match command {
            Command::Compound(CompoundCommand::Subshell(_), _) => Ok(None),
            _ => self.run_trap(TrapSignal::Debug),
        }
    }

    /// Runs the `DEBUG` trap for the head of a loop or of `case`.
    pub(crate) fn announce_head(
        &mut self,
        text: impl FnOnce() -> String,
    ) -> Result<Option<ExecutionResult>> {
        if !self.traps.handles(TrapSignal::Debug) || !self.port.running_traps.is_empty() {
            return Ok(None);
        }
        self.env.set_global("BASH_COMMAND", ShellVariable::new(text()))?;
        self.run_trap(TrapSignal::Debug)
    }

    pub(crate) fn announce_loop(
        &mut self,
        clause: &ast::ForClauseCommand,
    ) -> Result<Option<ExecutionResult>> {
        self.announce_head(|| {
            let keyword = if clause.is_select { "select" } else { "for" };
            let words = clause.values.as_ref().map(|words| words.iter().join(" "));
            format!("{keyword} {} in {}", clause.variable_name, words.unwrap_or("\"$@\"".into()))
        })
    }

    /// The same for one of the three parts of `for ((;;))`.
    pub(crate) fn announce_part(
        &mut self,
        part: &Option<ast::UnexpandedArithmeticExpr>,
    ) -> Result<Option<ExecutionResult>> {
        let text =
            part.as_ref().map(|part| part.value.trim_start()).filter(|text| !text.is_empty());
        self.announce_head(|| format!("(({}))", text.unwrap_or("1")))
    }

    fn run_test(
        &mut self,
        test: &ast::ExtendedTestExpr,
        redirects: &Option<ast::RedirectList>,
        params: &ExecutionParameters,
    ) -> Result {
        if let Err(error) = self.redirect_all(redirects, params) {
            return self.recover(error);
        }
        match block_on(extendedtests::eval_extended_test_expr(test, self, params)) {
            Ok(is_true) => Ok(ExecutionResult::new((!is_true).into())),
            Err(error) => match error.kind() {
                ErrorKind::InvalidRegexError(..) => self.recover(fail(2, error.to_string())),
                ErrorKind::EvalError(_) => self.recover(error),
                _ => Err(error),
            },
        }
    }

    fn run_compound(
        &mut self,
        command: &CompoundCommand,
        redirects: &Option<ast::RedirectList>,
        params: &ExecutionParameters,
    ) -> Result<(ExecutionResult, bool)> {
        if let Err(error) = self.redirect_all(redirects, params) {
            return Ok((self.recover(error)?, true));
        }
        let result = match command {
            CompoundCommand::Subshell(subshell) => {
                let pid = self.fork(&mut |shell| {
                    shell.port.loops = 0;
                    block_on(subshell.list.execute(shell, params))
                })?;
                return Ok((ExecutionResult::new(children::wait(pid)), true));
            }
            CompoundCommand::Arithmetic(arithmetic) => {
                let result = block_on(arithmetic.execute(self, params));
                return Ok((result.or_else(|error| self.recover(error))?, true));
            }
            CompoundCommand::Coprocess(coprocess) => self.start_coprocess(coprocess, params),
            CompoundCommand::BraceGroup(group) => block_on(group.list.execute(self, params)),
            CompoundCommand::CaseClause(clause) => block_on(clause.execute(self, params)),
            CompoundCommand::IfClause(clause) => block_on(clause.execute(self, params)),
            _ => {
                self.port.loops += 1;
                let result = match command {
                    CompoundCommand::ForClause(clause) if clause.is_select => {
                        self.select(clause, params)
                    }
                    _ => block_on(command.execute(self, params)),
                };
                self.port.loops -= 1;
                result
            }
        };
        Ok((result?, false))
    }

    fn select(&mut self, clause: &ast::ForClauseCommand, params: &ExecutionParameters) -> Result {
        if let Some(result) = self.announce_loop(clause)? {
            return Ok(result);
        }
        let mut choices = Vec::new();
        for word in clause.values.iter().flatten() {
            choices.extend(block_on(expansion::full_expand_and_split_word(self, params, word))?);
        }
        if clause.values.is_none() {
            choices = self.current_shell_args().into();
        }
        let width = choices.len().to_string().len();
        let entries = choices.iter().zip(1..).map(|(choice, n)| format!("{n:width$}) {choice}\n"));
        let (menu, mut shows_menu) = (entries.collect::<String>(), true);
        while !choices.is_empty() {
            let prompt = self.env_str("PS3").unwrap_or("#? ".into());
            let text = format!("{}{prompt}", if shows_menu { &*menu } else { "" });
            descriptors::require(2)?.write_all(text.as_bytes())?;
            if !self.run_words(vec!["builtin".into(), "read".into()], params)?.is_success() {
                super::check_stop()?;
                descriptors::require(1)?.write_all(b"\n")?;
                return Ok(ExecutionResult::general_error());
            }
            let reply = self.env_str("REPLY").unwrap_or_default().into_owned();
            shows_menu = reply.is_empty();
            if shows_menu {
                continue;
            }
            let choice =
                reply.trim().parse().ok().and_then(|n: usize| choices.get(n.checked_sub(1)?));
            self.assign_text(&clause.variable_name, choice.cloned().unwrap_or_default())?;
            let mut result = block_on(clause.body.list.execute(self, params))?;
            let leaves = result.is_break();
            result.next_control_flow = result.next_control_flow.try_decrement_loop_levels();
            if leaves || !result.is_normal_flow() {
                return Ok(result);
            }
        }
        Ok(ExecutionResult::success())
    }

    pub(crate) fn call_function(
        &mut self,
        name: &str,
        function: &functions::Registration,
        arguments: Vec<String>,
        params: &ExecutionParameters,
    ) -> Result {
        let limit = self.env_str("FUNCNEST").and_then(|limit| limit.parse().ok());
        if let Some(limit) =
            limit.filter(|limit| (1..=self.call_stack.function_call_depth()).contains(limit))
        {
            return Err(fail(
                1,
                format!("{name}: maximum function nesting level exceeded ({limit})"),
            ));
        }
        self.enter_function(name, function, arguments, params)?;
        let hidden = self.hide_traps();
        self.port.hidden_traps += hidden.len();
        let outer = (std::mem::take(&mut self.port.loops), self.port.saved_options.take());
        let ast::FunctionBody(body, redirects) = &function.definition().body;
        let scope = Scope::begin();
        let entered = match self.port.running_traps.is_empty() {
            true => self.run_trap(TrapSignal::Debug),
            false => Ok(None),
        };
        let result = entered.and_then(|left| match left {
            Some(result) => Ok((result, false)),
            None => self.run_compound(body, redirects, params),
        });
        let result = result.map_err(|error| self.report(error));
        drop(scope);
        let result = result.and_then(|(result, _)| self.returned(result));
        if let Some(options) = self.port.saved_options.take() {
            self.options = options;
        }
        (self.port.loops, self.port.saved_options) = outer;
        self.port.hidden_traps -= hidden.len();
        self.restore_traps(hidden);
        self.leave_function()?;
        result
    }

    /// Ends a function or a sourced script, and runs the `RETURN` trap.
    pub fn returned(&mut self, mut result: ExecutionResult) -> Result {
        if matches!(result.next_control_flow, ExecutionControlFlow::ReturnFromFunctionOrScript) {
            self.last_exit_status = self.port.status_before_return;
        }
        if !matches!(result.next_control_flow, ExecutionControlFlow::ExitShell) {
            result = self.run_trap(TrapSignal::Return)?.unwrap_or(result);
        }
        if matches!(result.next_control_flow, ExecutionControlFlow::ReturnFromFunctionOrScript) {
            result.next_control_flow = ExecutionControlFlow::Normal;
        }
        self.last_exit_status = result.exit_code.into();
        Ok(result)
    }
}
