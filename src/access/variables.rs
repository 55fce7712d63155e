//! The environment variables that the operator gives to code.

use std::collections::BTreeMap;

use super::SettingError;

#[derive(Debug, Clone, Default)]
pub(crate) struct Variables(BTreeMap<String, String>);

impl Variables {
    pub(crate) fn new(variables: BTreeMap<String, String>) -> Result<Self, SettingError> {
        Ok(Self(variables))
    }
}
