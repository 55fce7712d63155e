//! `serve --http`, on loopback.

mod cancelling;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Home, Reply, eventually, fail};

const TOKEN: &str = "a-token-for-these-tests";

struct Http {
    process: Child,
    log: BufReader<ChildStderr>,
    url: String,
}

impl Http {
    fn start(home: &Home, config: &str) -> Self {
        Self::logging(home, config, "error")
    }

    fn logging(home: &Home, config: &str, level: &str) -> Self {
        Self::spawn(Self::command(home, config, level))
    }

    fn command(home: &Home, config: &str, level: &str) -> Command {
        std::fs::write(home.path("token"), format!("{TOKEN}\n")).unwrap();
        std::fs::write(home.path("c.toml"), format!("[http]\ntoken_file = 'token'\n{config}"))
            .unwrap();
        let mut command = home.command(&["serve", "--http", "127.0.0.1:0", "--config"]);
        command.arg(home.path("c.toml")).env("CELLKEEP_LOG", format!("cellkeep=info,{level}"));
        command
    }

    fn spawn(mut command: Command) -> Self {
        let mut process = command.stdin(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut log, mut line) = (BufReader::new(process.stderr.take().unwrap()), String::new());
        while !line.contains("http://") && log.read_line(&mut line).unwrap() > 0 {}
        Self { process, log, url: line[line.find("http://").expect(&line)..].trim().into() }
    }

    fn connect(&self) -> TcpStream {
        TcpStream::connect(self.url.split('/').nth(2).unwrap()).unwrap()
    }

    fn agent() -> ureq::Agent {
        ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into()
    }

