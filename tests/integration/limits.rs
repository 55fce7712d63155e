//! Each limit holds, is named when it is met, and leaves the session usable.

use serde_json::json;

use crate::support::{Server, Session, eventually};

fn limited(limits: &[&str]) -> Session {
    let flags: Vec<&str> = limits.iter().flat_map(|limit| ["--limit", limit]).collect();
    Server::start(&flags).session("python3")
}

#[test]
fn a_timeout_keeps_the_output_and_tells_how_to_ask_for_longer() {
    let session = limited(&["timeout_seconds=1", "max_timeout_seconds=90"]);
    let caught =
        "import time\nprint('began')\ntry: time.sleep(600)\nexcept KeyboardInterrupt: x = 1";
    let reply = session.run(caught).verdict("TLE").has("remedy", "up to 90");
    assert_eq!(
        (
            reply.text("code"),
            reply.text("stdout"),
            reply.text("session_state"),
            &reply["timed_out"]
        ),
        ("timeout", "began\n", "kept", &json!(true))
    );
    session.run_with("time.sleep(1.2); x", json!({"timeout": 90})).ok();
    for timeout in [json!(91), json!(-1), json!(1e300)] {
        session
            .run_with("1", json!({"timeout": timeout}))
            .refused("validation", "`max_timeout_seconds`");
    }
}

#[test]
fn a_cell_that_sleeps_on_after_its_interrupt_is_trapped() {
    let code =
        "import time\nx = 2\nwhile True:\n    try: time.sleep(600)\n    except BaseException: pass";
    let session = Session::start("python3");
    assert_eq!(
        session.run_with(code, json!({"timeout": 1})).verdict("TLE").text("session_state"),
        "rolled_back"
    );
    assert_eq!(session.out("print('x' in globals())"), "False");
}

#[test]
fn output_keeps_both_ends_and_gives_its_whole_size() {
    let session = Session::start("python3");
    let exact = session.run_with("print('a' * 1023)", json!({"max_output_kb": 1})).verdict("OK");
    assert_eq!((exact.text("stdout").len(), exact.get("stdout_bytes")), (1024, None));
    let cut = session
        .run_with("print('<' + 'ř' * 5000 + '>'); 'r' * 5000", json!({"max_output_kb": 1}))
        .verdict("OLE")
        .ok();
    assert_eq!(
        (&cut["stdout_bytes"], &cut["result_bytes"], &cut["output_truncated"]),
        (&json!(10_003), &json!(5002), &json!(true))
    );
    assert!(
        cut.text("stdout").starts_with("<ř")
            && cut.text("stdout").ends_with("ř>\n")
            && cut.text("result").len() < 1100
    );
    let vast = session.run("'ř' * 5_000_000 + '>'").verdict("OLE").has("result", "ř>'");
    assert_eq!(vast["result_bytes"], 10_000_003);
    session.run_with("print('a' * 5000); 1 / 0", json!({"max_output_kb": 1})).verdict("RTE");
    session.run_with("1", json!({"max_output_kb": 1025})).refused("validation", "max_output_kb");
}

#[test]
fn a_calls_memory_limit_is_its_own() {
    let session = Session::start("python3");
    session
        .run_with("big = bytearray(400 << 20)", json!({"max_memory_mb": 300}))
        .verdict("MLE")
        .has("notice", "300 MiB");
    session
        .run_with(
            "try: bytearray(400 << 20)\nexcept MemoryError: pass\n1 / 0",
            json!({"max_memory_mb": 300}),
        )
        .verdict("RTE");
    session.run("raise MemoryError").verdict("RTE");
    assert!(
        session.run("big = bytes(400 << 20)").ok()["peak_memory_kb"].as_u64().unwrap() > 400 << 10
    );
    session.run_with("1", json!({"max_memory_mb": 4097})).refused("validation", "`memory_mb`");
}

