//! Other MCP servers, and the functions of a program that embeds cellkeep.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::cell::Serve;
use super::{AccessLimits, SettingError};

pub(super) const SERVICES: &[(&str, Serve)] = &[];

/// One `[servers.NAME]` table.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct ServerEntry {}

impl ServerEntry {
    /// Takes its relative paths from the folder of the file that it was written in.
    pub(crate) fn anchor(&mut self, _folder: &Path) {}
}

/// Reads the file of `--servers`.
pub(crate) fn read_servers(_file: &Path) -> Result<BTreeMap<String, ServerEntry>, SettingError> {
    Ok(BTreeMap::new())
}

#[derive(Default)]
pub(crate) struct Tools {}

impl Tools {
    pub(crate) fn new(
        _servers: &BTreeMap<String, ServerEntry>,
        _limits: AccessLimits,
    ) -> Result<Self, SettingError> {
        Ok(Self {})
    }

    pub(crate) fn server_names(&self) -> Vec<&str> {
        Vec::new()
    }

    pub(super) async fn close(&self) {}
}
