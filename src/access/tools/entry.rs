//! What the operator writes about one server, and its checks.

use std::collections::BTreeMap;
use std::env::{self, VarError};
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::client::{Endpoint, Program, Target};
use super::policy::Policy;

/// One `[servers.NAME]` table.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ServerEntry {
    pub(super) command: Option<String>,
    pub(super) args: Vec<String>,
    pub(super) env: BTreeMap<String, String>,
    pub(super) cwd: Option<String>,
    pub(super) url: Option<String>,
    pub(super) headers: BTreeMap<String, String>,
    pub(super) allow: Option<Vec<String>>,
    pub(super) ask: Vec<String>,
    #[serde(skip)]
    pub(super) folder: PathBuf,
}

impl ServerEntry {
    /// Takes its relative paths from the folder of the file that it was written in.
    pub(crate) fn anchor(&mut self, folder: &Path) {
        self.folder = folder.into();
    }

    pub(super) fn policy(&self) -> Result<Policy, String> {
        let allow = self.allow.as_ref().ok_or(
            "it must say which tools code may call. Add allow = [\"a_tool\", \"another\"], \
             or allow = [\"*\"] for all",
        )?;
        Policy::new(allow, &self.ask)
    }

    pub(super) fn target(&self) -> Result<Target, String> {
        let has_program_keys = !self.args.is_empty() || !self.env.is_empty() || self.cwd.is_some();
        match (&self.command, &self.url) {
            (Some(_), Some(_)) => Err("it has both a command and a url. Keep one".into()),
            (None, None) => Err("it needs a command or a url".into()),
            (Some(_), None) if !self.headers.is_empty() => {
                Err("headers are for a url. Give a command its settings in env".into())
            }
            (None, Some(_)) if has_program_keys => {
                Err("args, env and cwd are for a command. Give a url its settings in headers"
                    .into())
            }
            (Some(command), None) => self.program(command).map(Target::Program),
            (None, Some(url)) => {
                let headers = expand_values("headers", &self.headers)?;
                Endpoint::new(&expand("url", url)?, &headers).map(Target::Endpoint)
            }
        }
    }

    fn program(&self, command: &str) -> Result<Program, String> {
        let command = expand("command", command)?;
        if command.trim().is_empty() {
            return Err("its command is empty".into());
        }
        if let Some(name) = self.env.keys().find(|it| it.is_empty() || it.contains(['=', '\0'])) {
            let name = name.split('=').next().unwrap_or_default();
            return Err(format!("in env, the name that begins {name:?} is no variable's"));
        }
        let cwd = self.folder.join(expand("cwd", self.cwd.as_deref().unwrap_or("."))?);
        Ok(Program {
            command,
            args: self.args.iter().map(|arg| expand("args", arg)).collect::<Result<_, _>>()?,
            env: expand_values("env", &self.env)?,
            cwd: std::path::absolute(cwd).map_err(|error| format!("its cwd is wrong: {error}"))?,
        })
    }
}

/// Arguments, variables, headers and the URL may all hold secrets.
impl fmt::Debug for ServerEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut entry = f.debug_struct("ServerEntry");
        entry.field("allow", &self.allow).field("ask", &self.ask).finish_non_exhaustive()
    }
}

fn expand_values(
    key: &str,
    table: &BTreeMap<String, String>,
) -> Result<BTreeMap<String, String>, String> {
    table.iter().map(|(name, value)| Ok((name.clone(), expand(key, value)?))).collect()
}

/// Fills in `${NAME}`, `${env:NAME}` and `${NAME:-default}`, as hosts do. `$${` stands for `${`.
fn expand(key: &str, mut text: &str) -> Result<String, String> {
    let mut expanded = String::new();
    while let Some((before, after)) = text.split_once("${") {
        expanded += before;
        if before.ends_with('$') {
            expanded += "{";
            text = after;
            continue;
        }
        let (inside, rest) = after.split_once('}').ok_or_else(|| {
            format!("in {key}, a ${{ has no closing brace. Write $${{ for the text itself")
        })?;
        expanded += &variable(inside).map_err(|cause| format!("in {key}, {cause}"))?;
        text = rest;
    }
    Ok(expanded + text)
}

fn variable(inside: &str) -> Result<String, String> {
    let (name, default) = inside.split_once(":-").map_or((inside, None), |it| (it.0, Some(it.1)));
    let name = name.strip_prefix("env:").unwrap_or(name);
    if name.is_empty() || name.contains([':', '=', '\0']) {
        return Err(format!(
            "${{{name}}} cannot be filled in. Write ${{NAME}} for an environment variable"
        ));
    }
    match (env::var(name), default) {
        (Ok(value), Some(default)) if value.is_empty() => Ok(default.into()),
        (Ok(value), _) => Ok(value),
        (Err(VarError::NotPresent), Some(default)) => Ok(default.into()),
        (Err(VarError::NotPresent), None) => {
            Err(format!("${{{name}}} is used, but cellkeep's environment has no {name}"))
        }
        (Err(VarError::NotUnicode(_)), _) => Err(format!("the variable {name} is not UTF-8")),
    }
}
