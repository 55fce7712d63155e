//! `cellkeep serve`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::config::{Config, Http};
use super::{Failure, folders};
use crate::mcp::{Group, HttpSettings, Server, serve_http, serve_stdio};
use crate::session::{Keeper, Settings};
use crate::workspace::{Mount, MountSpec};

const TOKEN_VARIABLE: &str = "CELLKEEP_TOKEN";
const SHORTEST_TOKEN: usize = 16;

#[derive(clap::Args)]
pub(super) struct Serve {
    /// A TOML file of settings. Flags take precedence over it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Show a host folder to all sessions, read-only unless it ends in `:rw`. May be repeated
    #[arg(long = "mount", value_name = "HOST:GUEST[:rw]")]
    mounts: Vec<MountSpec>,
    /// Put calls that carry no id or marker into one AI session of this name
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    session: Option<String>,
    /// The groups of tools to offer [default: all]
    #[arg(long, value_name = "GROUPS", value_delimiter = ',')]
    tools: Vec<Group>,
    /// Let sessions install pure Python and JavaScript packages, through your pip and npm
    #[arg(long)]
    allow_install: bool,
    /// A key in `_meta` that marks a conversation, in place of the usual ones. May be repeated
    #[arg(long = "marker", value_name = "KEY")]
    markers: Vec<String>,
    /// Change a limit, as in `timeout_seconds=120`. May be repeated
    #[arg(long = "limit", value_name = "NAME=VALUE", value_parser = name_and_value)]
    limits: Vec<(String, u64)>,
    /// Serve Streamable HTTP at /mcp on this address, such as 127.0.0.1:8750, instead of stdio
    #[arg(long, value_name = "ADDR")]
    http: Option<String>,
    /// Read the bearer token for --http from this file, and not from CELLKEEP_TOKEN
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
}

fn name_and_value(text: &str) -> Result<(String, u64), String> {
    let parsed =
        text.split_once('=').and_then(|(name, value)| Some((name.into(), value.parse().ok()?)));
    parsed
        .ok_or_else(|| "write a limit's name and a whole number, as in timeout_seconds=120".into())
}

impl Serve {
    pub(super) async fn run(self, stop: CancellationToken) -> Result<ExitCode, Failure> {
        let config = self.config()?;
        let (state, runtimes) = (folders::state()?, folders::runtimes()?);
        let mut protected =
            vec![("state folder", state.as_path()), ("runtime folder", runtimes.as_path())];
        protected.extend(self.config.as_deref().map(|file| ("configuration", file)));
        protected.extend(config.http.token_file.as_deref().map(|file| ("token file", file)));
        let mounts = Mount::open_all(&config.mounts, &protected)?;
        let http = self.http.map(|address| http_settings(address, config.http)).transpose()?;
        let keeper = Keeper::open(Settings {
            limits: config.limits,
            mounts,
            named_session: config.session,
            single_client: http.is_none(),
            allow_install: config.allow_install,
            portable: config.portable_memory,
            ..Settings::new(state, runtimes)
        })?;
        keeper.warm();
        let server = Server::new(keeper, &config.tools, &config.markers);
        match http {
            Some(settings) => serve_http(server, settings, stop).await?,
            None => serve_stdio(server, stop).await?,
        }
        Ok(ExitCode::SUCCESS)
    }

    /// The file's settings, with the flags over them.
    fn config(&self) -> Result<Config, Failure> {
        let mut config = self.config.as_deref().map(Config::read).transpose()?.unwrap_or_default();
        config
            .mounts
            .retain(|mount| self.mounts.iter().all(|flagged| flagged.guest != mount.guest));
        config.mounts.extend(self.mounts.iter().cloned());
        config.allow_install |= self.allow_install;
        config.session = self.session.clone().or(config.session);
        config.http.token_file = self.token_file.clone().or(config.http.token_file);
        if !self.tools.is_empty() {
            config.tools.clone_from(&self.tools);
        }
        if !self.markers.is_empty() {
            config.markers.clone_from(&self.markers);
        }
        self.limits.iter().try_for_each(|(name, value)| config.limits.set(name, *value))?;
        config.limits.check()?;
        Ok(config)
    }
}

fn http_settings(address: String, http: Http) -> Result<HttpSettings, Failure> {
    let token = read_token(http.token_file.as_deref())?;
    let drain = Duration::from_secs(http.drain_seconds.into());
    Ok(HttpSettings {
        address,
        token,
        allowed_hosts: http.allowed_hosts,
        allowed_origins: http.allowed_origins,
        drain,
    })
}

fn read_token(file: Option<&Path>) -> Result<String, Failure> {
    let text = match file {
        Some(file) => std::fs::read_to_string(file)
            .map_err(|error| format!("cannot read the token file {}: {error}", file.display()))?,
        None => std::env::var(TOKEN_VARIABLE).map_err(|_| {
            format!("--http needs a bearer token: set {TOKEN_VARIABLE}, or pass --token-file")
        })?,
    };
    let token = text.trim();
    if token.len() < SHORTEST_TOKEN || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(format!("the bearer token must be at least {SHORTEST_TOKEN} ASCII characters with no spaces; `openssl rand -hex 32` makes one").into());
    }
    Ok(token.into())
}
