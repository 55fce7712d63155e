//! Background runs, streamed output and scripts.

use serde_json::{Value, json};

use crate::support::{Home, Reply, Server, Session, eventually};

const UNTIL_GO: &str = "import os, time\nprint('early')\nwhile not os.path.exists('go'): time.sleep(0.01)\nprint('late')\nx = 1\n'done'";

fn submit(session: &Session, code: &str) -> Value {
    let submitted = session
        .call("run_submit", json!({"language": session.language, "code": code, "timeout": 600}))
        .ok();
    assert_eq!(submitted.text("state"), "running");
    json!({"run_id": submitted["run_id"]})
}

fn inspect_until(server: &Server, run: &Value, field: &str, value: &str) -> Reply {
    eventually(|| server.call("run_inspect", run.clone()).text(field) == value);
    server.call("run_inspect", run.clone())
}

#[test]
fn a_run_shows_its_output_so_far_lets_file_tools_pass_and_keeps_its_variables() {
    let session = Session::start("python3");
    let run = submit(&session, UNTIL_GO);
    let behind = submit(&session, "x + 1");
    assert_eq!(inspect_until(&session.server, &run, "stdout", "early\n").text("state"), "running");
    session.write("go", "");
    let finished = inspect_until(&session.server, &run, "state", "finished").verdict("OK");
    assert_eq!((finished.text("stdout"), finished.text("result")), ("early\nlate\n", "'done'"));
    assert_eq!(inspect_until(&session.server, &behind, "state", "finished").text("result"), "2");
    let late = session.server.call("run_cancel", run);
    assert_eq!((&late["cancelled"], late.text("state")), (&json!(false), "finished"));
}

#[test]
fn a_cancelled_run_has_stopped_when_the_answer_comes() {
    let session = Session::start("python3");
    let (running, waiting) =
        (submit(&session, "x = 1\nprint('early')\nwhile True: pass"), submit(&session, "x = 2"));
    inspect_until(&session.server, &running, "stdout", "early\n");
    for (run, stdout) in [(waiting, ""), (running, "early\n")] {
        assert_eq!(session.server.call("run_cancel", run.clone())["cancelled"], true);
        let seen = session.server.call("run_inspect", run);
        assert_eq!((seen.text("state"), seen.text("stdout")), ("cancelled", stdout));
    }
    assert_eq!(session.out("print(x)"), "1");
}

#[test]
fn a_run_is_refused_at_once_if_it_could_never_start() {
    let session = Session::start("python3");
    session
        .call("run_submit", json!({"language": "go", "code": ""}))
        .refused("runtime_unavailable", "go");
    let run = submit(&session, "1 / 0");
    inspect_until(&session.server, &run, "state", "finished").verdict("RTE");
}

#[test]
fn progress_carries_each_piece_of_output_once_while_the_cell_runs() {
    let home = Home::new();
    let session = home.serve(&[]).with_meta(json!({"progressToken": "p"})).session("python3");
    let messages = || {
        session
            .server
            .unprompted()
            .iter()
            .map(|note| note["params"]["message"].as_str().unwrap().to_owned())
            .collect::<String>()
    };
    let pending =
        session.begin_call("execute_code_stream", json!({"language": "py", "code": UNTIL_GO}));
    eventually(|| messages() == "early\n");
    std::fs::write(home.contents(&session).join("workspace/go"), "").unwrap();
    assert_eq!((pending.reply().text("stdout"), &*messages()), ("early\nlate\n", "late\n"));
    session.out("print('quiet')");
    assert_eq!(messages(), "");
}

#[test]
fn a_script_gets_its_arguments_and_the_files_but_not_the_variables() {
    let session = Session::start("python3");
    session.out("x = 1");
    session.write("tools/main.py", "import sys\nprint('x' in globals(), sys.argv[1:], input())\nx = open('out', 'w').write('1')\nsys.exit(4)");
    let ran = session
        .call(
            "session_run",
            json!({"entry_file": "tools/main.py", "args": ["a b", "'; --"], "stdin": "typed"}),
        )
        .verdict("RTE");
    assert_eq!(
        (ran.text("stdout"), &ran["exit_code"], ran.each("artifacts_created", "path")),
        ("False ['a b', \"'; --\"] typed\n", &json!(4), vec!["out"])
    );
    assert_eq!(session.out("print(x)"), "1");
    session.write("main.js", "console.log(process.argv.slice(2))");
    assert_eq!(
        session.call("session_run", json!({"entry_file": "main.js", "args": ["a"]})).text("stdout"),
        "[ 'a' ]\n"
    );
    session
        .call("session_run", json!({"entry_file": "absent.py"}))
        .refused("validation", "absent.py");
    session.call("session_run", json!({"entry_file": "out"})).refused("validation", "`language`");
    session
        .call("session_run", json!({"entry_file": "../x.py"}))
        .refused("permission_denied", "/x.py");
}