    fn post(&self, headers: &[(&str, &str)], body: &str) -> (u16, String) {
        let request = Self::agent()
            .post(&self.url)
            .header("Content-Type", "application/json")
            .header("Accept", "application/json, text/event-stream");
        let mut response = headers
            .iter()
            .fold(request, |request, (name, value)| request.header(*name, *value))
            .send(body)
            .unwrap();
        assert!(response.headers().get("mcp-session-id").is_none());
        (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
    }

    fn authorised(&self, headers: &[(&str, &str)], body: &str) -> (u16, String) {
        self.post(&[&[("Authorization", &*format!("Bearer {TOKEN}"))], headers].concat(), body)
    }

    fn call(&self, meta: Value, tool: &str, arguments: Value) -> Reply {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments, "_meta": meta}});
        let (_, body) = self.authorised(&[], &request.to_string());
        Reply::of(serde_json::from_str::<Value>(&body).expect(&body)["result"].take())
    }

    fn python(&self, code: &str) -> Reply {
        self.call(
            json!({"openai/session": "a"}),
            "execute_code",
            json!({"language": "py", "code": code, "timeout": 600}),
        )
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;

#[test]
fn only_the_health_route_is_open_and_the_token_is_never_logged() {
    let home = Home::new();
    let mut server = Http::logging(&home, "", "rmcp=trace,axum=trace,cellkeep=trace");
    for wrong in [
        "",
        "Bearer",
        "Bearer wrong",
        &format!("Bearer {TOKEN}x"),
        &format!("Basic {TOKEN}"),
        TOKEN,
    ] {
        assert_eq!(server.post(&[("Authorization", wrong)], PING).0, 401, "{wrong}");
    }
    assert_eq!((server.post(&[], PING).0, server.authorised(&[], PING).0), (401, 200));
    assert_eq!(
        Http::agent().get(server.url.replace("/mcp", "/health")).call().unwrap().status(),
        200
    );
    // The log passes through a queue, which a kill would drop.
    let mut log = String::new();
    while !log.contains("rmcp") && server.log.read_line(&mut log).unwrap() > 0 {}
    server.process.kill().unwrap();
    server.log.read_to_string(&mut log).unwrap();
    assert!(log.contains("rmcp") && !log.contains(TOKEN), "{log}");
}

#[test]
fn a_refusal_waits_for_a_late_body_and_keeps_the_connection() {
    let home = Home::new();
    let server = Http::start(&home, "");
    let mut stream = server.connect();
    for (path, token) in [("/mcp", "wrong"), ("/mcp", TOKEN), ("/other", TOKEN)] {
        let headers = format!("Host: other.example\r\nAuthorization: Bearer {token}");
        let length = PING.len();
        write!(stream, "POST {path} HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\n\r\n")
            .unwrap();
        std::thread::sleep(Duration::from_millis(100));
        stream.write_all(PING.as_bytes()).unwrap();
    }
    stream.write_all(b"GET /health HTTP/1.1\r\nConnection: close\r\n\r\n").unwrap();
    let mut replies = String::new();
    stream.read_to_string(&mut replies).unwrap();
    let statuses: Vec<_> = replies.split("HTTP/1.1 ").skip(1).map(|reply| &reply[..3]).collect();
    assert_eq!(statuses, ["401", "403", "404", "200"]);
}

#[test]
fn it_does_not_start_without_a_good_token() {
    let home = Home::new();
    let serve = || home.command(&["serve", "--http", "127.0.0.1:0"]);
    assert!(fail(serve().env_remove("CELLKEEP_TOKEN")).contains("CELLKEEP_TOKEN"));
    let said = fail(serve().env("CELLKEEP_TOKEN", "hunter2"));
    assert!(said.contains("at least 16") && !said.contains("hunter2"));
}

#[test]
fn host_and_origin_are_checked() {
    let home = Home::new();
    let server = Http::start(
        &home,
        "allowed_hosts = ['notebook.example']\nallowed_origins = ['https://app.example:443']",
    );
    for (header, value, status) in [
        ("Host", "other.example", 403),
        ("Host", "notebook.example", 200),
        ("Origin", "https://other.example", 403),
        ("Origin", "null", 403),
        ("Origin", "https://app.example", 200),
        ("Origin", "http://localhost:3000", 200),
    ] {
        assert_eq!(server.authorised(&[(header, value)], PING).0, status, "{header}: {value}");
    }
}

#[test]
fn bad_bodies_are_answered_and_large_ones_are_taken_up_to_the_limit() {
    let home = Home::new();
    let server = Http::start(&home, "[limits]\nmessage_mb = 5");
    for (body, code) in [("not json", -32700), ("[]", -32600), (r#"{"id": 1.5}"#, -32600)] {
        let (status, answer) = server.authorised(&[], body);
        let answer: Value = serde_json::from_str(&answer).unwrap();
        assert_eq!((status, &answer["error"]["code"], answer.get("id")), (400, &json!(code), None));
    }
    assert_eq!(
        server.authorised(&[], &format!("{PING}{}", " ".repeat((5 << 20) - PING.len()))).0,
        200
    );
    assert_eq!(
        server.authorised(&[], &format!("{PING}{}", " ".repeat((5 << 20) - PING.len() + 1))).0,
        413
    );
}

#[test]
fn two_servers_take_a_conversations_calls_in_turn_and_list_nothing_unbound() {
    let home = Home::new();
    let servers = [Http::start(&home, ""), Http::start(&home, "")];
    servers[0].python("n = 0").ok();
    for (count, server) in (1..=6).zip(servers.iter().cycle()) {
        assert_eq!(server.python("n += 1; n").text("result"), count.to_string());
    }
    servers[0].call(json!({}), "session_start", json!({})).ok();
    assert_eq!(servers[0].call(json!({}), "session_list", json!({}))["sessions"], json!([]));
}

#[cfg(unix)]
#[test]
fn on_sigterm_a_call_may_finish_and_one_that_does_not_is_cancelled_and_saved() {
    for (config, finishes) in [("drain_seconds = 600", true), ("drain_seconds = 0", false)] {
        let home = Home::new();
        let mut server = Http::start(&home, config);
        let workspace = home
            .path("state/sessions")
            .join(server.python("import os, time").text("session_id"))
            .join("contents/workspace");
        let reply = std::thread::scope(|scope| {
            let call = scope.spawn(|| server.python("x = 7; open('began', 'w').close()\nwhile not os.path.exists('go'): time.sleep(0.01)"));
            eventually(|| workspace.join("began").exists());
            crate::support::signal(server.process.id(), "TERM");
            if finishes {
                eventually(|| {
                    Http::agent().get(server.url.replace("/mcp", "/health")).call().is_err()
                });
                std::fs::write(workspace.join("go"), "").unwrap();
            }
            call.join().unwrap()
        });
        assert_eq!(reply["ok"], finishes);
        assert!(server.process.wait().unwrap().success());
        assert_eq!(Http::start(&home, "").python("x").text("result"), "7");
    }
}

#[cfg(unix)]
#[test]
fn a_crowd_of_calls_waits_for_descriptors_and_none_fails() {
    let home = Home::new();
    let server =
        Http::spawn(crate::support::under_ulimit("-n 256", &Http::command(&home, "", "error")));
    // Idle connections take every place first.
    let _idle: Vec<_> = (0..200).map(|_| server.connect()).collect();
    let code = "const fs = require('fs'); fs.writeFileSync('f', 'x'); fs.readFileSync('f', 'utf8')";
    std::thread::scope(|scope| {
        for chat in 0..400 {
            let (server, meta) = (&server, json!({"threadId": chat.to_string()}));
            scope.spawn(move || match chat % 2 {
                0 => server
                    .call(meta, "execute_code", json!({"language": "node", "code": code}))
                    .ok(),
                _ => server
                    .call(meta, "session_write_file", json!({"path": "f", "content": ""}))
                    .ok(),
            });
        }
    });
}

#[test]
fn an_idle_or_stalled_connection_is_closed_and_one_that_waits_for_its_call_is_not() {
    let home = Home::new();
    let server = Http::start(&home, "idle_seconds = 1");
    let upload = |length| {
        format!(
            "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\nAccept: application/json, text/event-stream\r\nContent-Type: application/json\r\nContent-Length: {length}\r\n\r\n{{"
        )
    };
    let sent = ["", "GET /hea", "GET /health HTTP/1.1\r\n\r\n", &upload(100), &upload(1_000_000)];
    let streams = sent.map(|bytes| {
        let mut stream = server.connect();
        stream.write_all(bytes.as_bytes()).unwrap();
        stream
    });
    assert_eq!(server.python("import time; time.sleep(3); 'late'").text("result"), "'late'");
    for mut stream in streams {
        stream.set_read_timeout(Some(crate::support::PATIENCE)).unwrap();
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
}

#[test]
fn a_browser_on_an_allowed_origin_is_let_in_and_one_on_another_is_not() {
    let home = Home::new();
    let server = Http::start(&home, "allowed_origins = ['https://app.example:443']");
    for (origin, is_allowed) in [("https://app.example", true), ("https://other.example", false)] {
        let preflight = Http::agent()
            .options(&server.url)
            .header("Origin", origin)
            .header("Access-Control-Request-Method", "POST")
            .header("Access-Control-Request-Headers", "authorization,content-type")
            .call()
            .unwrap();
        let without_token =
            Http::agent().post(&server.url).header("Origin", origin).send(PING).unwrap();
        assert_eq!(
            (preflight.status().as_u16(), without_token.status().as_u16()),
            (if is_allowed { 204 } else { 403 }, 401)
        );
        let header = |response: &ureq::http::Response<_>, name| {
            response
                .headers()
                .get(format!("access-control-{name}"))
                .map(|value| value.to_str().unwrap().to_owned())
        };
        let if_allowed = |value: &str| is_allowed.then(|| value.to_owned());
        assert_eq!(header(&preflight, "allow-headers"), if_allowed("authorization,content-type"));
        assert_eq!(header(&preflight, "allow-origin"), if_allowed(origin));
        assert_eq!(header(&without_token, "allow-origin"), if_allowed(origin));
    }
}
