use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{Pending, Reply, Server, eventually};

/// A session as one server's client sees it. It keeps that server alive.
#[derive(Clone)]
pub struct Session {
    pub server: Server,
    pub language: String,
    pub id: String,
}

impl Session {
    /// A session on a server of its own.
    #[track_caller]
    pub fn start(language: &str) -> Self {
        Server::start(&[]).session(language)
    }

    /// The same session, through another server.
    pub fn on(&self, server: &Server) -> Self {
        Self { server: server.clone(), ..self.clone() }
    }

    /// The same session, with cells in another language.
    pub fn speaking(&self, language: &str) -> Self {
        Self { language: language.into(), ..self.clone() }
    }

    /// The session whose id is in `reply`.
    #[track_caller]
    pub fn sibling(&self, reply: Reply) -> Self {
        Self { id: reply.ok().text("session_id").into(), ..self.clone() }
    }

    pub fn begin_call(&self, tool: &str, mut arguments: Value) -> Pending {
        arguments["session_id"] = self.id.clone().into();
        self.server.begin(tool, arguments)
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.begin_call(tool, arguments).reply()
    }

    /// Sends a cell, with more arguments such as `stdin` or `timeout`.
    pub fn begin(&self, code: &str, mut arguments: Value) -> Pending {
        (arguments["language"], arguments["code"]) = (self.language.clone().into(), code.into());
        self.begin_call("execute_code", arguments)
    }

    #[track_caller]
    pub fn run_with(&self, code: &str, arguments: Value) -> Reply {
        self.begin(code, arguments).reply()
    }

    #[track_caller]
    pub fn run(&self, code: &str) -> Reply {
        self.run_with(code, json!({}))
    }

    /// Runs a cell that must succeed, and gives what it printed, trimmed at the end.
    #[track_caller]
    pub fn out(&self, code: &str) -> String {
        self.run(code).ok().text("stdout").trim_end().into()
    }

    #[track_caller]
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        self.call(
            "session_write_file",
            json!({"path": path, "content": BASE64_STANDARD.encode(content), "encoding": "base64"}),
        )
        .ok();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> Vec<u8> {
        let reply = self
            .call(
                "session_read_file",
                json!({"path": path, "encoding": "base64", "max_bytes": 4 << 20}),
            )
            .ok();
        assert_eq!(reply["truncated"], false);
        BASE64_STANDARD.decode(reply.text("content")).unwrap()
    }

    /// Waits until a running cell has made `path`.
    #[track_caller]
    pub fn await_file(&self, path: &str) {
        eventually(|| self.call("session_read_file", json!({"path": path}))["ok"] == true);
    }
}
