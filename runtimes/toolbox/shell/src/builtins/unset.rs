//! `unset`.

use brush_core::port::{Result, fail};

use super::declare::went_well;
use super::options::Options;
use super::{Call, succeed_if};
use crate::Shell;

pub fn unset(call: &mut Call<'_>) -> Result {
    let options = Options::take(&mut call.words, "fnv")?;
    let mut is_success = true;
    for word in std::mem::take(&mut call.words) {
        let is_variable = call.shell.env().get_directly(&word).is_some() || word.ends_with(']');
        if options.has('f') || !(is_variable || options.has('v') || options.has('n')) {
            call.shell.undefine_func(&word);
        } else {
            let result = unset_variable(call.shell, &word, options.has('n'));
            is_success &= went_well(call, result)?;
        }
    }
    succeed_if(is_success)
}

fn unset_variable(shell: &mut Shell, word: &str, is_reference: bool) -> Result<()> {
    let (name, key) = if is_reference { (word.into(), None) } else { shell.resolve(word)? };
    let is_associative = shell.is_associative(&name);
    let Some((_, variable)) = shell.env_mut().get_mut_directly(&name) else { return Ok(()) };
    match key.as_deref() {
        _ if is_reference && !variable.is_treated_as_nameref() => {}
        _ if variable.is_readonly() => {
            return Err(fail(1, format!("{name}: cannot unset: readonly variable")));
        }
        Some("@" | "*") if !is_associative => variable.assign(Vec::new().into(), false)?,
        Some(key) if variable.value().is_array() || key != "0" => _ = variable.unset_index(key)?,
        _ => _ = shell.env_mut().unset(&name)?,
    }
    Ok(())
}
