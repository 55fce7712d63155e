//! The configuration file.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{CommandError, folders};
use crate::access::tools::{ServerEntry, Tools};
use crate::access::web::{Network, Web};
use crate::access::{Access, Variables};
use crate::mcp::Group;
use crate::session::{Limits, Settings};
use crate::workspace::MountSpec;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Config {
    /// Where it was read from.
    #[serde(skip)]
    file: Option<PathBuf>,
    /// The files of `--servers`.
    #[serde(skip)]
    pub(super) server_files: Vec<PathBuf>,
    pub(super) markers: Vec<String>,
    pub(super) tools: Vec<Group>,
    pub(super) session: Option<String>,
    pub(super) remember: bool,
    pub(super) mounts: Vec<MountSpec>,
    pub(super) allow_install: bool,
    pub(super) portable_memory: bool,
    #[serde(deserialize_with = "Variables::read_table")]
    pub(super) env: BTreeMap<String, String>,
    pub(super) servers: BTreeMap<String, ServerEntry>,
    pub(super) network: Network,
    pub(super) limits: Limits,
    pub(super) http: Http,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Http {
    pub(super) token_file: Option<PathBuf>,
    pub(super) allowed_hosts: Vec<String>,
    pub(super) allowed_origins: Vec<String>,
    pub(super) drain_seconds: u32,
    pub(super) idle_seconds: NonZeroU32,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            file: None,
            server_files: Vec::new(),
            markers: ["openai/session", "vscode.conversationId", "threadId"]
                .map(String::from)
                .into(),
            tools: <Group as clap::ValueEnum>::value_variants().into(),
            session: None,
            remember: false,
            mounts: Vec::new(),
            allow_install: false,
            portable_memory: false,
            env: BTreeMap::new(),
            servers: BTreeMap::new(),
            network: Network::default(),
            limits: Limits::default(),
            http: Http::default(),
        }
    }
}

impl Default for Http {
    fn default() -> Self {
        // Within the 30 s that Kubernetes allows by default, with time left to flush.
        Self {
            token_file: None,
            allowed_hosts: Vec::new(),
            allowed_origins: Vec::new(),
            drain_seconds: 20,
            idle_seconds: const { NonZeroU32::new(30).unwrap() },
        }
    }
}

impl Config {
    pub(super) fn load(file: Option<&Path>) -> Result<Self, CommandError> {
        file.map_or_else(|| Ok(Self::default()), Self::read)
    }

    /// Checks the limits and what is lent, and opens the mounts.
    pub(super) fn settings(&self) -> Result<Settings, CommandError> {
        self.limits.check()?;
        let access = Access::new(
            Tools::new(&self.servers, self.limits.access())?,
            Web::new(&self.network)?,
            Variables::new(self.env.clone())?,
            self.limits.access(),
        );
        let settings = Settings {
            access: access.into(),
            limits: self.limits,
            named_session: self.session.clone(),
            allow_install: self.allow_install,
            portable: self.portable_memory,
            ..Settings::new(folders::state()?, folders::runtimes()?)
        };
        let mut protected = Vec::new();
        protected.extend(self.file.as_deref().map(|file| ("configuration", file)));
        protected.extend(self.server_files.iter().map(|file| ("list of servers", &**file)));
        protected.extend(self.http.token_file.as_deref().map(|file| ("token file", file)));
        Ok(settings.with_mounts(&self.mounts, &protected)?)
    }

    /// Paths in the file are taken from the file's own folder, since hosts start servers anywhere.
    fn read(file: &Path) -> Result<Self, CommandError> {
        let text = std::fs::read_to_string(file).map_err(|error| {
            format!("cannot read the configuration {}: {error}", file.display())
        })?;
        let mut config: Self = toml::from_str(&text)
            .map_err(|error| format!("the configuration {} is wrong: {error}", file.display()))?;
        let folder = file.parent().unwrap_or(file);
        for path in
            config.mounts.iter_mut().map(|mount| &mut mount.host).chain(&mut config.http.token_file)
        {
            *path = folder.join(&*path);
        }
        config.servers.values_mut().for_each(|server| server.anchor(folder));
        Ok(Self { file: Some(file.into()), ..config })
    }
}
