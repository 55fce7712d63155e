//! Runs pipelines, in the foreground and in the background.

use std::io::Write;

use brush_parser::ast::{self, Command, CompoundCommand};
use brush_parser::print;
use posix::host::Pid;
use shell_support::clock::Stopwatch;
use shell_support::descriptors::{self, Descriptor, Scope};
use shell_support::jobs::{self, Job};
use shell_support::{block_on, children};

use super::Result;
use crate::interp::Execute;
use crate::traps::TrapSignal;
use crate::{ExecutionParameters, ExecutionResult, Shell, ShellExtensions};

pub(super) enum Stage {
    Running(Pid),
    Ended(u8),
}

impl Stage {
    pub(super) fn wait(self) -> u8 {
        match self {
            Self::Running(pid) => children::wait(pid),
            Self::Ended(status) => status,
        }
    }
}

impl<SE: ShellExtensions> Shell<SE> {
    pub(crate) fn run_pipeline(
        &mut self,
        pipeline: &ast::Pipeline,
        params: &ExecutionParameters,
    ) -> Result {
        if let Some(result) = self.attend_to_signals()? {
            return Ok(result);
        } else if self.options.do_not_execute_commands {
            return Ok(ExecutionResult::success());
        }
        let started = pipeline.timed.as_ref().map(|_| Stopwatch::start()).transpose()?;
        let mut params = params.clone();
        params.suppress_errexit |= pipeline.bang;
        // A function that sets the trap is not itself subject to it.
        let had_trap = self.traps.handles(TrapSignal::Err);
        let (mut result, is_judged) = match &pipeline.seq[..] {
            [] => (ExecutionResult::success(), false),
            [command] => self.run_command(command, &params)?,
            commands => (self.run_stages(commands, &params)?, true),
        };
        if is_judged && pipeline.seq.len() == 1 {
            self.last_pipeline_statuses.clear();
            self.last_pipeline_statuses.push(result.exit_code.into());
        }
        if pipeline.bang && !result.is_return_or_exit() {
            result.exit_code = u8::from(result.is_success()).into();
        }
        self.set_last_exit_status(result.exit_code.into());
        if let Some((timed, started)) = pipeline.timed.as_ref().zip(started) {
            self.print_time(timed.is_posix_output(), started.read()?);
        }
        if !result.is_normal_flow() {
            return Ok(result);
        } else if let Some(result) = self.attend_to_signals()? {
            return Ok(result);
        }
        if is_judged && !result.is_success() && !params.suppress_errexit {
            if had_trap && let Some(result) = self.run_trap(TrapSignal::Err)? {
                return Ok(result);
            }
            self.apply_errexit_if_enabled(&mut result);
        }
        Ok(result)
    }

    fn run_stages(&mut self, commands: &[Command], params: &ExecutionParameters) -> Result {
        let (mut stages, mut result) = (Vec::new(), ExecutionResult::success());
        let keeps_last = self.options.run_last_pipeline_cmd_in_current_shell;
        let started = self.connect(commands, &mut |shell, command, is_last| {
            if is_last && keeps_last {
                result = shell.run_command(command, params)?.0;
                stages.push(Stage::Ended(result.exit_code.into()));
            } else if let Some(result) = shell.announce(command)? {
                stages.push(Stage::Ended(result.exit_code.into()));
            } else {
                stages.push(shell.start_stage(command, params)?);
            }
            Ok(())
        });
        self.last_pipeline_statuses = stages.into_iter().map(Stage::wait).collect();
        started?;
        let is_pipefail = self.options.return_last_failure_from_pipeline;
        result.exit_code = jobs::pipeline_status(&self.last_pipeline_statuses, is_pipefail).into();
        Ok(result)
    }

    /// Calls `start` for each command, with its pipes in place, and with whether it is the last.
    fn connect(
        &mut self,
        commands: &[Command],
        start: &mut dyn FnMut(&mut Self, &Command, bool) -> Result<()>,
    ) -> Result<()> {
        let mut input = None;
        for (index, command) in commands.iter().enumerate() {
            let _scope = Scope::begin();
            if input.is_some() {
                descriptors::redirect(0, input.take());
            }
            let is_last = index + 1 == commands.len();
            if !is_last {
                let (reader, writer) = descriptors::pipe(&[])?;
                descriptors::redirect(1, Some(writer));
                input = Some(reader);
            }
            start(self, command, is_last)?;
        }
        Ok(())
    }

