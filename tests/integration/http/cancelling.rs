//! Cancellation, which differs between the revisions that have a handshake and those that do not.

use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Http, TOKEN};
use crate::support::{Home, eventually};

const UNTIL_GO: &str = "open('began', 'w').close(); ending = 'cancelled'\nwhile not os.path.exists('go'): time.sleep(0.01)\nending = 'finished'";

/// Makes the handshake, and gives the header that the client then sends.
fn introduce(server: &Http, name: &str) -> String {
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": name, "version": "1"}});
    let mut stream = send(server, "", &json!({"id": 0, "method": "initialize", "params": hello}));
    let answer = answer(&mut stream);
    let header = answer.lines().find(|line| line.starts_with("mcp-session-id")).expect(&answer);
    format!("{header}\r\nMCP-Protocol-Version: 2025-06-18\r\n")
}

fn send(server: &Http, headers: &str, message: &Value) -> TcpStream {
    let (mut stream, mut message) = (server.connect(), message.clone());
    message["jsonrpc"] = "2.0".into();
    let length = message.to_string().len();
    write!(stream, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\nAccept: application/json, text/event-stream\r\nContent-Type: application/json\r\nConnection: close\r\n{headers}Content-Length: {length}\r\n\r\n{message}").unwrap();
    stream
}

fn answer(stream: &mut TcpStream) -> String {
    std::io::read_to_string(stream).unwrap()
}

fn cell(code: &str, meta: Value) -> Value {
    let mut params = json!({"name": "execute_code", "arguments": {"language": "py", "code": code, "timeout": 600}, "_meta": meta});
    params["_meta"]["openai/session"] = "a".into();
    json!({"id": 7, "method": "tools/call", "params": params})
}

/// Starts a cell that runs until the file `go` is there, and gives its connection and that path.
fn begin(
    home: &Home,
    server: &Http,
    headers: &str,
    meta: Value,
) -> (TcpStream, std::path::PathBuf) {
    let reply = server.python("import os, time");
    let workspace =
        home.path("state/sessions").join(reply.text("session_id")).join("contents/workspace");
    let stream = send(server, headers, &cell(UNTIL_GO, meta));
    eventually(|| workspace.join("began").exists());
    (stream, workspace.join("go"))
}

fn cancel(server: &Http, headers: &str) {
    let message = json!({"method": "notifications/cancelled", "params": {"requestId": 7}});
    assert!(answer(&mut send(server, headers, &message)).starts_with("HTTP/1.1 202"));
}

#[test]
fn an_older_client_cancels_its_own_call_by_a_notification() {
    let home = Home::new();
    let server = Http::start(&home, "");
    let client = introduce(&server, "one");
    let (mut stream, _) = begin(&home, &server, &client, json!({}));
    cancel(&server, &client);
    assert!(answer(&mut stream).contains("The cell was cancelled"));
}

#[test]
fn neither_a_dropped_connection_nor_another_client_cancels_an_older_clients_call() {
    for meta in [json!({}), json!({"progressToken": 1})] {
        let home = Home::new();
        let server = Http::start(&home, "");
        let (stream, go) = begin(&home, &server, &introduce(&server, "one"), meta);
        cancel(&server, &introduce(&server, "one"));
        cancel(&server, "");
        drop(stream);
        // Long enough for a cancel to have been delivered.
        std::thread::sleep(Duration::from_millis(500));
        std::fs::write(go, "").unwrap();
        assert_eq!(server.python("ending").text("result"), "'finished'");
    }
}

#[test]
fn a_current_client_cancels_by_closing_its_connection() {
    let home = Home::new();
    let server = Http::start(&home, "");
    let headers =
        "MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: tools/call\r\nMcp-Name: execute_code\r\n";
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "one", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    drop(begin(&home, &server, headers, meta));
    assert_eq!(server.python("ending").text("result"), "'cancelled'");
}

#[test]
fn a_host_is_known_in_later_calls_by_its_handshake() {
    let home = Home::new();
    let server = Http::start(&home, "");
    let draw = cell("import matplotlib.pyplot as plt; plt.plot([1]);", json!({}));
    for (name, is_structured) in [("codex-mcp-client", false), ("another", true)] {
        let answer = answer(&mut send(&server, &introduce(&server, name), &draw));
        assert_eq!(answer.contains("structuredContent"), is_structured);
    }
}
