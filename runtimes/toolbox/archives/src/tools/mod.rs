//! The command `tools`, which finds and calls the tools that the operator lends.

mod arguments;

use std::io::{self, Write};

use posix::host::{ServiceError, call_service};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::Status;
use crate::console::{self, Stdout, reason};

const USAGE: &str = "\
Usage: tools search WORDS [--limit N] [--json]
       tools list [SERVER] [--json]
       tools help SERVER.TOOL [--json]
       tools call SERVER.TOOL [JSON | - | NAME=VALUE...]
A call prints the tool's JSON or text. - reads the arguments from standard input. A VALUE gets the
type that the tool asks for, and NAME:=JSON gives any other. Calls overlap under & or xargs -P.";
const NOTHING_LENT: &str = "The operator has lent no tools to this sandbox.";
/// How much of a description a list shows.
const SUMMARY_BYTES: usize = 160;

/// The words for standard error.
struct Failure(String);

impl From<String> for Failure {
    fn from(words: String) -> Self {
        Self(words)
    }
}

impl From<ServiceError> for Failure {
    fn from(error: ServiceError) -> Self {
        Self(error.message)
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        ServiceError::from(error).into()
    }
}

type Result<T> = std::result::Result<T, Failure>;

#[derive(Deserialize)]
struct Tool {
    description: Option<String>,
    signature: String,
    help: String,
}

pub fn run() -> Status {
    let words = std::env::args_os().skip(1).map(|word| word.into_string());
    let words = words.collect::<std::result::Result<Vec<_>, _>>();
    let words = words.map_err(|word| Failure(format!("{} is not UTF-8", word.display())));
    words.and_then(dispatch).unwrap_or_else(|Failure(words)| {
        warn!("tools: {words}");
        1
    })
}

fn dispatch(mut words: Vec<String>) -> Result<Status> {
    let wants_help = words.iter().any(|word| word == "--help" || word == "-h");
    let is_call = words.first().is_some_and(|word| word == "call");
    let as_json = !is_call && words.extract_if(.., |word| word == "--json").count() > 0;
    let (command, rest) = words.split_first().map_or(("help", &[][..]), |(a, b)| (a.as_str(), b));
    match (command, rest) {
        ("call" | "help", [name, _, ..]) if wants_help => help(name, as_json),
        _ if wants_help => usage(),
        ("help", []) => usage(),
        ("search", query) => search(query, as_json),
        ("list", []) => list(&servers()?, as_json),
        ("list", [_]) => list(rest, as_json),
        ("help", [name]) if servers()?.contains(name) => list(rest, as_json),
        ("help", [name]) => help(name, as_json),
        ("call", [name, arguments @ ..]) => call(name, arguments),
        _ => {
            warn!("tools: cannot understand '{}'\n{USAGE}", words.join(" "));
            Ok(2)
        }
    }
}

fn servers() -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Access {
        servers: Vec<String>,
    }
    Ok(call_service::<Access>("access", &Value::Null, &[])?.0.servers)
}

fn ask(service: &str, header: &Value) -> Result<Vec<u8>> {
    Ok(call_service::<IgnoredAny>(service, header, &[])?.1)
}

/// The header that names `SERVER.TOOL`. Either part may have dots of its own.
fn address(name: &str) -> Result<Value> {
    let servers = servers()?;
    if servers.is_empty() {
        return Err(Failure(NOTHING_LENT.into()));
    }
    let splits = || name.rmatch_indices('.').map(|(at, _)| (&name[..at], &name[at + 1..]));
    let known = splits().find(|(server, _)| servers.iter().any(|known| known == server));
    let (server, tool) = known.or_else(|| name.split_once('.')).ok_or_else(|| {
        format!("'{name}' is not SERVER.TOOL. The servers are: {}", servers.join(", "))
    })?;
    Ok(json!({ "server": server, "tool": tool }))
}

fn usage() -> Result<Status> {
    match servers()?.join(", ").as_str() {
        "" => say!("{USAGE}\n{NOTHING_LENT}"),
        names => say!("{USAGE}\nServers: {names}"),
    }
    Ok(0)
}

