//! The parts of the engine that JavaScript cannot reach, and waiting.

use std::time::Duration;

use super::{Function, HostCall, Returned};
use crate::language::javascript::memory;
use crate::language::javascript::quickjs::{Evaluation, Fault, Handle, JsResult};

pub(super) const FUNCTIONS: &[Function] = &[
    ("runJobs", |call| call.js.run_jobs().map(|()| Returned::Nothing)),
    ("className", |call| derive(call, "qjs_get_class_name")),
    ("proxyTarget", |call| {
        if call.js.is("qjs_is_proxy", call.value(0)?)? {
            derive(call, "qjs_get_proxy_target")
        } else {
            Ok(Returned::Nothing)
        }
    }),
    ("proxyHandler", |call| derive(call, "qjs_get_proxy_handler")),
    ("promiseState", |call| {
        Ok(Returned::Number(
            call.js.guest.call::<u32, i32>("qjs_promise_state", call.value(0)?.0)?.into(),
        ))
    }),
    ("promiseResult", |call| derive(call, "qjs_promise_result")),
    ("evaluate", |call| {
        let how = match &*call.text(2)? {
            "cell" => return run_cell(call).map(Returned::Value),
            "probe" => return evaluate(call, Evaluation::Script).map(Returned::Value),
            "module" => Evaluation::Module,
            _ => Evaluation::Script,
        };
        memory::begin_users_code(call.js)?;
        evaluate(call, how).map(Returned::Value)
    }),
    ("checkCell", |call| {
        let compiled = evaluate(call, Evaluation::CompileCell)?;
        call.js.free(compiled)?;
        Ok(Returned::Nothing)
    }),
    ("evaluateWith", evaluate_with),
    ("halt", |call| Err(call.js.halt())),
    ("sleep", |call| {
        let time = Duration::try_from_secs_f64(call.number(0)? / 1000.0).unwrap_or_default();
        call.check_stop()?;
        if call.js.guest.sleep(time)? { Ok(Returned::Nothing) } else { Err(call.js.halt()) }
    }),
    ("memoryUsage", |call| {
        let used: u32 = call.js.guest.call("qjs_get_allocated_size", ())?;
        Returned::json(&(call.js.guest.memory_size(), used))
    }),
    ("contextAddress", |call| Ok(Returned::Number(call.js.context()?.into()))),
    ("opaqueAddress", |call| {
        let object = call.js.raw(call.value(0)?)?;
        let address = call.js.lend(&[0; 4], |js, class, _| {
            Ok(js.guest.call::<_, u32>("JS_GetAnyOpaque", (object, class))?)
        })?;
        Ok(Returned::Number(address.into()))
    }),
    ("objectAddress", |call| {
        let value = call.value(0)?;
        Ok(Returned::Number(call.js.word(value.0)?.into()))
    }),
    ("atomValue", |call| {
        let arguments = (call.js.context()?, call.integer::<u32>(0)?);
        let handle = call.js.make("qjs_get_undefined", ())?;
        let value: u64 = call.js.guest.call("JS_AtomToValue", arguments)?;
        call.js.replace(handle, value).map(Returned::Value)
    }),
    ("valueAt", |call| {
        let address: u32 = call.integer(0)?;
        call.js.make("qjs_dup_value", address).map(Returned::Value)
    }),
    ("readWord", |call| {
        let address = call.integer(0)?;
        Ok(Returned::Number(call.js.word(address)?.into()))
    }),
    ("writeWord", |call| {
        let (address, word): (u32, u32) = (call.integer(0)?, call.integer(1)?);
        call.js.guest.write(address, &word.to_le_bytes())?;
        Ok(Returned::Nothing)
    }),
];

/// Calls an export that makes one value from another.
fn derive(call: &mut HostCall<'_, '_, '_>, export: &str) -> JsResult<Returned> {
    call.js.make(export, call.value(0)?.0).map(Returned::Value)
}

fn evaluate(call: &mut HostCall<'_, '_, '_>, how: Evaluation) -> JsResult<Handle> {
    let name = call.text(1)?;
    call.js
        .with_text(call.value(0)?, |js, source, length| js.evaluate_at(source, length, &name, how))
}

/// Compiling may take memory from the reserve, which the cell's own code must not have.
fn run_cell(call: &mut HostCall<'_, '_, '_>) -> JsResult<Handle> {
    let code = evaluate(call, Evaluation::CompileCell)?;
    memory::begin_users_code(call.js)?;
    call.js.run_compiled(code)
}

/// Puts one value in place of the two at an address while a script runs. The exchange is made here,
/// where an interrupt cannot come between it and its undoing.
fn evaluate_with(call: &mut HostCall<'_, '_, '_>) -> JsResult<Returned> {
    let address = call.integer(2)?;
    let (usual, substitute) = (call.js.read::<16>(address)?, call.js.raw(call.value(3)?)?);
    call.js.guest.write(address, [substitute.to_le_bytes(); 2].as_flattened())?;
    let result = evaluate(call, Evaluation::Script);
    if !matches!(result, Err(Fault::Trap(_))) {
        call.js.guest.write(address, &usual)?;
    }
    result.map(Returned::Value)
}
