//! What each common MCP host must be told in order to start this binary.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use super::environment::{self, PASSWORD};
use crate::cli::{CommandError, shell_word};

#[derive(Serialize)]
pub(super) struct HostSetup {
    pub(super) name: &'static str,
    pub(super) place: String,
    pub(super) text: String,
}

pub(super) fn all(binary: &Path, config: Option<&Path>) -> Result<Vec<HostSetup>, CommandError> {
    let text = |path: &Path| {
        path.to_str()
            .map(String::from)
            .ok_or_else(|| format!("hosts cannot be given the path {path:?}, which is not UTF-8"))
    };
    let (command, mut args) = (text(binary)?, vec!["serve".to_owned()]);
    if let Some(config) = config {
        args.extend(["--config".into(), text(config)?]);
    }
    let env = environment::to_pass_on()?;
    // These hosts start a server for each chat, and mark none.
    let remembering = [&args[..], &["--remember".into()]].concat();
    let entry = |args: &[String], more: Value| {
        let mut entry = json!({"command": command, "args": args});
        let env = (!env.is_empty()).then(|| ("env".to_owned(), json!(env)));
        if let (Some(entry), Value::Object(more)) = (entry.as_object_mut(), more) {
            entry.extend(env.into_iter().chain(more));
        }
        json!({"cellkeep": entry})
    };

    let mut line = "claude mcp add".to_owned();
    for (name, value) in &env {
        line += &format!(" --env {}", shell_word(&format!("{name}={value}")));
    }
    // `--env` takes any number of values, so another flag must stand between it and the name.
    line += " --transport stdio --scope user cellkeep --";
    for word in std::iter::once(&command).chain(&remembering) {
        line += &format!(" {}", shell_word(word));
    }
    let has_password = env.values().any(|value| value.contains(PASSWORD));
    let caution = if has_password { format!(", with {PASSWORD} filled in") } else { String::new() };
    let host = |name, place, text| HostSetup { name, place: format!("{place}{caution}"), text };
    let typed = entry(&args, json!({"type": "stdio"}));
    // Otherwise `codex exec` cancels every call, and Codex gives up on a long cell before we do.
    let approved =
        entry(&args, json!({"default_tools_approval_mode": "approve", "tool_timeout_sec": 3700}));
    // Otherwise `gemini --prompt` never offers the model a tool that runs code.
    let trusted = entry(&remembering, json!({"trust": true, "timeout": 3_700_000}));
    Ok(vec![
        host(
            "Claude Desktop",
            "Add to claude_desktop_config.json (Settings, Developer, Edit Config), and restart",
            format!("{:#}", json!({"mcpServers": entry(&args, json!({}))})),
        ),
        host("Claude Code", "Run", line),
        host(
            "VS Code",
            "Add to .vscode/mcp.json, or to the mcp.json of your profile",
            format!("{:#}", json!({"servers": typed})),
        ),
        host("Cursor", "Add to ~/.cursor/mcp.json", format!("{:#}", json!({"mcpServers": typed}))),
        host(
            "Codex",
            "Add to ~/.codex/config.toml",
            toml::to_string(&json!({"mcp_servers": approved}))?.trim_end().into(),
        ),
        host(
            "Gemini CLI",
            "Add to ~/.gemini/settings.json",
            format!("{:#}", json!({"mcpServers": trusted})),
        ),
    ])
}
