//! Interpreters that are started before they are asked for.

use std::collections::HashSet;
use std::fs::{self, File};

use serde_json::json;

use crate::support::{Home, Server, Session, eventually};

const READY: &str = "a spare interpreter is ready";
const TAKEN: &str = "a spare interpreter is taken";

/// A server whose log tells what becomes of its spares.
struct Watched {
    server: Server,
    home: Home,
}

impl Watched {
    fn start(flags: &[&str]) -> Self {
        let home = Home::new();
        let mut command = home.command(&["serve"]);
        command.args(flags).env("CELLKEEP_LOG", "cellkeep::kernel::spares=debug");
        let server = Server::spawn(command.stderr(File::create(home.path("log")).unwrap()));
        Self { server, home }
    }

    fn count(&self, words: &str) -> usize {
        fs::read_to_string(self.home.path("log")).unwrap().matches(words).count()
    }

    fn wait_for(&self, words: &str, times: usize) {
        eventually(|| self.count(words) >= times);
    }
}

#[test]
fn a_spare_is_like_a_new_interpreter_and_serves_one_session() {
    const LOOK: &str = "import builtins, linecache, random, sys, tempfile, numpy
print(sorted(globals()), sorted(vars(builtins)), sorted(sys.modules), sys._getframe().f_code.co_filename)
print([name for name in linecache.cache if name.startswith('<cell')])
drawn = random.random(), numpy.random.random(), tempfile.mktemp()";
    let watched = Watched::start(&[]);
    let first = watched.server.session("python3");
    let usual = first.out(LOOK);
    let mut drawn = HashSet::new();
    let mut sessions = vec![first];
    for taken in 1..=3 {
        watched.wait_for(READY, taken);
        let session = watched.server.session("python3");
        assert_eq!(session.out(LOOK), usual);
        watched.wait_for(TAKEN, taken);
        sessions.push(session);
    }
    // What a spare held must be in its first checkpoint too.
    watched.server.close();
    let later = watched.home.serve(&[]);
    for session in &sessions {
        let numbers = session.on(&later).out("print(*drawn)");
        drawn.extend(numbers.split(' ').map(String::from));
    }
    assert_eq!(drawn.len(), 3 * sessions.len());
}

#[test]
fn code_without_a_session_takes_a_spare_and_idle_ones_are_dropped() {
    let watched = Watched::start(&["--limit", "idle_seconds=3"]);
    let run = |code| watched.server.call("execute_code", json!({"language": "py", "code": code}));
    eventually(|| {
        run("assert 'secret' not in globals()\nsecret = 1").ok();
        watched.count(TAKEN) >= 3
    });
    watched.wait_for("the spare interpreters are dropped", 1);
}

#[test]
fn spares_give_way_to_a_session_and_send_none_to_disk() {
    let watched = Watched::start(&["--limit", "total_memory_mb=64", "--session", "one"]);
    let session = watched.server.session("python3");
    let fill = |session: &Session| -> u64 {
        let code = "held = []
try:
    while True: held.append(bytearray(1 << 20))
except MemoryError:
    print(len(held))
    held.pop()";
        session.run(code).text("stdout").trim().parse().unwrap()
    };
    // No spare is made before a server's first cell has ended.
    let without_spares = fill(&session);
    eventually(|| watched.count("no spare interpreter could") > 0 || watched.count(READY) == 2);
    let status = watched.server.call("get_ai_session_status", json!({}));
    assert!(status["memory_bytes"].as_u64().unwrap() > 50 << 20);

    session.call("session_stop", json!({})).ok();
    let session = watched.server.session("python3");
    session.out("pass");
    watched.wait_for(READY, 2);
    assert!(fill(&session) + 1 >= without_spares);
}
