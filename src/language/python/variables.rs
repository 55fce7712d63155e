//! Gives Python the operator's environment variables, by a cell that every driver can run.

use std::collections::BTreeMap;
use std::ffi::CString;

use sha2::{Digest, Sha256};
use wasmtime::Result;

use super::{PYTHON, Python, find_in_sys, room};
use crate::bundle::{Completion, Request, Runtime, Task};
use crate::language::variables::{encode, script};
use crate::sandbox::Guest;

const SCRIPT: &str = "give_variables.py";
/// The name in `sys` of what an interpreter was last given. One that was given nothing has none.
const RECORD: &str = "_cellkeep_variables";

pub(super) fn give(
    guest: &mut Guest<'_>,
    variables: &BTreeMap<String, String>,
) -> Result<Completion> {
    let encoded = hex::encode(encode(variables));
    // The host can see whether `sys` has a name, but cannot read its value.
    let mark = format!("{RECORD}_{}", hex::encode(Sha256::digest(&encoded)));
    let sign = CString::new(if variables.is_empty() { RECORD } else { &mark })?;
    let is_current = |guest: &mut Guest<'_>| -> Result<bool> {
        Ok((find_in_sys(guest, &sign)? == 0) == variables.is_empty())
    };
    room::before_request(guest)?;
    if is_current(guest)? {
        return Ok(Completion::default());
    }
    let program = format!("{}\ngive('{encoded}', '{mark}')", script(&Python, SCRIPT)?);
    // The cell's own names may hide `exec`. A string of JSON is one of Python too.
    let code = format!(
        "(lambda: 0).__builtins__['exec'](\n{},\n{{}},\n)",
        serde_json::to_string(&program)?
    );
    let request = Request { language: PYTHON.name, seed: None, task: &Task::Cell { code } };
    let Completion { notices, .. } = Python.handle(guest, &request)?;
    Ok(Completion { exit_code: (!is_current(guest)?).into(), notices, ..Completion::default() })
}
