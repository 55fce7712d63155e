//! The builtins that decide what runs next.

use brush_core::callstack::ScriptCallType;
use brush_core::port::{self, Result, fail};
use brush_core::traps::TrapSignal;
use brush_core::{ExecutionControlFlow as Flow, ExecutionResult};
use shell_support::{children, descriptors};

use super::Call;
use super::options::{Options, sole_number};
use crate::program::read_script;

/// `return` and `exit`.
pub fn leave(call: &mut Call<'_>) -> Result {
    call.shell.port.status_before_return = call.shell.last_exit_status();
    let shell = &*call.shell;
    let (flow, default) = match (&*call.name, shell.port.running_traps.last()) {
        ("exit", Some((_, before))) => (Flow::ExitShell, *before),
        ("exit", None) => (Flow::ExitShell, shell.last_exit_status()),
        _ if shell.in_function() || shell.in_sourced_script() => {
            (Flow::ReturnFromFunctionOrScript, shell.last_exit_status())
        }
        _ => return Err(fail(2, "can only `return' from a function or sourced script")),
    };
    let status = match sole_number(&call.words) {
        Ok(status) => status.map_or(default, |status| status.to_le_bytes()[0]),
        Err(error) => {
            call.complain(&error);
            port::status_of(&error)
        }
    };
    Ok(ExecutionResult { next_control_flow: flow, exit_code: status.into() })
}

/// `break` and `continue`.
pub fn leave_loop(call: &mut Call<'_>) -> Result {
    let loops = call.shell.port.loops;
    if loops == 0 {
        return Err(fail(0, "only meaningful in a `for', `while', or `until' loop"));
    }
    let count = sole_number(&call.words).map_err(brush_core::Error::into_fatal)?.unwrap_or(1);
    let levels = usize::try_from(count - 1).map_or(loops - 1, |levels| levels.min(loops - 1));
    if count < 1 {
        call.complain(format_args!("{count}: loop count out of range"));
    }
    let breaks = call.name == "break" || count < 1;
    let flow = if breaks { Flow::BreakLoop { levels } } else { Flow::ContinueLoop { levels } };
    Ok(ExecutionResult { next_control_flow: flow, exit_code: u8::from(count < 1).into() })
}

fn run_nested(call: &mut Call<'_>, text: &str, first_line: usize) -> Result {
    call.shell.port.trace_depth += 1;
    let result = call.shell.run_text(text, first_line, &call.params);
    call.shell.port.trace_depth -= 1;
    result
}

pub fn eval(call: &mut Call<'_>) -> Result {
    Options::take(&mut call.words, "")?;
    run_nested(call, &call.words.join(" "), call.shell.line())
}

pub fn source(call: &mut Call<'_>) -> Result {
    Options::take(&mut call.words, "")?;
    let (path, arguments) =
        call.words.split_first().ok_or_else(|| fail(2, "filename argument required"))?;
    let searches = !path.contains('/') && call.shell.options().source_builtin_searches_path;
    let found = searches.then(|| call.shell.files_in_path(path).next()).flatten();
    if found.is_none() && !path.contains('/') && !call.shell.absolute_path(path).exists() {
        return Err(fail(1, format!("{path}: No such file or directory")));
    }
    let (text, path) = read_script(call.shell, found.as_ref().unwrap_or(path))
        .map_err(|error| fail(1, error.to_string()))?;
    call.shell.call_stack_mut().push_script(
        ScriptCallType::Source,
        &(*path).into(),
        arguments.to_vec(),
    );
    let result = run_nested(call, &text, 1);
    call.shell.call_stack_mut().pop();
    call.shell.returned(result?)
}

pub fn exec(call: &mut Call<'_>) -> Result {
    let options = Options::take(&mut call.words, "a:cl")?;
    let Some(program) = call.words.first() else {
        descriptors::keep_redirections();
        return Ok(ExecutionResult::success());
    };
    let dash = if options.has('l') { "-" } else { "" };
    let name = format!("{dash}{}", options.value('a').unwrap_or(program));
    let pid = match call.shell.start_program(&call.words, Some(&name), options.has('c')) {
        Ok(pid) => pid,
        Err(error) => return Ok(port::exit(port::status_of(&call.shell.report(error)))),
    };
    call.shell.traps_mut().remove_handlers(TrapSignal::Exit);
    Ok(port::exit(if call.shell.port.is_cell {
        children::wait(pid)
    } else {
        children::hand_over(pid)
    }))
}
