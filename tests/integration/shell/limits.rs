//! Processes have their cell's walls, time and memory, and end with it.

use serde_json::json;

use crate::support::{Home, Server, Session};

#[test]
fn a_process_has_the_same_walls_and_is_never_the_hosts() {
    let home = Home::new();
    std::fs::write(home.path("secret"), "kept-out").unwrap();
    let server = Server::spawn(home.command(&["serve"]).env("HOST_VARIABLE", "kept-out"));
    let secret = home.path("secret").display().to_string();
    let script = format!(
        "env; cat {secret:?} ../../../../secret; python -c 'import os; print(os.environ)'; ls /"
    );
    let reply = server.session("bash").run(&script).ok();
    assert!(!reply.text("stdout").contains("kept-out"), "{}", *reply);
    reply.has("stdout", "bin\ndev\npackages\ntmp\nusr\nworkspace\n");

    // A program of the host is neither found by its path nor run from a copy or a `#!` line.
    let (session, binary) = (server.session("bash"), env!("CARGO_BIN_EXE_cellkeep"));
    session.write("native", &std::fs::read(binary).unwrap()[..1 << 20]);
    session.write("script", format!("#!{binary}\n"));
    let script = format!(
        "chmod +x native script; for p in {binary:?} ./native ./script; do \"$p\" --version; echo $?; done"
    );
    assert_eq!(session.out(&script), "127\n126\n127");
}

#[test]
fn a_timeout_or_a_cancel_ends_every_process() {
    let session = Session::start("bash");
    let busy = "(trap '' TERM INT; while :; do echo x >> a; done) & sleep 99 | sort > sorted &
        node -e 'fs.writeFileSync(\"started\", \"\"); for (;;);' | python -c 'input(); open(\"b\", \"w\")'";
    let is_quiet = "n=$(wc -c < a); sleep 0.2; [ $n = $(wc -c < a) ] && ls; rm *";
    session.run_with(busy, json!({"timeout": 2})).verdict("TLE");
    assert_eq!(session.out(is_quiet), "a\nsorted\nstarted");

    let submitted = session.call("run_submit", json!({"language": "bash", "code": busy})).ok();
    session.await_file("started");
    session.server.call("run_cancel", json!({"run_id": submitted["run_id"]})).ok();
    assert_eq!(session.out(is_quiet), "a\nsorted\nstarted");
}

#[test]
fn processes_end_with_their_cell_and_the_reply_says_so() {
    let session = Session::start("bash");
    session.run("(sleep 2; touch late) & pid=$!").ok().has("notice", "still running were killed");
    assert_eq!(session.out("sleep 2; kill -0 $pid 2> /dev/null; echo $?; ls"), "1");
    let waited = session.run("sleep 0.1 & wait").ok();
    assert_eq!(waited.text("notice"), "");
}

#[test]
fn processes_are_limited_in_number_and_depth_by_name() {
    let server = Server::start(&["--limit", "processes=12", "--limit", "process_depth=5"]);
    let session = server.session("bash");
    session
        .run("for i in {1..13}; do (while :; do :; done) & done; kill $(jobs -p)")
        .has("stderr", "the limit `processes`");
    session
        .out("echo 'import subprocess; subprocess.run([\"python\", \"a.py\"], check=True)' > a.py");
    session.run("python a.py").verdict("RTE").has("stderr", "the limit `process_depth`");
    let reply = session.run_with("f() { f | f & }; f; wait", json!({"timeout": 20}));
    reply.has("stderr", "the limit `process");
    assert_eq!(session.out("echo alive | cat"), "alive");
}

#[test]
fn processes_count_against_the_memory_of_their_cell_and_of_the_server() {
    let hold =
        "hold() { python -c 'import time; b = bytearray(120 << 20); time.sleep(1)'; echo $?; }";
    let together = "{ hold & hold & wait; } 2> /dev/null | sort | tr '\\n' ' '";
    for (flag, name) in
        [("memory_mb=200", "`memory_mb`"), ("total_memory_mb=200", "`total_memory_mb`")]
    {
        let session = Server::start(&["--limit", flag]).session("bash");
        assert_eq!(session.out(&format!("{hold}; hold; hold")), "0\n0");
        session.run(together).has("stdout", "0 1").has("notice", name);
    }
}

#[test]
fn a_crash_is_only_that_processs_status() {
    let session = Session::start("bash");
    let reply = session.run("n=1; python -c 'import os; os.abort()'; echo $? $n").ok();
    assert_eq!(reply.text("stdout"), "134 1\n");
    let code = "head -c 300M /dev/zero | awk '{ print length }'; echo $?";
    let reply = session.run_with(code, json!({"max_memory_mb": 100})).ok();
    assert_eq!(reply.has("notice", "Memory was refused to awk").text("stdout"), "137\n");
}

#[test]
fn two_hundred_megabytes_stream_unchanged_in_little_memory() {
    let session = Session::start("bash");
    let code = "head -c 2000000 /dev/urandom > piece
        all() { for i in {1..100}; do cat piece; done; }
        all | tee >(wc -c > size) | tr a-z n-za-m | cat | tr a-z n-za-m | md5sum > through
        all | md5sum | cmp - through && cat size; yes | head -n 1";
    let reply = session.run_with(code, json!({"max_memory_mb": 100, "timeout": 150})).ok();
    assert_eq!(reply.text("stdout"), "200000000\ny\n");
}

#[test]
fn what_processes_write_counts_against_the_quota() {
    let session = Server::start(&["--limit", "workspace_mb=2"]).session("bash");
    session.run("yes > big").verdict("RTE").has("notice", "`workspace_mb`");
    assert_eq!(session.out("rm big; head -c 1M /dev/zero > a; wc -c < a"), "1048576");
}

#[test]
#[cfg(unix)]
fn processes_cannot_fill_the_host_with_their_stacks() {
    let session = Session::start("bash");
    // Parsing this uses about 100 MB of native stack, and little of the guest's own memory.
    let deep =
        "import json, time\ntry: json.loads('[' * 1000000)\nexcept RecursionError: time.sleep(99)";
    session.write("deep.py", deep);
    let code = "for i in {1..20}; do python deep.py & done; wait -n; echo $?; kill $(jobs -p)";
    let reply = session.run(code).has("stdout", "137");
    reply.has("notice", "for deep recursion");
}
