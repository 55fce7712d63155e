//! Runs traps.

use shell_support::{signals, stop};

use super::{Result, exit};
use crate::sys::signal::Signal;
use crate::traps::{TrapHandler, TrapSignal};
use crate::{ExecutionParameters, ExecutionResult, Shell, ShellExtensions};

impl<SE: ShellExtensions> Shell<SE> {
    /// Tells the host how to treat signals. Call it whenever a trap has changed.
    pub fn apply_traps(&self) {
        let (mut trapped, mut ignored) = (Vec::new(), Vec::new());
        for (signal, handler) in self.traps.iter_handlers() {
            if let TrapSignal::Signal(Signal(number)) = signal {
                if handler.command.is_empty() { &mut ignored } else { &mut trapped }.push(number);
            }
        }
        signals::handle(trapped, ignored, self.port.is_cell, self.traps.handles(TrapSignal::Exit));
    }

    /// Gives a result if the trap has left by `exit`, `return` or the like.
    pub fn run_trap(&mut self, signal: TrapSignal) -> Result<Option<ExecutionResult>> {
        let is_running = self.port.running_traps.iter().any(|(running, _)| *running == signal);
        let Some(handler) = self.traps.get_handler(signal).filter(|_| !is_running) else {
            return Ok(None);
        };
        let (text, status) = (handler.command.clone(), self.last_exit_status);
        let line = if matches!(signal, TrapSignal::Exit) { 1 } else { self.line() };
        let statuses = self.last_pipeline_statuses.clone();
        self.port.running_traps.push((signal, status));
        let result = self.run_text(&text, line, &ExecutionParameters::default());
        self.port.running_traps.pop();
        (self.last_exit_status, self.last_pipeline_statuses) = (status, statuses);
        Ok(Some(result.or_else(|error| self.recover(error))?).filter(|r| !r.is_normal_flow()))
    }

    /// Runs the traps of the signals that have come. Gives a result if the script cannot go on.
    pub(super) fn attend_to_signals(&mut self) -> Result<Option<ExecutionResult>> {
        for signal in signals::due() {
            if let Some(result) = self.run_trap(TrapSignal::Signal(Signal(signal)))? {
                return Ok(Some(result));
            }
        }
        Ok(stop::status().map(exit))
    }

    /// Takes away the traps that functions and subshells do not inherit.
    pub fn hide_traps(&mut self) -> Vec<(TrapSignal, TrapHandler)> {
        let traces = self.options.shell_functions_inherit_debug_and_return_traps;
        let inherited = [
            (TrapSignal::Err, self.options.shell_functions_inherit_err_trap),
            (TrapSignal::Debug, traces),
            (TrapSignal::Return, traces),
        ];
        let mut hidden = Vec::new();
        for (signal, is_inherited) in inherited {
            if let Some(handler) = self.traps.get_handler(signal).filter(|_| !is_inherited) {
                hidden.push((signal, handler.clone()));
                self.traps.remove_handlers(signal);
            }
        }
        hidden
    }

    /// Puts back the hidden traps, except where a new one has been set.
    pub fn restore_traps(&mut self, hidden: Vec<(TrapSignal, TrapHandler)>) {
        for (signal, handler) in hidden {
            if !self.traps.handles(signal) {
                self.traps.register_handler(signal, handler.command, handler.source_info);
            }
        }
    }

    /// Ends a script or a subshell: runs the `EXIT` trap once, and gives the status.
    pub fn finish(&mut self, result: Result) -> u8 {
        let mut status = self.final_status(result);
        let is_killed = stop::status().is_some();
        if self.traps.handles(TrapSignal::Exit) && !stop::is_interrupted() {
            stop::forget_signal();
            self.set_last_exit_status(status);
            match self.run_trap(TrapSignal::Exit).transpose() {
                Some(result) if !is_killed => status = self.final_status(result),
                _ => {}
            }
        }
        self.traps.remove_handlers(TrapSignal::Exit);
        status
    }
}
