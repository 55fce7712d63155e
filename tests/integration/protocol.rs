//! The wire: tool definitions, bad input, and configuration.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Home, Server, eventually, fail};

fn tools(flags: &[&str]) -> Value {
    Server::start(flags).request("tools/list", json!({}))["result"].take()
}

#[test]
fn the_tool_list_is_small_and_plain() {
    let (all, core) = (tools(&[]), tools(&["--tools", "core"]));
    assert!(
        all.to_string().len() < 24_000 && core.to_string().len() < 11_000,
        "{} and {}",
        all.to_string().len(),
        core.to_string().len()
    );
    for tool in all["tools"].as_array().unwrap() {
        assert_eq!(
            tool["annotations"]
                .as_object()
                .unwrap()
                .values()
                .filter(|hint| hint.is_boolean())
                .count(),
            4,
            "{tool}"
        );
        assert_eq!(tool["outputSchema"]["required"], json!(["ok"]));
        let properties = tool["inputSchema"]["properties"].as_object().unwrap();
        assert_eq!(
            properties.contains_key("ai_session_id"),
            tool["name"] != "start_ai_session" && tool["name"] != "list_languages"
        );
        assert!(properties.values().all(|property| property["type"].is_string()), "{tool}");
        for (name, property) in properties {
            let is_required =
                tool["inputSchema"]["required"].to_string().contains(&format!("{name:?}"));
            assert_eq!(property["nullable"] == true, !is_required, "{name} in {tool}");
        }
        for rejected in ["\"$ref\"", "\"$schema\"", "\"const\"", "\"format\"", "\"null\"", "Of\""] {
            assert!(!tool.to_string().contains(rejected), "{rejected} in {tool}");
        }
    }
}

#[test]
fn a_group_that_is_off_is_neither_listed_nor_run() {
    let server = Server::start(&["--tools", "core,state"]);
    let listed = server.request("tools/list", json!({})).to_string();
    assert!(listed.contains("\"session_fork\"") && !listed.contains("\"run_submit\""));
    server.call("start_ai_session", json!({})).refused("validation", "ai-sessions");
    assert_eq!(
        server.request("tools/call", json!({"name": "no_such_tool"}))["error"]["code"],
        -32602
    );
}

#[test]
fn a_wrong_argument_is_refused_by_name() {
    let server = Server::start(&[]);
    for (wrong, named) in [
        (json!({"code": null}), "`code` is missing"),
        (json!({"code": 5}), "`code` must be a string"),
        (json!({"timeout": "5 s"}), "`timeout` must be a number"),
        (json!({"max_memory_mb": -1}), "`max_memory_mb` must be a whole number"),
        (json!({"max_output_kb": 1.5}), "`max_output_kb`"),
        (json!({"ai_session_id": 7}), "`ai_session_id` must be a string"),
        (json!({"sesion_id": "x"}), "sesion_id"),
        (json!({"language": "x".repeat(100_000)}), "no language"),
    ] {
        let mut arguments = json!({"language": "python3", "code": "1"});
        arguments.as_object_mut().unwrap().extend(wrong.as_object().unwrap().clone());
        assert!(
            server.call("execute_code", arguments).refused("validation", named).to_string().len()
                < 600
        );
    }
    server.call("session_snapshot", json!({"action": "undo"})).refused("validation", "\"restore\"");
    let tolerated = json!({"language": "py", "code": "1", "session_id": null, "max_output_kb": 8.0, "compact": true, "no_net": true, "provider": null, "max_cpu": 0, "dependencies": ["x"]});
    server.call("execute_code", tolerated).ok().has("notice", "`dependencies` was ignored");
}