#[test]
fn past_the_memory_budget_idle_interpreters_go_to_disk_and_then_growth_is_refused() {
    let budget: u64 = 100;
    let limit = format!("total_memory_mb={budget}");
    let server = Server::start(&["--limit", &limit, "--session", "one"]);
    let sessions: Vec<_> = (0..4).map(|_| server.session("python3")).collect();
    for (number, session) in sessions.iter().enumerate() {
        session.out(&format!("data = bytes([{number}]) * (40 << 20)"));
        assert!(
            server.call("get_ai_session_status", json!({}))["memory_bytes"].as_u64().unwrap()
                <= budget << 20
        );
    }
    for (number, session) in sessions.iter().enumerate() {
        assert_eq!(session.out(&format!("print(data.count({number}) >> 20)")), "40");
    }
    sessions[0].run("more = bytearray(90 << 20)").verdict("MLE").has("notice", "total_memory_mb");
}

#[test]
fn the_quota_counts_every_way_of_taking_and_freeing_space() {
    let session = limited(&["workspace_mb=2"]);
    let refused = |code: &str| session.run(code).verdict("RTE").has("notice", "workspace_mb");
    session.out("import os, pathlib, tempfile\nMB = 1 << 20\ndef fill(name, size=MB): pathlib.Path(name).write_bytes(bytes(size))");
    session.out("fill('a'); fill('/tmp/b'); fill('a')");
    refused("fill('c', 1)");
    refused("os.truncate('a', MB + 1)");
    refused("with open('a', 'r+b', 0) as f: f.seek(1 << 40); f.write(b'1')");
    session
        .call("session_write_file", json!({"path": "a", "content": "1", "append": true}))
        .refused("resource_exhausted", "workspace_mb");
    session.out(
        "os.remove('/tmp/b'); held = tempfile.TemporaryFile(); held.write(bytes(MB)); held.flush()",
    );
    refused("fill('c', 1)");
    session.out("held.close(); fill('c'); os.replace('c', 'a'); fill('c')");
    session.call("session_delete_file", json!({"path": "c"})).ok();
    session.write("d", vec![0; 1 << 20]);
    session.write("d", vec![1; 1 << 20]);
    refused("fill('c', 1)");
}

#[test]
fn the_number_of_files_and_of_open_files_is_limited() {
    let session = limited(&["workspace_files=30", "open_files=20"]);
    session
        .run("held = []\nwhile True: held.append(open(f'{len(held)}', 'w+b', 0))")
        .verdict("RTE")
        .has("notice", "open_files");
    let round_robin = "for turn in b'abc':\n    for f in held: f.write(bytes([turn]))\nprint({(f.seek(0), f.read(), f.close()) for f in held})";
    assert_eq!(session.out(round_robin), "{(0, b'abc', None)}");
    session
        .run("import os\nfor n in range(99): os.mkdir(f'd{n}')")
        .verdict("RTE")
        .has("notice", "workspace_files");
    assert_eq!(session.out("print(len(os.listdir()))"), "30");
    session
        .call("session_write_file", json!({"path": "one", "content": ""}))
        .refused("resource_exhausted", "workspace_files");
}

#[test]
fn with_little_disk_free_nothing_new_is_stored_but_cells_still_run() {
    let session = limited(&["free_disk_mb=1000000000"]);
    session.out("x = 1");
    session.run("open('f', 'w')").verdict("RTE").has("notice", "free_disk_mb");
    for (tool, arguments) in [
        ("session_write_file", json!({"path": "f", "content": ""})),
        ("session_fork", json!({})),
        ("session_snapshot", json!({})),
    ] {
        session.call(tool, arguments).refused("resource_exhausted", "free_disk_mb");
    }
    assert_eq!(session.out("print(x)"), "1");
}