    fn start_stage(&mut self, command: &Command, params: &ExecutionParameters) -> Result<Stage> {
        if let Some(stage) = self.start_directly(command, params) {
            return Ok(stage);
        }
        let pid = self.fork(&mut |shell| match command {
            Command::Simple(simple) => shell.run_simple(simple, params, true),
            // This process is the subshell, so that `kill $!` reaches its traps.
            Command::Compound(CompoundCommand::Subshell(subshell), redirects) => {
                shell.redirect_all(redirects, params)?;
                block_on(subshell.list.execute(shell, params))
            }
            _ => Ok(shell.run_command(command, params)?.0),
        })?;
        self.port.has_listed_commands |= self.is_unknown(command);
        Ok(Stage::Running(pid))
    }

    /// A job needs a pid even if it has failed at once.
    pub(super) fn start_job(
        &mut self,
        command: &Command,
        params: &ExecutionParameters,
    ) -> Result<Pid> {
        match self.start_stage(command, params)? {
            Stage::Running(pid) => Ok(pid),
            Stage::Ended(status) => self.fork(&mut |_| Ok(ExecutionResult::new(status))),
        }
    }

    pub(crate) fn run_in_background(
        &mut self,
        list: &ast::AndOrList,
        params: &ExecutionParameters,
    ) -> Result {
        if let Some(result) = self.attend_to_signals()? {
            return Ok(result);
        } else if self.options.do_not_execute_commands {
            return Ok(ExecutionResult::success());
        }
        // Jobs that have ended must not count against the limit on processes.
        jobs::refresh();
        let _scope = Scope::begin();
        if descriptors::get(0).is_some_and(|input| input.raw() == 0) {
            descriptors::redirect(0, Some(Descriptor::new(std::fs::File::open("/dev/null")?)));
        }
        let mut pids = Vec::new();
        if list.additional.is_empty() && !list.first.bang && list.first.timed.is_none() {
            self.connect(&list.first.seq, &mut |shell, command, _| {
                shell.locate(command);
                pids.push(shell.start_job(command, params)?);
                Ok(())
            })?;
        } else {
            pids.push(self.fork(&mut |shell| block_on(list.execute(shell, params)))?);
        }
        let is_pipefail = self.options.return_last_failure_from_pipeline;
        jobs::add(Job { is_pipefail, ..Job::new(&pids, print::and_or(list)) }, true);
        self.set_last_exit_status(0);
        Ok(ExecutionResult::success())
    }

    /// The host does not tell the two kinds of processor time apart, so all of it is `user`.
    fn print_time(&self, is_posix: bool, (real, user): (f64, f64)) {
        let format = match self.env_str("TIMEFORMAT") {
            _ if is_posix => "real %2R\nuser %2U\nsys %2S".into(),
            format => format.unwrap_or("\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS".into()),
        };
        let (mut text, mut rest) = (String::new(), format.chars().peekable());
        while let Some(character) = rest.next() {
            if character != '%' || rest.next_if_eq(&'%').is_some() {
                text.push(character);
                continue;
            }
            let digits = rest.next_if(char::is_ascii_digit).and_then(|digit| digit.to_digit(10));
            let digits = digits.map_or(3, |digits| digits.min(3) as usize);
            let is_long = rest.next_if_eq(&'l').is_some();
            let (seconds, digits) = match rest.next() {
                Some('R') => (real, digits),
                Some('U') => (user, digits),
                Some('S') => (0.0, digits),
                Some('P') => (if real > 0.0 { 100.0 * user / real } else { 0.0 }, 2),
                Some(other) => {
                    return self
                        .complain(format_args!("TIMEFORMAT: `{other}': invalid format character"));
                }
                None => {
                    text.push('%');
                    break;
                }
            };
            let scale = 10_f64.powi(digits as i32);
            let seconds = (seconds * scale).floor() / scale;
            text += &match is_long {
                true => format!("{}m{:.digits$}s", (seconds / 60.0).floor(), seconds % 60.0),
                false => format!("{seconds:.digits$}"),
            };
        }
        if let Some(mut stderr) = descriptors::get(2).filter(|_| !text.is_empty()) {
            let _ = stderr.write_all((text + "\n").as_bytes());
        }
    }
}
