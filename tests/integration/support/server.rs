use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, mpsc};

use serde_json::{Value, json};

use super::{Home, PATIENCE, Reply, Session, eventually};

/// `cellkeep serve` on stdio. It is killed when its last clone is dropped.
#[derive(Clone)]
pub struct Server {
    process: Arc<Process>,
    /// Sent as `_meta` with every call.
    meta: Value,
}

struct Process {
    child: Mutex<Child>,
    input: Mutex<Option<ChildStdin>>,
    mail: Arc<Mutex<Mail>>,
    last_id: AtomicU64,
    home: Mutex<Option<Home>>,
}

#[derive(Default)]
struct Mail {
    waiting: HashMap<u64, mpsc::Sender<Value>>,
    /// Notifications, and answers that no request was waiting for.
    other: Vec<Value>,
    closed: bool,
}

/// A request that has been sent.
pub struct Pending {
    pub id: u64,
    answer: mpsc::Receiver<Value>,
}

impl Pending {
    /// The whole JSON-RPC answer, or `None` if the server has gone.
    pub fn message(self) -> Option<Value> {
        self.answer.recv_timeout(PATIENCE).ok()
    }

    #[track_caller]
    pub fn reply(self) -> Reply {
        let mut message = self.message().expect("the server gave no answer");
        assert!(message.get("result").is_some(), "{message}");
        Reply::of(message["result"].take())
    }

    pub fn is_unanswered(&self) -> bool {
        self.answer.try_recv() == Err(mpsc::TryRecvError::Empty)
    }
}

impl Server {
    /// A server with a state folder of its own.
    pub fn start(flags: &[&str]) -> Self {
        let home = Home::new();
        let server = home.serve(flags);
        *server.process.home.lock().unwrap() = Some(home);
        server
    }

    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) = (child.stdin.take(), child.stdout.take().unwrap());
        let mail = Arc::<Mutex<Mail>>::default();
        let delivered = mail.clone();
        std::thread::spawn(move || {
            // A line that is not JSON ends this, and so fails every request.
            for message in BufReader::new(output)
                .lines()
                .map_while(|line| serde_json::from_str::<Value>(&line.ok()?).ok())
            {
                let mut mail = delivered.lock().unwrap();
                match message["id"].as_u64().and_then(|id| mail.waiting.remove(&id)) {
                    Some(request) => drop(request.send(message)),
                    None => mail.other.push(message),
                }
            }
            let mut mail = delivered.lock().unwrap();
            (mail.waiting, mail.closed) = (HashMap::new(), true);
        });
        let process = Process {
            child: child.into(),
            input: input.into(),
            mail,
            last_id: 0.into(),
            home: None.into(),
        };
        let server = Self { process: Arc::new(process), meta: Value::Null };
        server.initialize();
        server.notify("notifications/initialized", json!({}));
        server
    }

    pub fn initialize(&self) -> Value {
        self.request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}}))["result"].take()
    }

    /// The same server, as seen by a host that adds `meta` to its requests.
    pub fn with_meta(&self, meta: Value) -> Self {
        Self { meta, ..self.clone() }
    }

    pub fn write_line(&self, line: &[u8]) {
        // A test that kills its server may still be writing to it.
        let _ =
            self.process.input.lock().unwrap().as_mut().unwrap().write_all(&[line, b"\n"].concat());
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.write_line(
            json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string().as_bytes(),
        );
    }

    /// Takes an id for a request that the caller will write.
    pub fn expect_answer(&self) -> Pending {
        let (id, (sender, answer)) =
            (self.process.last_id.fetch_add(1, Ordering::Relaxed), mpsc::channel());
        let mut mail = self.process.mail.lock().unwrap();
        if !mail.closed {
            mail.waiting.insert(id, sender);
        }
        Pending { id, answer }
    }

    pub fn send(&self, method: &str, mut params: Value) -> Pending {
        if !self.meta.is_null() {
            params["_meta"] = self.meta.clone();
        }
        let pending = self.expect_answer();
        self.write_line(
            json!({"jsonrpc": "2.0", "id": pending.id, "method": method, "params": params})
                .to_string()
                .as_bytes(),
        );
        pending
    }

    /// Gives the whole JSON-RPC answer.
    #[track_caller]
    pub fn request(&self, method: &str, params: Value) -> Value {
        self.send(method, params).message().expect("the server gave no answer")
    }

    pub fn begin(&self, tool: &str, arguments: Value) -> Pending {
        self.send("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.begin(tool, arguments).reply()
    }

    #[track_caller]
    pub fn session(&self, language: &str) -> Session {
        let id = self
            .call("session_start", json!({"language": language}))
            .ok()
            .text("session_id")
            .into();
        Session { server: self.clone(), language: language.into(), id }
    }

    /// Takes the notifications so far, and the answers that had no id.
    pub fn unprompted(&self) -> Vec<Value> {
        std::mem::take(&mut self.process.mail.lock().unwrap().other)
    }

    pub fn pid(&self) -> u32 {
        self.process.child.lock().unwrap().id()
    }

    /// Leaves as a host does: closes the server's input and waits.
    pub fn close(&self) -> ExitStatus {
        self.process.input.lock().unwrap().take();
        self.wait()
    }

    pub fn wait(&self) -> ExitStatus {
        let mut child = self.process.child.lock().unwrap();
        eventually(|| child.try_wait().unwrap().is_some());
        child.wait().unwrap()
    }

    pub fn kill(&self) {
        self.process.kill();
    }
}

impl Process {
    fn kill(&self) {
        if let Ok(mut child) = self.child.lock() {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
