//! Other MCP servers, and the functions of a program that embeds cellkeep.
//!
//! `docs/lending-tools.md` is the operator's reference.

mod arguments;
mod catalog;
mod client;
mod entry;
mod error;
mod function;
mod help;
mod host_file;
mod names;
mod output;
mod policy;
mod search;
mod server;
mod services;
mod shape;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use catalog::Catalog;
use client::{Lifetime, Target};
pub(crate) use entry::ServerEntry;
use error::{Result, ToolError};
pub(crate) use function::Function;
use function::Functions;
pub(crate) use host_file::read_servers;
use server::Server;
pub(super) use services::SERVICES;

use super::{AccessLimits, SettingError};

/// Longer than any server is given to end.
const CLOSE_TIME: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(crate) struct Tools {
    sources: BTreeMap<String, Source>,
    lifetime: Lifetime,
}

/// What code knows as one server.
enum Source {
    Server(Arc<Server>),
    Functions(Functions),
}

impl Tools {
    pub(crate) fn new(
        servers: &BTreeMap<String, ServerEntry>,
        limits: AccessLimits,
    ) -> std::result::Result<Self, SettingError> {
        let mut tools = Self::default();
        for (name, entry) in servers {
            let checked = names::check(name).and_then(|()| Ok((entry.policy()?, entry.target()?)));
            let (policy, target) = checked
                .map_err(|cause| SettingError(format!("the server {name:?} is wrong: {cause}")))?;
            let server = Server::new(name, target, policy, limits, tools.lifetime.clone());
            tools.sources.insert(name.clone(), Source::Server(Arc::new(server)));
        }
        Ok(tools)
    }

    pub(crate) fn of_functions(
        functions: &[Function],
        limits: AccessLimits,
    ) -> std::result::Result<Self, SettingError> {
        let groups = Functions::group(functions, limits)?.into_iter();
        let sources = groups.map(|(name, group)| (name, Source::Functions(group))).collect();
        Ok(Self { sources, lifetime: Lifetime::default() })
    }

    pub(crate) fn server_names(&self) -> Vec<&str> {
        self.sources.keys().map(String::as_str).collect()
    }

    /// The files and folders that the servers are run from, each with its server's name.
    pub(crate) fn program_sources(&self) -> Vec<(&str, PathBuf)> {
        let mut found = Vec::new();
        for (name, source) in &self.sources {
            if let Source::Server(server) = source
                && let Target::Program(program) = server.target()
            {
                found.extend(program.sources().into_iter().map(|path| (name.as_str(), path)));
            }
        }
        found
    }

    pub(super) async fn close(&self) {
        let Lifetime { closing, tasks } = &self.lifetime;
        closing.cancel();
        tasks.close();
        let _ = tokio::time::timeout(CLOSE_TIME, tasks.wait()).await;
    }

    fn source(&self, wanted: &str) -> Result<&Source> {
        let names = self.sources.keys().map(String::as_str);
        let found = names::find(wanted, names.clone()).and_then(|name| self.sources.get(name));
        found.ok_or_else(|| {
            let cause = match names::nearest(wanted, names) {
                Some(nearest) => format!("The servers are: {nearest}"),
                None => "The operator has lent none".into(),
            };
            ToolError::NoSuchTool(format!("there is no server {wanted:.100}. {cause}"))
        })
    }
}

impl Source {
    /// Its tools as they are now. With `since`, a list that was asked for earlier will not do.
    async fn catalog(&self, since: Option<Instant>) -> Result<Arc<Catalog>> {
        match self {
            Self::Server(server) => Ok(server.listing(since).await?.catalog.clone()),
            Self::Functions(functions) => Ok(functions.catalog.clone()),
        }
    }

    async fn tool(&self, wanted: &str) -> Result<Arc<catalog::Tool>> {
        let asked = Instant::now();
        match self.catalog(None).await?.tool(wanted) {
            // Not every server tells when its list changes.
            Err(ToolError::NoSuchTool(_)) => self.catalog(Some(asked)).await?.tool(wanted),
            found => found,
        }
    }
}
