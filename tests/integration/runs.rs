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
fn a_run_is_refused_at_once_if_it_could_never_start_and_is_unknown_elsewhere() {
    let home = Home::new();
    let session = home.serve(&[]).session("python3");
    session
        .call("run_submit", json!({"language": "go", "code": ""}))
        .refused("runtime_unavailable", "go");
    let run = submit(&session, "1 / 0");
    inspect_until(&session.server, &run, "state", "finished").verdict("RTE");
    home.serve(&[]).call("run_inspect", run).refused("validation", "process that started it");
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
        .refused("permission_denied", "../x.py");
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
