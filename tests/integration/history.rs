//! `session_history`. That its notebooks run again in Jupyter is tested in `tests/interop`.

use std::fs;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Home, Server, Session, eventually, fail, succeed};

const WAIT_FOR_EVER: &str = "require('fs').writeFileSync('begun', ''); for (;;);";

/// The cells of all pages.
fn cells(session: &Session) -> Vec<Value> {
    let (mut all, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let page = session.call("session_history", json!({"cursor": cursor})).ok();
        all.extend(page["cells"].as_array().unwrap().iter().cloned());
        cursor = page["next_cursor"].clone();
        if cursor.is_null() {
            return all;
        }
    }
}

fn each(session: &Session, field: &str) -> Value {
    cells(session).iter().map(|cell| cell[field].clone()).collect()
}

fn file(home: &Home, session: &Session) -> PathBuf {
    home.contents(session).join("history")
}

fn exported(session: &Session, path: &str) -> String {
    session.call("session_history", json!({"export": path})).ok();
    String::from_utf8(session.read(path)).unwrap()
}

#[test]
fn every_way_of_running_code_is_kept_and_nothing_else() {
    let session = Session::start("python3");
    assert_eq!(each(&session, "code"), json!([]));
    session.run("print('é'); 6 * 7").ok();
    session.speaking("node").run("throw new Error('no')").verdict("RTE");
    session.call("session_inspect", json!({})).ok();
    session.speaking("c").run("refused").refused("runtime_unavailable", "c");
    session.run_with("while True: pass", json!({"timeout": 0.1})).verdict("TLE");
    session.run("import os; os._exit(3)").has("session_state", "rolled_back");
    session.write("main.py", "print('script')");
    session.call("session_run", json!({"entry_file": "main.py"})).ok();
    let run = session.call("run_submit", json!({"language": "bash", "code": "echo later"})).ok();
    session.server.call("run_inspect", json!({"run_id": run["run_id"], "wait": 100})).ok();

    let all = cells(&session);
    let rows = all.iter().map(|cell| {
        ["number", "language", "verdict", "session_state", "stdout"].map(|name| cell[name].clone())
    });
    let expected = json!([
        [1, "python3", "OK", null, "é\n"],
        [2, "node", "RTE", null, null],
        [3, "python3", "TLE", null, null],
        [4, "python3", "RTE", "rolled_back", null],
        [5, "python3", "OK", null, "script\n"],
        [6, "bash", "OK", null, "later\n"],
    ]);
    assert_eq!(json!(rows.collect::<Vec<_>>()), expected);
    assert_eq!(all[0]["result"], "42");
    assert!(all[0]["started_at"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
    assert!(all[1]["stderr"].as_str().unwrap().contains("Error: no"));
    assert_eq!([&all[4]["entry_file"], &all[4]["code"]], ["main.py", "print('script')"]);
    assert!(session.call("session_history", json!({})).get("notice").is_none());
}

#[test]
fn it_follows_forks_snapshots_and_servers_and_goes_with_its_session() {
    let home = Home::new();
    let session = home.serve(&[]).session("node");
    let elsewhere = session.on(&home.serve(&[]));
    session.out("1");
    let snapshot = session.call("session_snapshot", json!({})).ok()["snapshot_id"].clone();
    elsewhere.out("2");
    session.out("3");
    let fork = session.sibling(elsewhere.call("session_fork", json!({})));
    fork.out("4");
    assert_eq!(each(&fork, "code"), json!(["1", "2", "3", "4"]));
    assert_eq!(each(&elsewhere, "number"), json!([1, 2, 3]));

    let restore = json!({"action": "restore", "snapshot_id": snapshot, "replace": true});
    elsewhere.call("session_snapshot", restore).ok();
    session.out("'secret'");
    assert_eq!(each(&elsewhere, "code"), json!(["1", "'secret'"]));
    assert_eq!(each(&session, "session_state"), json!([null, null]));

    session.call("session_stop", json!({"keep_files": true})).ok();
    assert!(!file(&home, &session).exists());
    let kept = home.path("state/kept").join(&session.id);
    assert_eq!(kept.read_dir().unwrap().count(), 1);
}

#[test]
fn a_figure_is_a_resource_that_the_token_alone_does_not_read() {
    let session = Session::start("python3");
    let reply = session.run("from PIL import Image; Image.new('RGB', (3, 2))").ok();
    let uri = reply["figures"][0]["resource"].as_str().unwrap();
    assert_eq!(cells(&session)[0]["figures"], json!([{"resource": uri}]));
    let read = |uri: &str| session.server.request("resources/read", json!({"uri": uri}));
    let blob = BASE64_STANDARD.encode(&reply.images()[0]);
    assert_eq!(read(uri)["result"]["contents"][0]["blob"], blob);
    let (with_token, _) = uri.rsplit_once('/').unwrap();
    for guess in ["1", "00000000", ""] {
        assert!(read(&format!("{with_token}/{guess}"))["error"].is_object());
    }
    session.call("session_stop", json!({})).ok();
    assert!(read(uri)["error"].is_object());
}

#[test]
fn a_running_cell_and_one_that_a_kill_cut_short_are_told_apart() {
    let home = Home::new();
    let session = home.serve(&[]).session("node");
    session.out("var n = 1");
    session.call("run_submit", json!({"language": "node", "code": WAIT_FOR_EVER})).ok();
    session.await_file("begun");
    let elsewhere = session.on(&home.serve(&[]));
    assert_eq!(each(&elsewhere, "verdict"), json!(["OK", "RUNNING"]));
    assert!(exported(&session, "so-far.js").contains("still running"));
    session.server.kill();
    assert_eq!(each(&elsewhere, "verdict"), json!(["OK", "LOST"]));
    assert_eq!(elsewhere.call("session_inspect", json!({}))["lost_cells"], 1);
    elsewhere.out("n");
    assert_eq!(each(&elsewhere, "session_state"), json!([null, "lost", null]));
}

#[test]
fn a_cell_that_was_answered_but_is_in_no_checkpoint_is_lost() {
    let home = Home::new();
    let session = home.serve(&[]).session("node");
    session.out("var n = 1");
    session.server.close();
    let log = home.contents(&session).join("interpreters/node/log");
    let before = fs::read(&log).unwrap();
    let second = session.on(&home.serve(&[]));
    second.out("n = 2");
    second.server.close();
    // As after a loss of power, when the history had been flushed and the log had not.
    fs::write(&log, before).unwrap();
    let third = session.on(&home.serve(&[]));
    assert_eq!(third.run("n").text("result"), "1");
    assert_eq!(each(&third, "session_state"), json!([null, "lost", null]));
    assert!(exported(&third, "again.js").contains("// n = 2\n"));
}

#[test]
fn a_torn_or_damaged_entry_loses_only_itself() {
    let home = Home::new();
    let session = home.serve(&[]).session("node");
    for code in ["'one'", "'two'", "'three'"] {
        session.out(code);
    }
    session.call("session_snapshot", json!({"action": "list"})).ok();
    let path = file(&home, &session);
    let whole = fs::read_to_string(&path).unwrap();
    let third = whole.find(" 3 event").unwrap() - 8;
    for length in (third..whole.len()).step_by(13) {
        // A loss of power may also leave zeros where the rest should be.
        let zeros = "\0".repeat(length % 2 * 300);
        fs::write(&path, format!("{}{zeros}", &whole[..length])).unwrap();
        session.out("'next'");
        session.call("session_snapshot", json!({"action": "list"})).ok();
        let all = cells(&session);
        let results = [&all[0], &all[1], all.last().unwrap()].map(|cell| &cell["result"]);
        assert_eq!(results, ["'one'", "'two'", "'next'"], "at {length}");
        assert_eq!(all.last().unwrap()["number"], all.len());
    }
    fs::write(&path, whole.replacen("two", "tw0", 1)).unwrap();
    assert_eq!(each(&session, "result"), json!(["'one'", "'three'"]));
    session.call("session_history", json!({})).has("notice", "1 earlier cell is not in");
}

#[test]
fn the_limit_drops_the_oldest_outputs_then_the_oldest_cells_and_zero_keeps_nothing() {
    let home = Home::new();
    let session = home.serve(&["--limit", "history_mb=1"]).session("node");
    let is_within_limit = || file(&home, &session).metadata().unwrap().len() <= 1 << 20;
    for _ in 0..30 {
        session.out("console.log('x'.repeat(60000))");
    }
    eventually(is_within_limit);
    let all = cells(&session);
    let kept: Vec<_> = all.iter().map(|cell| cell["stdout"].is_string()).collect();
    assert!(all.len() == 30 && kept.is_sorted() && !kept[0] && kept[18], "{kept:?}");
    assert!(all[0]["notice"].as_str().unwrap().contains("history_mb"));

    for _ in 0..4 {
        session.out(&format!("// {}", "x".repeat(300_000)));
    }
    eventually(is_within_limit);
    assert_eq!(each(&session, "number"), json!([32, 33, 34]));
    session.call("session_history", json!({})).has("notice", "31 earlier cells");

    let forgetful = session.on(&home.serve(&["--limit", "history_mb=0"]));
    forgetful.out("1");
    assert!(!file(&home, &session).exists());
    assert_eq!(
        forgetful.call("session_history", json!({})).has("notice", "is 0")["cells"],
        json!([])
    );
    forgetful
        .call("session_history", json!({"export": "a.ipynb"}))
        .refused("validation", "no cells");
    session.out("2");
    session.call("session_history", json!({})).has("notice", "35 earlier cells");
}

#[test]
fn pages_are_bounded_by_their_count_and_their_size() {
    let session = Session::start("node");
    let long = format!("console.log('y'.repeat(50000)) // {}", "\u{1}".repeat(200_000));
    for code in ["1", "2", &long, "4"] {
        session.out(code);
    }
    let page = |arguments| session.call("session_history", arguments).ok();
    assert_eq!(page(json!({"page_size": 1})).each("cells", "code"), ["1"]);
    let first = page(json!({"page_size": 0, "cursor": "", "export": ""}));
    assert_eq!((first.each("cells", "code"), &first["total_cells"]), (vec!["1", "2"], &json!(4)));
    let second = page(json!({"cursor": first["next_cursor"]}));
    assert!(second.each("cells", "code")[0].len() < 66_000);
    assert!(second.each("cells", "stdout")[0].len() < 700);
    assert!(second.each("cells", "notice")[0].contains("code is cut"));
    assert_eq!(page(json!({"cursor": second["next_cursor"]})).each("cells", "code"), ["4"]);
    assert!(exported(&session, "all.js").contains(&long));
    session.call("session_history", json!({"cursor": "3"})).refused("validation", "not a cursor");
}

#[test]
fn a_history_that_cannot_be_written_does_not_fail_the_cell() {
    let home = Home::new();
    let session = home.serve(&[]).session("node");
    fs::create_dir(file(&home, &session)).unwrap();
    session.run("var n = 6").ok().has("notice", "history could not be written");
    fs::remove_dir(file(&home, &session)).unwrap();
    assert_eq!(session.run("n * 7").ok().text("result"), "42");
    session.call("session_history", json!({})).has("notice", "1 earlier cell is not in");

    // The disk's reserve is for checkpoints.
    let crowded = session.on(&home.serve(&["--limit", "free_disk_mb=1000000000"]));
    crowded.out("console.log('x'.repeat(60000))");
    assert!(cells(&crowded)[1]["notice"].as_str().unwrap().contains("not kept"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_write_that_fails_midway_leaves_the_history_whole() {
    let home = Home::new();
    let session = home.serve(&[]).session("jq");
    session.out("1");
    session.server.close();
    // Lines that are not entries bring the file close to the limit on a file's size.
    let mut text = fs::read_to_string(file(&home, &session)).unwrap();
    text += &("#".repeat((16 << 20) - text.len() - 1000) + "\n");
    fs::write(file(&home, &session), text).unwrap();
    let mut command = crate::support::under_ulimit("-f 32768", &home.command(&["serve"]));
    let session = session.on(&Server::spawn(&mut command));
    session.run("[range(1000)]").ok().has("notice", "history could not be written");
    session.out("3");
    assert_eq!(each(&session, "stdout"), json!(["1\n", null, "3\n"]));
}

#[test]
fn an_export_keeps_to_the_rules_of_any_write() {
    let session = Server::start(&["--limit", "workspace_mb=1"]).session("node");
    session.out(&format!("// {}", "x".repeat(600_000)));
    let export = |path| session.call("session_history", json!({"export": path}));
    export("notes.txt").refused("validation", ".ipynb");
    export("../../escape.ipynb").refused("permission_denied", "leads out");
    export("/packages/a.ipynb").refused("permission_denied", "read-only");
    let written = export("deep/Work.IPYNB").ok().has("resource", "deep/Work.IPYNB");
    let notebook = session.read("deep/Work.IPYNB");
    assert_eq!(written["size"], notebook.len());
    let notebook: Value = serde_json::from_slice(&notebook).unwrap();
    assert_eq!(notebook["metadata"]["kernelspec"]["name"], "deno");
    export("second.ipynb").refused("resource_exhausted", "workspace_mb");
}

#[test]
fn a_script_in_another_language_runs_only_the_cells_that_worked() {
    let session = Session::start("node");
    session.out("const a = [1, 2]");
    session.run("console.log('no')\rconsole.log('no')\u{2028}missing").verdict("RTE");
    session.speaking("python3").out("print('no')");
    session.out("[3].forEach(n => console.log(a.length + n)) // five");
    let reply = session.call("session_history", json!({"export": "again.js"})).ok();
    reply.has("notice", "another language: cell 3.").has("notice", "ran: cell 2.");
    let ran = session.call("session_run", json!({"entry_file": "again.js"})).ok();
    assert_eq!(ran.text("stdout"), "5\n");
}

#[test]
fn in_a_python_script_each_cell_draws_on_a_figure_of_its_own() {
    let session = Session::start("python3");
    for _ in 0..2 {
        session.out("import matplotlib.pyplot as plt; plt.plot([1]); print(len(plt.gca().lines))");
    }
    exported(&session, "again.py");
    let ran = session.call("session_run", json!({"entry_file": "again.py"})).ok();
    assert_eq!(ran.text("stdout"), "1\n1\n");
}

#[test]
fn a_python_script_with_magics_runs_in_the_sandbox() {
    let session = Session::start("python3");
    session.out("word = 'a'");
    session.out("lines = !echo {word}\nget_ipython().system('echo b')");
    session.out("%%capture kept\nprint(lines)");
    session.run("%env A=1\n1 / 0").verdict("RTE");
    session.out("import asyncio\ndisplay(await asyncio.sleep(0, kept.stdout))");
    let script = exported(&session, "work.py");
    for command in ["!python work.py", "%run work.py"] {
        let other = session.server.session("python3");
        other.write("work.py", &script);
        let ran = other.run(command).ok().has("stderr", "    1 / 0\n");
        assert_eq!(ran.text("stdout"), "b\nenv: A=1\n\"['a']\\n\"\n");
        other.out("mine = 1");
        assert_eq!(other.out("!echo {mine}"), "1");
    }
}

#[test]
fn short_lines_of_output_do_not_swell_a_notebook() {
    let session = Session::start("python3");
    session.out("print('1\\n' * 10_000)");
    let size = exported(&session, "lines.ipynb").len();
    assert!((30_000..32_000).contains(&size), "{size}");
}

#[test]
fn an_export_that_was_tried_and_written_again_does_not_run_itself() {
    let session = Session::start("python3");
    session.out("print('python network.py', len('work.py'))");
    exported(&session, "work.py");
    let run = || session.call("session_run", json!({"entry_file": "./work.py"})).ok();
    run();
    session.out("%run work.py");
    session.speaking("bash").out("python3 /workspace/work.py | wc -l");
    let reply = session.call("session_history", json!({"export": "/workspace/work.py"})).ok();
    reply.has("notice", "never end: cells 2, 3, 4.");
    assert_eq!(run().text("stdout"), "python network.py 7\n");
}

#[test]
fn a_cell_that_exits_does_not_end_an_export_in_silence() {
    let session = Session::start("python3");
    let exits = ["raise SystemExit", "import sys\ndef stop(): sys.exit(0)", "stop()"];
    for code in exits.into_iter().chain(["print('last')"]) {
        session.out(code);
    }
    assert_eq!(exported(&session, "work.ipynb").matches("raises-exception").count(), exits.len());
    exported(&session, "work.py");
    let ran = session.call("session_run", json!({"entry_file": "work.py"})).ok();
    assert_eq!(ran.text("stdout"), "last\n");

    let shell = session.speaking("bash");
    shell.out("exit 0");
    shell.run_with("cat", json!({"stdin": "given"})).ok();
    let reply = session.call("session_history", json!({"export": "work.sh"})).ok();
    reply.has("notice", "the whole script: cell 6.").has("notice", "input that it had: cell 7.");
}

#[test]
fn a_notebook_names_the_cells_whose_pages_it_lacks() {
    let session = Session::start("python3");
    session.out("1");
    session.run("%%html\n<script>draw()</script>").ok();
    let reply = session.call("session_history", json!({"export": "work.ipynb"})).ok();
    reply.has("notice", "which is not here: cell 2.");
}

#[test]
fn the_command_exports_what_the_tool_does() {
    let home = Home::new();
    let session = home.serve(&[]).session("python3");
    session.out("print(1)");
    let path = home.path("out.ipynb");
    let export = |id: &str| home.command(&["sessions", "export", id, path.to_str().unwrap()]);
    succeed(&mut export(&session.id));
    assert_eq!(fs::read_to_string(&path).unwrap(), exported(&session, "in.ipynb"));
    assert!(fail(&mut export("python3-0123456789")).contains("there is no session"));
    session.call("session_stop", json!({"keep_files": true})).ok();
    assert!(fail(&mut export(&session.id)).contains("has no history"));
}
