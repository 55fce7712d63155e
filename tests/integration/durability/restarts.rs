use serde_json::json;

use super::settle;
use crate::support::{Home, Server, copy_folder, eventually};

const LIVE_OBJECTS: &str = "import os, random, sqlite3, tempfile, time, pandas as pd
counter = (n for n in range(99)); next(counter)
db = sqlite3.connect('a.db'); db.execute('create table t(n)'); db.execute('insert into t values (7)')
frame = pd.DataFrame({'a': [1, 2]})
os.mkdir('d'); os.chdir('d')
log = open('log.txt', 'w+'); log.write('one '); log.flush(); log.write('two ')
unlinked = tempfile.TemporaryFile(); unlinked.write(b'kept'); unlinked.flush()
random.seed(1); then = time.monotonic()";
const USE_THEM: &str = "log.write('three'); log.seek(0); unlinked.seek(0); db.commit()
print(next(counter), db.execute('select n from t').fetchall(), frame.a.sum(), os.getcwd(), log.read(), unlinked.read())
print(random.random(), time.monotonic() > then)";
const ANSWER: &str = "1 [(7,)] 3 /workspace/d one two three b'kept'\n0.13436424411240122 True";

#[test]
fn live_objects_survive_a_restart_and_a_fork() {
    let home = Home::new();
    let session = home.serve(&[]).session("python3");
    session.out(LIVE_OBJECTS);
    session.speaking("node").out(
        "const tick = (n => () => ++n)(0); tick(); const fd = require('fs').openSync('js', 'w')",
    );
    assert!(session.server.close().success());
    let resumed = session.on(&home.serve(&[]));
    for session in [resumed.sibling(resumed.call("session_fork", json!({}))), resumed] {
        assert_eq!(session.out(USE_THEM), ANSWER);
        assert_eq!(
            session.speaking("node").out("console.log(tick(), require('fs').writeSync(fd, 'abc'))"),
            "2 3"
        );
    }
}

#[test]
fn a_plain_copy_of_the_state_folder_resumes_elsewhere_on_its_own_runtime() {
    let (home, elsewhere) = (Home::new(), Home::new());
    let session = home.serve(&[]).session("node");
    session.out("const fs = require('fs'), fd = fs.openSync('f', 'w'), seen = new Set([1]); fs.writeSync(fd, 'a')");
    session.server.close();
    copy_folder(&home.path("state"), &elsewhere.path("state"));
    drop(home);
    // No runtime is installed there, and none can be fetched.
    let server = Server::spawn(
        elsewhere
            .command(&["serve"])
            .env("CELLKEEP_RUNTIMES", elsewhere.path("none"))
            .env("PATH", ""),
    );
    let moved = session.on(&server);
    eventually(|| moved.run("1")["ok"] == true);
    assert_eq!(
        moved.out("fs.writeSync(fd, 'b'); console.log(seen, fs.readFileSync('f', 'utf8'))"),
        "Set(1) { 1 } ab"
    );
}

#[cfg(unix)]
#[test]
fn a_clean_exit_cancels_the_running_cell_and_saves_it() {
    let home = Home::new();
    let mut session = home.serve(&[]).session("python3");
    session.out("seen = []");
    for ending in ["TERM", "INT", "input"] {
        let _running = session.begin(
            &format!("seen.append('{ending}'); open('{ending}', 'w').close()\nwhile True: pass"),
            json!({"timeout": 600}),
        );
        eventually(|| home.contents(&session).join("workspace").join(ending).exists());
        let status = if ending == "input" {
            session.server.close()
        } else {
            crate::support::signal(session.server.pid(), ending);
            session.server.wait()
        };
        assert!(status.success(), "{ending}");
        session = session.on(&home.serve(&[]));
    }
    let reply = session.run("seen");
    assert_eq!((reply.text("result"), reply.get("lost_cells")), ("['TERM', 'INT', 'input']", None));
}

#[test]
fn an_idle_interpreter_leaves_memory_and_wakes_whole() {
    let session =
        Server::start(&["--limit", "idle_seconds=1", "--session", "one"]).session("python3");
    session.out(LIVE_OBJECTS);
    settle(&session);
    eventually(|| session.server.call("get_ai_session_status", json!({}))["memory_bytes"] == 0);
    assert_eq!(session.out(USE_THEM), ANSWER);
}

#[test]
fn a_half_read_folder_listing_goes_on_without_skipping() {
    let home = Home::new();
    let session = home.serve(&[]).session("python3");
    session.out("import os\nfor n in range(600): open(f'file-{n}', 'w').close()\nentries = os.scandir()\nfor _ in range(300): os.remove(next(entries))");
    session.server.close();
    assert_eq!(
        session
            .on(&home.serve(&[]))
            .out("for entry in entries: os.remove(entry)\nprint(os.listdir())"),
        "[]"
    );
}

#[test]
fn servers_that_share_a_session_lose_no_update() {
    let home = Home::new();
    let first = home.serve(&[]).session("python3");
    let views = [first.on(&home.serve(&[])), first.on(&super::serve_portably(&home, &[])), first];
    views[0].out("seen = []");
    let pending: Vec<_> = views
        .iter()
        .cycle()
        .zip(0..90)
        .map(|(view, n)| {
            view.begin(&format!("seen.append(bytes([{n}]) * 50_000)"), json!({"timeout": 170}))
        })
        .collect();
    pending.into_iter().for_each(|cell| drop(cell.reply().ok()));
    assert_eq!(
        views[1].out("print(sorted(seen) == [bytes([n]) * 50_000 for n in range(90)])"),
        "True"
    );
}

#[test]
fn the_wait_for_another_server_is_bounded_by_the_timeout() {
    let home = Home::new();
    let session = home.serve(&[]).session("python3");
    let _running =
        session.begin("open('began', 'w').close()\nwhile True: pass", json!({"timeout": 600}));
    let elsewhere = session.on(&home.serve(&[]));
    elsewhere.await_file("began");
    elsewhere.run_with("1", json!({"timeout": 0.2})).refused("timeout", "busy");
}