#[test]
fn runs_that_an_exit_cut_short_are_told_once_in_any_language_and_to_a_fork() {
    let home = Home::new();
    let session = home.serve(&[]).session("python3");
    submit(&session, "q = 1; open('began', 'w').close()\nwhile True: pass");
    submit(&session, "q = 2");
    session.await_file("began");
    session.server.close();

    let resumed = session.on(&home.serve(&[]));
    resumed.call("session_inspect", json!({})).has("notice", "was cut short");
    let fork = resumed.sibling(resumed.call("session_fork", json!({})));
    for session in [resumed.clone(), fork.speaking("node")] {
        session
            .run("1")
            .has("notice", "while True: pass\" was cut short when the server stopped")
            .has("notice", "\"q = 2\" never ran");
    }
    let next = resumed.run("q");
    assert_eq!((next.text("result"), next.text("notice")), ("1", ""));
}

fn waiting(run: &Value, seconds: f64) -> Value {
    json!({"run_id": run["run_id"], "wait": seconds})
}

#[test]
fn any_server_follows_a_run_waits_for_it_and_gives_the_same_result_later() {
    let home = Home::new();
    let (session, other) = (home.serve(&[]).session("python3"), home.serve(&[]));
    let code = format!(
        "import matplotlib.pyplot as plt; plt.plot([1]); open('made', 'w').close()\n{UNTIL_GO}"
    );
    let run = submit(&session, &code);
    inspect_until(&other, &run, "stdout", "early\n");
    for server in [&session.server, &other] {
        assert_eq!(server.call("run_inspect", waiting(&run, 0.1)).text("state"), "running");
        let stranger = server.with_meta(json!({"threadId": "another"}));
        stranger.call("run_inspect", run.clone()).refused("validation", "no run");
        stranger.call("run_cancel", run.clone()).refused("validation", "no run");
    }
    let waits =
        [&session.server, &other].map(|server| server.begin("run_inspect", waiting(&run, 600.0)));
    session.write("go", "");
    let [here, elsewhere] = waits.map(|wait| wait.reply().verdict("OK"));
    assert_eq!((here.images().len(), here.each("artifacts_created", "path")), (1, vec!["made"]));
    session.server.close();
    let later = home.serve(&[]).call("run_inspect", run.clone());
    assert!(here.raw == elsewhere.raw && here.raw == later.raw);

    session.on(&other).call("session_stop", json!({})).ok();
    other.call("run_inspect", run).refused("validation", "no run");
}

#[test]
fn any_server_cancels_a_run() {
    let home = Home::new();
    let (session, other) = (home.serve(&[]).session("python3"), home.serve(&[]));
    let (running, queued) =
        (submit(&session, &format!("y = 1\n{UNTIL_GO}")), submit(&session, "y = 2"));
    inspect_until(&other, &running, "stdout", "early\n");
    for run in [queued, running] {
        for is_first in [true, false] {
            let reply = other.call("run_cancel", run.clone());
            assert_eq!((&reply["cancelled"], reply.text("state")), (&json!(is_first), "cancelled"));
        }
    }
    assert_eq!(session.on(&other).out("print(y)"), "1");
}

#[test]
fn a_run_whose_server_has_gone_is_cancelled_and_says_why() {
    for (is_killed, why) in [(true, "was killed"), (false, "server stopped")] {
        let home = Home::new();
        let (session, other) = (home.serve(&[]).session("python3"), home.serve(&[]));
        let without_session = json!({"language": "py", "code": UNTIL_GO, "timeout": 600});
        let without_session = session.server.call("run_submit", without_session)["run_id"].clone();
        let runs = [submit(&session, UNTIL_GO), json!({"run_id": without_session})];
        runs.iter().for_each(|run| drop(inspect_until(&other, run, "stdout", "early\n")));
        let queued = submit(&session, "1");
        let waits = runs.map(|run| other.begin("run_inspect", waiting(&run, 600.0)));
        if is_killed {
            session.server.kill();
        } else {
            session.server.close();
        }
        for wait in waits {
            wait.reply().has("state", "cancelled").has("notice", why).has("stdout", "early");
        }
        other
            .call("run_inspect", waiting(&queued, 600.0))
            .has("state", "cancelled")
            .has("notice", why);
    }
}

#[test]
fn stored_runs_are_deleted_when_their_time_is_up() {
    let home = Home::new();
    let session = home.serve(&[]).session("node");
    let run = submit(&session, "1");
    session.server.call("run_submit", json!({"language": "node", "code": "1"})).ok();
    session.server.call("run_inspect", waiting(&run, 600.0)).verdict("OK");
    session.server.close();
    std::thread::sleep(std::time::Duration::from_secs(1));
    let server = home.serve(&["--limit", "run_keep_seconds=1"]);
    server.call("run_inspect", run).refused("validation", "no run");
    let folders = [home.path("state/runs"), home.contents(&session).with_file_name("runs")];
    eventually(|| folders.iter().all(|folder| folder.read_dir().unwrap().count() == 0));
}
