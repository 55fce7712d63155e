//! Gives Ruby the operator's environment variables, by a script that suits every driver.

use std::collections::BTreeMap;

use wasmtime::Result;

use super::{Ruby, evaluate, literal};
use crate::bundle::Completion;
use crate::bundle::runtime::LIBRARY;
use crate::language::variables::{completion, encode, script};
use crate::sandbox::Guest;

const SCRIPT: &str = "give_variables.rb";
/// What an interpreter was last given.
const RECORD: &str = "::Cellkeep.instance_exec { @given_variables ||= {} }";

pub(super) fn give(
    guest: &mut Guest<'_>,
    variables: &BTreeMap<String, String>,
) -> Result<Completion> {
    if variables.is_empty() && evaluate(guest, &format!("{RECORD}.size.to_s"))? == b"0" {
        return Ok(Completion::default());
    }
    let [source, text] =
        [script(&Ruby, SCRIPT)?, &encode(variables)].map(str::as_bytes).map(literal);
    let path = format!("'{LIBRARY}/cellkeep/{SCRIPT}'");
    let call =
        format!("::RubyVM::InstructionSequence.compile({source}, {path}).eval.({RECORD}, {text})");
    let cause =
        evaluate(guest, &format!("begin; {call}; ''; rescue ::Exception; $!.inspect; end"))?;
    Ok(completion(&String::from_utf8_lossy(&cause)))
}
