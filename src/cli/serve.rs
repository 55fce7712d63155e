//! `cellkeep serve`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::CommandError;
use super::config::{Config, Http};
use super::flags::Bounds;
use crate::mcp::{Group, HttpSettings, Server, serve_http, serve_stdio};
use crate::session::{Keeper, Settings, raise_descriptor_limit};

const TOKEN_VARIABLE: &str = "CELLKEEP_TOKEN";
const SHORTEST_TOKEN: usize = 16;

#[derive(clap::Args)]
pub(super) struct Serve {
    #[command(flatten)]
    bounds: Bounds,
    /// Put calls that carry no id or marker into one AI session of this name
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    session: Option<String>,
    /// Let calls that carry no id or marker share one new session. For hosts that start a server
    /// for each chat
    #[arg(long, conflicts_with = "http")]
    remember: bool,
    /// The groups of tools to offer [default: all]
    #[arg(long, value_name = "GROUPS", value_delimiter = ',')]
    tools: Vec<Group>,
    /// Let sessions install pure Python and JavaScript packages, through your pip and npm
    #[arg(long)]
    allow_install: bool,
    /// A key in `_meta` that marks a conversation, in place of the usual ones. May be repeated
    #[arg(long = "marker", value_name = "KEY")]
    markers: Vec<String>,
    /// Serve Streamable HTTP at /mcp on this address, such as 127.0.0.1:8750, instead of stdio
    #[arg(long, value_name = "ADDR")]
    http: Option<String>,
    /// Read the bearer token for --http from this file, and not from CELLKEEP_TOKEN
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
}

impl Serve {
    pub(super) async fn run(self, stop: CancellationToken) -> Result<ExitCode, CommandError> {
        let config = self.config()?;
        let settings = config.settings()?;
        if config.remember && self.http.is_some() {
            return Err("`remember` cannot be used with --http, where it would put all clients in one session".into());
        }
        let remember = config.remember;
        let http = self.http.map(|address| http_settings(address, config.http)).transpose()?;
        raise_descriptor_limit();
        let keeper =
            Keeper::open(Settings { single_client: http.is_none(), remember, ..settings })?;
        keeper.warm();
        let server = Server::new(keeper, &config.tools, &config.markers);
        match http {
            Some(settings) => serve_http(server, settings, stop).await?,
            None => serve_stdio(server, stop).await?,
        }
        Ok(ExitCode::SUCCESS)
    }

    /// The file's settings, with the flags over them.
    fn config(&self) -> Result<Config, CommandError> {
        let mut config = self.bounds.config()?;
        config.remember |= self.remember;
        config.allow_install |= self.allow_install;
        config.session = self.session.clone().or(config.session);
        config.http.token_file = self.token_file.clone().or(config.http.token_file);
        if !self.tools.is_empty() {
            config.tools.clone_from(&self.tools);
        }
        if !self.markers.is_empty() {
            config.markers.clone_from(&self.markers);
        }
        Ok(config)
    }
}

fn http_settings(address: String, http: Http) -> Result<HttpSettings, CommandError> {
    let token = read_token(http.token_file.as_deref())?;
    let drain = Duration::from_secs(http.drain_seconds.into());
    Ok(HttpSettings {
        address,
        token,
        allowed_hosts: http.allowed_hosts,
        allowed_origins: http.allowed_origins,
        drain,
        idle: Duration::from_secs(http.idle_seconds.get().into()),
    })
}

fn read_token(file: Option<&Path>) -> Result<String, CommandError> {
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
