//! Gives JavaScript the operator's environment variables, by a module that suits every driver.

use std::collections::BTreeMap;

use wasmtime::{Result, format_err};

use super::quickjs::{Evaluation, Fault, Handle, JsResult, QuickJs};
use super::{JavaScript, memory};
use crate::bundle::Completion;
use crate::bundle::runtime::LIBRARY;
use crate::language::variables::{completion, encode, script};
use crate::sandbox::Guest;

const SCRIPT: &str = "give_variables.js";
/// The script leaves its function in a global, as the driver does at boot.
const TAKE_FUNCTION: &str =
    "(({ cellkeepGive }, all) => (delete all.cellkeepGive, cellkeepGive))(this, this)";

pub(super) fn give(
    guest: &mut Guest<'_>,
    variables: &BTreeMap<String, String>,
) -> Result<Completion> {
    let js = &mut QuickJs::new(guest);
    match run_script(js, &encode(variables)) {
        Ok(cause) => Ok(completion(&cause)),
        Err(Fault::Thrown) => {
            js.discard_exception()?;
            memory::end_users_code(js)?;
            Ok(completion("a lack of memory, or a change to the built-in objects"))
        }
        Err(fault) => Err(js.explain(fault)),
    }
}

/// Gives the cause of a failure, or else an empty text.
fn run_script(js: &mut QuickJs<'_, '_>, encoded: &str) -> JsResult<String> {
    let driver = js.driver()?.ok_or_else(|| format_err!("the driver is not loaded"))?;
    let last = js.get(driver, "variables")?;
    let last = if js.is("qjs_is_undefined", last)? {
        js.free(last).map(|()| String::new())?
    } else {
        into_text(js, last)?
    };
    if last == encoded {
        return Ok(String::new());
    }

    let source = script(&JavaScript, &format!("driver/{SCRIPT}"))?.as_bytes();
    // Without a driver, the host resolves the script's imports, as it did the driver's own.
    js.keep_driver(Handle(0))?;
    let loading = js.evaluate(source, &format!("{LIBRARY}/cellkeep/{SCRIPT}"), Evaluation::Module);
    if !matches!(loading, Err(Fault::Trap(_))) {
        js.keep_driver(driver)?;
    }
    js.free(loading?)?;
    let function = js.evaluate(TAKE_FUNCTION.as_bytes(), "boot", Evaluation::Script)?;
    js.set(driver, "giveVariables", function)?;

    let argument = js.string(encoded.as_bytes())?;
    let cause = js.call_driver("giveVariables", &[argument])?;
    js.free(argument)?;
    into_text(js, cause)
}

fn into_text(js: &mut QuickJs<'_, '_>, value: Handle) -> JsResult<String> {
    let text = js.text(value)?;
    js.free(value)?;
    Ok(text)
}
