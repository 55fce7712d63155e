//! What `vm` needs: further realms, which QuickJS calls contexts, and a limit on a script's time.

use std::time::{Duration, Instant};

use wasmtime::Result;

use super::{Function, HostCall, Returned};
use crate::language::javascript::quickjs::{Evaluation, Fault, JsResult, QuickJs};
use crate::language::javascript::{Scratch, memory};

pub(super) const FUNCTIONS: &[Function] = &[
    ("createRealm", |call| {
        let runtime: u32 = call.js.guest.call("qjs_get_runtime_ptr", ())?;
        match call.js.guest.call::<u32, u32>("JS_NewContext", runtime)? {
            0 => Err(call.js.out_of_memory()),
            address => Ok(Returned::Number(address.into())),
        }
    }),
    ("releaseRealm", |call| {
        let address: u32 = call.integer(0)?;
        call.js.guest.call::<u32, ()>("JS_FreeContext", address)?;
        Ok(Returned::Nothing)
    }),
    ("replaceValueAt", |call| {
        let address = call.integer(0)?;
        let handle = call.js.make("qjs_dup_value", call.value(1)?.0)?;
        let (old, new) = (call.js.read::<8>(address)?, call.js.read::<8>(handle.0)?);
        call.js.guest.write(address, &new)?;
        call.js.guest.write(handle.0, &old)?;
        Ok(Returned::Value(handle))
    }),
    ("evaluateIn", evaluate_in),
    ("callWithin", call_within),
];

/// The time that a script was given.
#[derive(Default, Clone, Copy)]
pub(in crate::language::javascript) struct TimeLimit {
    end: Option<Instant>,
    /// Whether the engine has been interrupted for it.
    enforced: bool,
}

impl TimeLimit {
    fn has_passed(self) -> bool {
        self.end.is_some_and(|end| end <= Instant::now())
    }
}

fn time_limit<'j>(js: &'j mut QuickJs<'_, '_>) -> Result<&'j mut TimeLimit> {
    Ok(&mut js.guest.scratch::<Scratch>()?.time_limit)
}

/// Whether the engine must be interrupted because a script has used its time.
pub(in crate::language::javascript) fn enforce_time_limit(
    js: &mut QuickJs<'_, '_>,
) -> Result<bool> {
    let limit = time_limit(js)?;
    limit.enforced = limit.has_passed();
    Ok(limit.enforced)
}

fn evaluate_in(call: &mut HostCall<'_, '_, '_>) -> JsResult<Returned> {
    let (name, realm) = (call.text(1)?, call.integer::<u32>(2)?);
    let how = if call.flag(3)? { Evaluation::Script } else { Evaluation::CompileScript };
    memory::begin_users_code(call.js)?;
    let value = call.js.with_text(call.value(0)?, |js, source, length| {
        js.lend(name.as_bytes(), |js, name, _| {
            let handle = js.make("qjs_get_undefined", ())?;
            let result = js.guest.call("JS_Eval", (realm, source, length, name, how as i32))?;
            js.replace(handle, result)
        })
    })?;
    if matches!(how, Evaluation::Script) {
        return Ok(Returned::Value(value));
    }
    call.js.free(value)?;
    Ok(Returned::Nothing)
}

fn call_within(call: &mut HostCall<'_, '_, '_>) -> JsResult<Returned> {
    let (function, milliseconds) = (call.value(0)?, call.integer::<u32>(1)?);
    let js = &mut *call.js;
    let outer = *time_limit(js)?;
    let end = Instant::now() + Duration::from_millis(milliseconds.into());
    time_limit(js)?.end = Some(outer.end.map_or(end, |sooner| sooner.min(end)));
    let result = js.make("qjs_call", (function.0, function.0, 0, 0));
    let limit = time_limit(js)?;
    limit.end = outer.end;
    // What interrupts an outer script, or the whole cell, must go on outwards.
    if !limit.enforced || outer.has_passed() || js.guest.cell()?.interrupted.is_some() {
        return result.map(Returned::Value);
    }
    match result {
        Ok(value) => js.free(value)?,
        Err(Fault::Thrown) => js.discard_exception()?,
        Err(fault) => return Err(fault),
    }
    time_limit(js)?.enforced = false;
    js.allow_calls()?;
    let message = format!("Script execution timed out after {milliseconds}ms");
    Err(Fault::error("ERR_SCRIPT_EXECUTION_TIMEOUT", message))
}