fn search(words: &[String], as_json: bool) -> Result<Status> {
    #[derive(Deserialize)]
    struct Found {
        tools: Vec<Tool>,
        more: u64,
        unavailable: Vec<Unavailable>,
    }
    #[derive(Deserialize)]
    struct Unavailable {
        server: String,
        error: String,
    }
    let header = search_header(words).map_err(|error| format!("{error}\n{USAGE}"))?;
    if servers()?.is_empty() {
        return Err(Failure(NOTHING_LENT.into()));
    }
    let body = ask("tools_search", &header)?;
    let Found { tools, more, unavailable } = serde_json::from_slice(&body)?;
    if as_json {
        print_line(&body);
        return Ok(0);
    }
    tools.iter().for_each(summarize);
    for Unavailable { server, error } in &unavailable {
        warn!("tools: {server} was not searched: {error}");
    }
    if more > 0 {
        warn!("tools: {more} more match. Add words, or give --limit");
    } else if tools.is_empty() {
        warn!("tools: nothing matches. `tools list` shows every tool");
    }
    Ok(Status::from(tools.is_empty()))
}

fn search_header(words: &[String]) -> std::result::Result<Value, lexopt::Error> {
    use lexopt::prelude::*;
    let (mut header, mut query) = (json!({}), Vec::new());
    let mut parser = lexopt::Parser::from_args(words);
    while let Some(argument) = parser.next()? {
        match argument {
            Long("limit") => header["limit"] = json!(parser.value()?.parse::<u32>()?),
            Value(word) => query.push(word.string()?),
            _ => return Err(argument.unexpected()),
        }
    }
    header["query"] = json!(query.join(" "));
    Ok(header)
}

/// A server that fails does not hide the others.
fn list(servers: &[String], as_json: bool) -> Result<Status> {
    if servers.is_empty() {
        return Err(Failure(NOTHING_LENT.into()));
    }
    let (mut status, mut entries) = (0, Vec::new());
    for server in servers {
        match ask("tools_list", &json!({ "server": server })) {
            Ok(body) if as_json => {
                // The lists are joined as text, which keeps the numbers in their schemas exact.
                if let [b'[', inside @ .., b']'] = body.trim_ascii() {
                    entries.push(inside.trim_ascii().to_vec());
                }
            }
            Ok(body) => serde_json::from_slice::<Vec<Tool>>(&body)?.iter().for_each(summarize),
            Err(Failure(words)) => {
                warn!("tools: {words}");
                status = 1;
            }
        }
    }
    if as_json {
        entries.retain(|entry| !entry.is_empty());
        print_line(&[b"[", &entries.join(&b',')[..], b"]"].concat());
    }
    Ok(status)
}

fn summarize(tool: &Tool) {
    let description = tool.description.as_deref().unwrap_or_default();
    let line = description.trim().lines().next().unwrap_or_default();
    let shown = &line[..line.floor_char_boundary(SUMMARY_BYTES)];
    let ellipsis = if shown == line { "" } else { "..." };
    say!("{}", format!("{}  {shown}{ellipsis}", tool.signature).trim_end());
}

fn help(name: &str, as_json: bool) -> Result<Status> {
    let body = ask("tool_describe", &address(name)?)?;
    if as_json {
        print_line(&body);
    } else {
        print_line(serde_json::from_slice::<Tool>(&body)?.help.as_bytes());
    }
    Ok(0)
}

fn call(name: &str, words: &[String]) -> Result<Status> {
    let address = address(name)?;
    let arguments = match words {
        [] => "{}".into(),
        [dash] if dash == "-" => {
            let text = io::read_to_string(io::stdin());
            let text = text.map_err(|error| format!("standard input: {}", reason(&error)))?;
            arguments::from_json(&text)?
        }
        [text] if text.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '[']) => {
            arguments::from_json(text)?
        }
        [option, ..] if option.starts_with("--") => {
            return Err(Failure(format!("a call takes no option such as {option}\n{USAGE}")));
        }
        pairs => {
            let tool: Value = serde_json::from_slice(&ask("tool_describe", &address)?)?;
            arguments::from_pairs(pairs, &tool["input_schema"])?
        }
    };
    print_line(&call_service::<IgnoredAny>("tool_call", &address, arguments.as_bytes())?.1);
    Ok(0)
}

fn print_line(bytes: &[u8]) {
    console::written(Stdout.write_all(bytes));
    if bytes.last().is_some_and(|last| *last != b'\n') {
        say!("");
    }
}
