//! The environment variables that the operator gives to code.

use std::collections::BTreeMap;

use brush_core::ShellVariable;
use brush_core::port::{self, Result, fail};
use shell_support::bytes;

use crate::{Completion, Shell};

/// What the shell was last given, by name.
#[derive(Default)]
pub struct Given(BTreeMap<String, Entry>);

struct Entry {
    value: String,
    /// What had the name before the first value was given.
    original: Option<ShellVariable>,
}

impl Given {
    /// Exports what is new or has changed, and takes back what is no longer given.
    pub fn update(
        &mut self,
        shell: &mut Shell,
        variables: &BTreeMap<String, String>,
    ) -> Completion {
        let withdrawn = self.0.keys().filter(|name| !variables.contains_key(*name));
        let names: Vec<String> = withdrawn.chain(variables.keys()).cloned().collect();
        let notices: Vec<String> = (names.iter())
            .filter_map(|name| match variables.get(name) {
                Some(value) => self.give(shell, name, bytes::decode(value.as_bytes())).err(),
                None => self.withdraw(shell, name).err(),
            })
            .map(|error| format!("The cause is {}.", port::describe(&error)))
            .collect();
        Completion { exit_code: (!notices.is_empty()).into(), notices, ..Completion::default() }
    }

    /// Whether the variable has the value that it was given.
    pub fn is_untouched(&self, shell: &Shell, name: &str) -> bool {
        self.0
            .get(name)
            .is_some_and(|entry| shell.env_str(name).as_deref() == Some(entry.value.as_str()))
    }

    fn give(&mut self, shell: &mut Shell, name: &str, value: String) -> Result<()> {
        if self.0.get(name).is_some_and(|entry| entry.value == value) {
            return Ok(());
        }
        let mut variable = ShellVariable::new(value.clone());
        variable.export();
        let displaced = replace(shell, name, Some(variable))?;
        let original = self.0.remove(name).map_or(displaced, |entry| entry.original);
        self.0.insert(name.into(), Entry { value, original });
        Ok(())
    }

    fn withdraw(&mut self, shell: &mut Shell, name: &str) -> Result<()> {
        replace(shell, name, self.0.get(name).and_then(|entry| entry.original.clone()))?;
        self.0.remove(name);
        Ok(())
    }
}

/// Sets or unsets a variable, and gives the one that had its name.
fn replace(
    shell: &mut Shell,
    name: &str,
    new: Option<ShellVariable>,
) -> Result<Option<ShellVariable>> {
    let old = shell.env().get_directly(name).map(|(_, variable)| variable.clone());
    if old.as_ref().is_some_and(ShellVariable::is_readonly) {
        return Err(fail(1, format!("that {name} is read-only")));
    }
    match new {
        Some(variable) => shell.set_env_global(name, variable)?,
        None => _ = shell.env_mut().unset(name)?,
    }
    Ok(old)
}
