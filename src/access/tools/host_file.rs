//! The `mcpServers` JSON in which hosts list their servers.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Map, Value};

use super::ServerEntry;
use super::policy::EVERY_TOOL;
use crate::access::SettingError;

/// The keys with which other hosts hold tools back. `allow = ["*"]` would lend those too.
const TOOL_FILTERS: [&str; 4] = ["disabledTools", "excludeTools", "includeTools", "enabledTools"];

/// Reads the file of `--servers`.
pub(crate) fn read_servers(file: &Path) -> Result<BTreeMap<String, ServerEntry>, SettingError> {
    let name = file.display();
    let bytes = std::fs::read(file).map_err(|error| {
        SettingError(format!("cannot read the list of servers {name}: {error}"))
    })?;
    let mut servers = parse(&bytes)
        .map_err(|cause| SettingError(format!("the list of servers {name} is wrong: {cause}")))?;
    servers.values_mut().for_each(|entry| entry.anchor(file.parent().unwrap_or(file)));
    Ok(servers)
}

fn parse(bytes: &[u8]) -> Result<BTreeMap<String, ServerEntry>, String> {
    // A byte order mark decides, so this also reads the UTF-16 that PowerShell writes.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        return Err("it is not UTF-8".into());
    }
    let root: Value = serde_json::from_slice(&plain_json(text.as_bytes()))
        .map_err(|error| format!("it is not JSON: {error}"))?;
    let listed = ["/mcpServers", "/servers", "/mcp/servers"]
        .iter()
        .find_map(|path| root.pointer(path)?.as_object())
        .ok_or("it has no object \"mcpServers\" or \"servers\"")?;
    let mut servers = BTreeMap::new();
    for (name, value) in listed {
        if value["disabled"] != true && value["enabled"] != false {
            let entry = value.as_object().ok_or("it is not an object".into()).and_then(entry);
            let entry = entry.map_err(|cause| format!("in the server {name:?}, {cause}"))?;
            servers.insert(name.clone(), entry);
        }
    }
    Ok(servers)
}

fn entry(keys: &Map<String, Value>) -> Result<ServerEntry, String> {
    let keys = Keys(keys);
    let url = keys.text(&["url", "serverUrl", "httpUrl"])?;
    let kind = keys.text(&["type", "transport", "transportType"])?.unwrap_or_default();
    match &*kind.to_lowercase().replace(['-', '_'], "") {
        "" | "stdio" | "local" | "http" | "streamablehttp" | "remote" => {}
        "sse" => {
            return Err("the type \"sse\" is the old HTTP transport, which cellkeep does not \
                        speak. Use the server's Streamable HTTP url, often /mcp, with \
                        \"type\": \"http\""
                .into());
        }
        _ => return Err(format!("the type {kind:?} is unknown. Write \"stdio\" or \"http\"")),
    }
    let allow = keys.list("allow")?.ok_or(
        "nothing says which tools code may call. Add \"allow\": [\"a_tool\", \"another\"], or \
         \"allow\": [\"*\"] for all, or leave the server out with \"disabled\": true",
    )?;
    keys.check_others(&allow)?;
    Ok(ServerEntry {
        command: keys.text(&["command"])?,
        args: keys.list("args")?.unwrap_or_default(),
        env: keys.table("env")?,
        cwd: keys.text(&["cwd"])?,
        url,
        headers: keys.table("headers")?,
        allow: Some(allow),
        ask: keys.list("ask")?.unwrap_or_default(),
        ..ServerEntry::default()
    })
}

/// An entry's keys. No error quotes a value, which may be a secret.
struct Keys<'a>(&'a Map<String, Value>);

impl Keys<'_> {
    fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key).filter(|value| !value.is_null())
    }

    /// The first of `spellings` that is there.
    fn text(&self, spellings: &[&str]) -> Result<Option<String>, String> {
        let found = spellings.iter().find_map(|key| Some((key, self.get(key)?)));
        let text = found.map(|(key, value)| {
            value.as_str().map(String::from).ok_or_else(|| format!("{key:?} must be a string"))
        });
        text.transpose()
    }

    fn list(&self, key: &str) -> Result<Option<Vec<String>>, String> {
        let list = self.get(key).map(|value| {
            let items = value.as_array().and_then(|items| items.iter().map(scalar).collect());
            items.ok_or_else(|| format!("{key:?} must be a list of strings"))
        });
        list.transpose()
    }

    fn table(&self, key: &str) -> Result<BTreeMap<String, String>, String> {
        let Some(value) = self.get(key) else { return Ok(BTreeMap::new()) };
        let table = value.as_object().and_then(|table| {
            let set = table.iter().filter(|(_, value)| !value.is_null());
            set.map(|(name, value)| Some((name.clone(), scalar(value)?))).collect()
        });
        table.ok_or_else(|| format!("{key:?} must be an object of strings"))
    }

    /// Other hosts' keys are ignored, unless that would change what is lent or how it runs.
    fn check_others(&self, allow: &[String]) -> Result<(), String> {
        if self.get("envFile").is_some() {
            return Err("\"envFile\" is not supported. Put its variables in \"env\"".into());
        }
        let is_mistyped_ask = |key: &&String| {
            *key != "ask" && strsim::damerau_levenshtein(&key.to_lowercase(), "ask") <= 1
        };
        if let Some(key) = self.0.keys().find(is_mistyped_ask) {
            return Err(format!("the key {key:?} is unknown. Write \"ask\""));
        }
        let filters = |key: &&&str| self.get(key).is_some_and(|it| it.get(0).is_some());
        match TOOL_FILTERS.iter().find(filters) {
            Some(key) if allow.iter().any(|name| name == EVERY_TOOL) => Err(format!(
                "{key:?} is not supported, so \"*\" would lend more than it does. Name the \
                 tools in \"allow\""
            )),
            _ => Ok(()),
        }
    }
}

/// People write a port or a switch without quotes.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(switch) => Some(switch.to_string()),
        // `3.10` would become `3.1`.
        Value::Number(number) if !number.is_f64() => Some(number.to_string()),
        _ => None,
    }
}

/// Blanks the comments and trailing commas that VS Code allows. An error's position stays true.
fn plain_json(text: &[u8]) -> Vec<u8> {
    let mut plain = text.to_vec();
    let (mut at, mut comma) = (0, None);
    while let Some(rest @ [first, ..]) = text.get(at..) {
        let comment = match rest {
            [b'/', b'/', ..] => Some(memchr::memchr(b'\n', rest).unwrap_or(rest.len())),
            [b'/', b'*', inside @ ..] => memchr::memmem::find(inside, b"*/").map(|end| end + 4),
            _ => None,
        };
        if let Some(length) = comment {
            let blanked = plain[at..at + length].iter_mut().filter(|byte| **byte != b'\n');
            blanked.for_each(|byte| *byte = b' ');
            at += length;
            continue;
        }
        if let (b'}' | b']', Some(comma)) = (first, comma) {
            plain[comma] = b' ';
        }
        if !first.is_ascii_whitespace() {
            comma = (*first == b',').then_some(at);
        }
        at += 1;
        if *first == b'"' {
            while let Some(&byte) = text.get(at) {
                at += if byte == b'\\' { 2 } else { 1 };
                if byte == b'"' {
                    break;
                }
            }
        }
    }
    plain
}
