//! The flags that several commands share, and lay over the configuration file.

use std::path::PathBuf;

use super::CommandError;
use super::config::Config;
use crate::access::tools::read_servers;
use crate::api::runnable_language;
use crate::language::Language;
use crate::session::VAST;
use crate::workspace::MountSpec;

/// What code may reach and use, in any command that runs it.
#[derive(clap::Args)]
pub(super) struct Bounds {
    /// A TOML file of settings. Flags take precedence over it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Show a host folder to the code, read-only unless it ends in `:rw`. May be repeated
    #[arg(long = "mount", value_name = "HOST:GUEST[:rw]")]
    mounts: Vec<MountSpec>,
    /// Let the code call the MCP servers in this `mcpServers` file, each with an `allow` list. May be repeated
    #[arg(long = "servers", value_name = "FILE")]
    server_files: Vec<PathBuf>,
    /// Let the code make HTTP requests to an origin, such as api.example.com. May be repeated
    #[arg(long = "allow-net", value_name = "ORIGIN", value_delimiter = ',')]
    origins: Vec<String>,
    /// Give the code an environment variable. May be repeated
    #[arg(long = "env", value_name = "NAME=VALUE", value_parser = variable)]
    variables: Vec<(String, String)>,
    /// Change a limit, as in `memory_mb=512`. May be repeated
    #[arg(long = "limit", value_name = "NAME=VALUE", value_parser = name_and_value)]
    limits: Vec<(String, u64)>,
}

/// The flags of commands that run a person's code, and not a model's.
#[derive(clap::Args)]
pub(super) struct Attended {
    /// Use a stored session, by its id or by the id or name of the AI session whose default it is
    #[arg(long, value_name = "ID")]
    pub(super) session: Option<String>,
    /// python, javascript, typescript, bash, sqlite, ruby, awk or jq [default: the file's, the session's, or python]
    #[arg(long, short, value_name = "NAME", value_parser = runnable_language)]
    pub(super) language: Option<&'static Language>,
    /// Stop the code after this long [default: never]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub(super) timeout: Option<f64>,
    #[command(flatten)]
    bounds: Bounds,
}

fn name_and_value(text: &str) -> Result<(String, u64), &'static str> {
    let parsed =
        text.split_once('=').and_then(|(name, value)| Some((name.into(), value.parse().ok()?)));
    parsed.ok_or("write a limit's name and a whole number, as in memory_mb=512")
}

fn variable(text: &str) -> Result<(String, String), &'static str> {
    let parsed = text.split_once('=').map(|(name, value)| (name.into(), value.into()));
    parsed.ok_or("write a name and a value, as in REGION=north")
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let parsed = text.parse().ok().filter(|seconds| (0.001..=VAST as f64).contains(seconds));
    parsed.ok_or("write a number of seconds above 0, as in 30 or 0.5")
}

impl Bounds {
    /// The file's settings, with the flags over them.
    pub(super) fn config(&self) -> Result<Config, CommandError> {
        self.laid_over(Config::load(self.config.as_deref())?)
    }

    fn laid_over(&self, mut config: Config) -> Result<Config, CommandError> {
        config
            .mounts
            .retain(|mount| self.mounts.iter().all(|flagged| flagged.guest != mount.guest));
        config.mounts.extend(self.mounts.iter().cloned());
        for file in &self.server_files {
            config.servers.extend(read_servers(file)?);
        }
        config.server_files.clone_from(&self.server_files);
        config.network.allow.extend(self.origins.iter().cloned());
        config.env.extend(self.variables.iter().cloned());
        self.limits.iter().try_for_each(|(name, value)| config.limits.set(name, *value))?;
        Ok(config)
    }
}

impl Attended {
    /// The file's limits on time suit a host that gives up. A person has Ctrl-C.
    pub(super) fn config(&self) -> Result<Config, CommandError> {
        let mut config = Config::load(self.bounds.config.as_deref())?;
        (config.limits.timeout_seconds, config.limits.max_timeout_seconds) = (VAST, VAST);
        self.bounds.laid_over(config)
    }
}