#[test]
fn counts_are_limited_and_a_place_can_be_freed() {
    let session = limited(&["sessions=2", "ai_sessions=1", "snapshots=1", "code_kb=1", "runs=1"]);
    let server = &session.server;
    let second = server.session("go");
    server.call("session_start", json!({})).refused("resource_exhausted", "`sessions`");
    session.call("session_fork", json!({})).refused("resource_exhausted", "`sessions`");
    second.call("session_stop", json!({}));
    server.session("go");
    let first = server.call("start_ai_session", json!({}));
    server.call("start_ai_session", json!({})).refused("resource_exhausted", "`ai_sessions`");
    server.call("end_ai_session", json!({"ai_session_id": first["ai_session_id"]})).ok();
    server.call("start_ai_session", json!({})).ok();
    for (tool, arguments, limit) in [
        ("session_snapshot", json!({}), "`snapshots`"),
        ("run_submit", json!({"language": "py", "code": "1"}), "`runs`"),
    ] {
        session.call(tool, arguments.clone()).ok();
        session.call(tool, arguments).refused("resource_exhausted", limit);
    }
    session.out(&"#".repeat(1024));
    session.run(&"#".repeat(1025)).refused("resource_exhausted", "code_kb");
}

#[test]
fn cells_wait_for_a_place_and_past_the_queue_are_refused() {
    let session = limited(&["running_cells=1", "waiting_cells=2"]);
    let other = session.server.session("python3");
    let _running =
        session.begin("open('began', 'w').close()\nwhile True: pass", json!({"timeout": 600}));
    session.await_file("began");
    let waiting = [other.begin("1", json!({})), other.begin("2", json!({}))];
    other.run("3").refused("resource_exhausted", "waiting_cells");
    assert!(waiting.iter().all(|cell| cell.is_unanswered()));
    session.call("session_stop", json!({})).ok();
    assert_eq!(waiting.map(|cell| cell.reply().text("result").to_owned()), ["1", "2"]);
}

#[test]
fn the_results_of_finished_runs_are_limited_until_they_are_dropped() {
    let server = Server::start(&["--limit", "runs_mb=1", "--session", "one"]);
    let cell = json!({"language": "py", "code": "'x' * (1 << 20)", "max_output_kb": 600});
    for _ in 0..2 {
        let run = json!({"run_id": server.call("run_submit", cell.clone()).ok()["run_id"]});
        eventually(|| server.call("run_inspect", run.clone())["state"] == "finished");
    }
    server.call("run_submit", cell.clone()).refused("resource_exhausted", "`runs_mb`");
    server.call("end_ai_session", json!({})).ok();
    server.call("run_submit", cell).ok();
}

#[test]
fn images_past_the_limit_are_left_out_by_name() {
    let draw =
        "import matplotlib.pyplot as plt\nfor n in range(3): plt.figure(figsize=(1, 1)).gca()";
    let reply = limited(&["images=2"]).run(draw).ok().has("notice", "`images`");
    assert_eq!(reply.images().len(), 2);
}

#[cfg(unix)]
#[test]
fn guests_may_hold_more_files_than_the_server_has_descriptors() {
    let home = crate::support::Home::new();
    let serve = home.command(&["serve"]);
    let server = Server::spawn(&mut crate::support::under_ulimit("-n 64", &serve));
    let sessions: Vec<_> = (0..70).map(|_| server.session("python3")).collect();
    for session in &sessions {
        session.out("held = [open('f', 'a+b', 0) for _ in range(100)]");
    }
    assert_eq!(sessions[0].out("print(sum(f.write(b'x') for f in held))"), "100");
}

#[test]
fn a_full_count_is_remembered_only_for_its_own_limit_and_until_a_change() {
    let home = crate::support::Home::new();
    let [one, two] = ["sessions=1", "sessions=2"].map(|limit| home.serve(&["--limit", limit]));
    let refuse = |server: &Server| {
        // A folder that has only just changed is counted every time.
        std::thread::sleep(std::time::Duration::from_millis(50));
        for _ in 0..2 {
            server.call("session_start", json!({})).refused("resource_exhausted", "`sessions`");
        }
    };
    one.session("go");
    refuse(&one);
    let second = two.session("go");
    refuse(&two);
    second.call("session_stop", json!({})).ok();
    refuse(&one);
    two.session("go");
}