#[test]
fn every_bad_line_is_answered_and_the_server_goes_on() {
    let server = Server::start(&[]);
    let quiet: [&[u8]; 3] = [b"", b" \r", br#"{"jsonrpc":"2.0","id":"x","result":{}}"#];
    let answered: [&[u8]; 5] = [b"not json", b"\xff\xfe", b"{\"jsonrpc\":", b"[]", b"{}"];
    quiet.iter().chain(&answered).for_each(|line| server.write_line(line));
    server.request("ping", json!({}));
    let answers: Vec<_> = server
        .unprompted()
        .iter()
        .map(|answer| (answer.get("id").cloned(), answer["error"]["code"].as_i64().unwrap()))
        .collect();
    assert_eq!(answers, [-32700, -32700, -32700, -32600, -32600].map(|code| (None, code)));

    for params in [
        r#"{"name":"execute_code","arguments":{"code":"\ud800"}}"#,
        r#"{"name":5}"#,
        &"[".repeat(100_000),
    ] {
        let pending = server.expect_answer();
        server.write_line(
            format!(
                r#"{{"jsonrpc":"2.0","id":{},"method":"tools/call","params":{params}}}"#,
                pending.id
            )
            .as_bytes(),
        );
        assert!(pending.message().unwrap()["error"]["code"].is_i64());
    }
    assert_eq!(server.request("no/such", json!({}))["error"]["code"], -32601);
    server.session("go");
}

#[test]
fn an_oversized_message_is_refused_under_its_own_id() {
    let session = Server::start(&["--limit", "message_mb=1"]).session("go");
    let write =
        |size: usize| json!({"path": "f", "content": "x".repeat(size), "session_id": session.id});
    session.call("session_write_file", write((1 << 20) - 300)).ok();
    session.call("session_write_file", write(3 << 20)).refused("resource_exhausted", "message_mb");
    let pending = session.server.expect_answer();
    let id_last = json!({"method": "tools/call", "params": {"name": "session_write_file", "arguments": write(1 << 20)}, "jsonrpc": "2.0", "id": pending.id});
    session.server.write_line(id_last.to_string().as_bytes());
    pending.reply().refused("resource_exhausted", "message_mb");
    assert_eq!(session.read("f").len(), (1 << 20) - 300);
}

#[test]
fn a_client_that_does_not_read_holds_up_no_call_and_later_gets_each_reply_whole() {
    const LISTS: u64 = 80;
    let home = Home::new();
    let mut command = home.command(&["serve"]);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (server.stdin.take().unwrap(), server.stdout.take().unwrap());
    let mut send = |id: u64, method: &str, params: Value| {
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        writeln!(input, "{request}").unwrap();
    };
    let client = json!({"name": "t", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    send(0, "initialize", hello);
    // Long replies and short ones, far more than a pipe holds.
    (1..=LISTS).for_each(|id| send(id, if id % 2 == 0 { "ping" } else { "tools/list" }, json!({})));
    send(LISTS + 1, "tools/call", json!({"name": "session_start"}));
    eventually(|| fs::read_dir(home.path("state/sessions")).is_ok_and(|all| all.count() == 1));

    let id_of = |line: String| serde_json::from_str::<Value>(&line).unwrap()["id"].as_u64();
    let mut lines = BufReader::new(output).lines();
    let mut ids: Vec<_> = (0..LISTS + 2).map(|_| id_of(lines.next().unwrap().unwrap())).collect();
    ids.sort_unstable();
    assert_eq!(ids, Vec::from_iter((0..LISTS + 2).map(Some)));
    drop(input);
    assert!(server.wait().unwrap().success());
}

#[test]
fn flags_win_over_the_configuration_file() {
    let home = Home::new();
    fs::create_dir_all(home.path("etc")).unwrap();
    fs::create_dir_all(home.path("data")).unwrap();
    let config = "markers = ['chat']\ntools = ['core']\nmounts = ['../data:/data']\n[limits]\ntimeout_seconds = 7\nmax_timeout_seconds = 8\n";
    fs::write(home.path("etc/c.toml"), config).unwrap();
    let server = home.serve(&[
        "--config",
        home.path("etc/c.toml").to_str().unwrap(),
        "--limit",
        "max_timeout_seconds=9",
    ]);
    assert!(server.request("tools/list", json!({})).to_string().contains("(7 s, up to 9)"));
    let run = |meta| {
        server
            .with_meta(meta)
            .call(
                "execute_code",
                json!({"language": "py", "code": "import os; os.listdir('/data')"}),
            )
            .ok()
    };
    assert_eq!(run(json!({"chat": 1})).text("session_state"), "kept");
    run(json!({"openai/session": "a"})).has("notice", "Nothing was kept");
}

#[test]
fn a_wrong_setting_stops_the_start_and_is_named() {
    let home = Home::new();
    let file = home.path("c.toml");
    for (text, words) in [
        ("session = 'a'\n\n[limits]\ntimeout = 5\n", ["line 4", "unknown field `timeout`"]),
        ("\nmarker = []\n", ["line 2", "`markers`"]),
        ("[limits]\nimages = 'many'\n", ["line 2", "many"]),
        ("mounts = ['data']\n", ["line 1", "HOST:GUEST"]),
        ("[limits]\nmemory_mb = 5000\n", ["memory_mb", "4096"]),
    ] {
        fs::write(&file, text).unwrap();
        let said = fail(home.command(&["serve", "--config"]).arg(&file));
        assert!(words.iter().all(|word| said.contains(word)), "{said}");
    }
    for (flag, word) in [
        ("--limit=speed=1", "timeout_seconds"),
        ("--tools=all", "ai-sessions"),
        ("--config=absent.toml", "absent.toml"),
    ] {
        assert!(fail(&mut home.command(&["serve", flag])).contains(word));
    }
}
