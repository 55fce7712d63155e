use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use serde_json::json;

use super::{Ended, cellkeep, feed, spawn, stored};
use crate::support::Home;

#[test]
fn a_file_gets_its_arguments_and_gives_its_streams_and_status() {
    let home = Home::new();
    for (name, source) in [
        ("a b.py", "import sys; print(*sys.argv[1:], end=''); sys.stderr.write('e'); sys.exit(7)"),
        (
            "a.js",
            "process.stdout.write(process.argv.slice(2).join(' ')); process.stderr.write('e'); process.exit(7)",
        ),
        (
            "a.TS",
            "const e: string = 'e'; process.stdout.write(process.argv.slice(2).join(' ')); process.stderr.write(e); process.exitCode = 7",
        ),
        (
            "tool",
            "#!/usr/bin/env python3.11\nimport os, sys; print(*sys.argv[1:], end='', flush=True); os.write(2, b'e'); os._exit(7)",
        ),
    ] {
        fs::write(home.path(name), source).unwrap();
        let ended =
            cellkeep(&home, &["run", name, "--timeout", "-c", "ř"]).gave(7, "--timeout -c ř");
        assert_eq!(ended.stderr, "e");
    }
    feed(&home, &["run", "-l", "sqlite", "-"], "select 6 * 7;").gave(0, "42\n");
    cellkeep(&home, &["run", "-c", "1 / 0"]).gave(1, "").said("ZeroDivisionError");
    cellkeep(&home, &["run", "-c", "'not echoed'"]).gave(0, "");
    assert_eq!(stored(&home).len(), 0);
}

#[test]
fn large_binary_input_passes_through_byte_for_byte() {
    let (home, mut bytes) = (Home::new(), vec![0; 3 << 20]);
    fastrand::Rng::with_seed(3).fill(&mut bytes);
    for (language, code) in [
        ("python", "import sys, shutil; shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)"),
        ("python", "import sys; sys.stdout.writelines(sys.stdin)"),
        ("js", "process.stdin.pipe(process.stdout)"),
    ] {
        let ended = feed(&home, &["run", "-l", language, "-c", code], &bytes);
        assert!(ended.status == 0 && ended.bytes == bytes, "{code}: {}", ended.stderr);
    }
}

#[test]
fn input_and_output_flow_while_the_code_runs() {
    let home = Home::new();
    let code = "import sys\nfor line in sys.stdin: print(2 * int(line))";
    let mut child = spawn(&mut home.command(&["run", "-c", code]));
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for (question, answer) in [("2\n", "4"), ("21\n", "42")] {
        child.stdin.as_ref().unwrap().write_all(question.as_bytes()).unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), answer);
    }
    Ended::of(child).gave(0, "");
}

#[test]
fn a_closed_pipe_is_an_error_that_the_code_can_catch() {
    let home = Home::new();
    let endless = "import sys\ntry:\n  while True: print('y')\nexcept BrokenPipeError: sys.exit(9)";
    for (code, status) in [(endless, 9), ("for n in range(50): print(n)", 0)] {
        let mut child = spawn(&mut home.command(&["run", "-c", code]));
        drop(child.stdout.take());
        assert_eq!(Ended::of(child).gave(status, "").stderr, "");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_a_failure() {
    let home = Home::new();
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let said = crate::support::fail(home.command(&["run", "-c", "print(1)"]).stdout(full));
    assert!(said.contains("cannot write to standard output"), "{said}");
}

#[test]
fn a_timeout_ends_code_that_spins_or_waits_on_either_pipe() {
    let home = Home::new();
    for (language, code) in [
        ("python", "while True: pass"),
        ("python", "import sys; sys.stdin.read(); open('wrong', 'w')"),
        ("python", "while True: print('unread' * 99)"),
        (
            "js",
            "const fs = require('fs'); try { fs.readFileSync(0) } finally { fs.writeFileSync('wrong', '') }",
        ),
    ] {
        let mut child =
            spawn(&mut home.command(&["run", "--timeout", "0.5", "-l", language, "-c", code]));
        let _open = child.stdin.take();
        assert_eq!(child.wait().unwrap().code(), Some(124), "{code}");
    }
    assert_eq!(stored(&home).len(), 0);
}

#[cfg(unix)]
#[test]
fn a_signal_interrupts_the_code_and_gives_the_status_of_a_shell() {
    let home = Home::new();
    let code = "try: print('ready'); input()\nfinally: print('tidied')";
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        let mut child = spawn(&mut home.command(&["run", "-c", code]));
        let _open = child.stdin.take();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert_eq!(lines.next().unwrap(), "ready");
        crate::support::signal(child.id(), signal);
        assert_eq!(lines.collect::<Vec<_>>(), ["tidied"]);
        Ended::of(child).gave(status, "").said("KeyboardInterrupt");
    }
    assert_eq!(stored(&home).len(), 0);
}

#[test]
fn files_and_figures_are_kept_and_named() {
    let home = Home::new();
    let code = "import matplotlib.pyplot as plt\nunclosed = open('figure-1.png', 'w'); unclosed.write('mine')\nplt.plot([1, 2])";
    let ended = cellkeep(&home, &["run", "-c", code]).gave(0, "");
    let named = ended
        .stderr
        .lines()
        .map(|line| fs::read(line.strip_prefix("cellkeep: kept ").unwrap()).unwrap());
    let [mine, figure] = &named.collect::<Vec<_>>()[..] else { panic!("{ended:?}") };
    assert!(mine == b"mine" && figure.starts_with(b"\x89PNG"));
    assert_eq!(stored(&home)[0]["status"], "kept");
}

#[test]
fn files_left_open_are_whole_even_after_a_collection() {
    let home = Home::new();
    fs::create_dir(home.path("w")).unwrap();
    let run = |code| cellkeep(&home, &["run", "--workspace", "w", "-c", code]);
    run("import gc, gzip, io, zipfile
a = open('a', 'w'); b = gzip.open('b', 'wt'); c = io.BufferedWriter(gzip.open('c', 'wb'))
a.write('1'); b.write('2'); c.write(b'3')
d = zipfile.ZipFile('d', 'w'); d.writestr('in', '4'); gc.collect()")
    .gave(0, "");
    run("import gzip; print(open('a').read(), *(gzip.open(name, 'rt').read() for name in 'bc'))")
        .gave(0, "1 2 3\n");
    run("import zipfile; print(zipfile.ZipFile('d').read('in'))").gave(0, "b'4'\n");
}

#[test]
fn javascript_ends_when_it_has_stopped_reading_though_input_stays_open() {
    let home = Home::new();
    for code in [
        "const lines = require('readline').createInterface(process.stdin); lines.question('', (line) => { console.log(line); lines.close() })",
        "process.stdin.once('data', (line) => { process.stdout.write(line); process.stdin.pause() })",
        "for await (const line of process.stdin) { process.stdout.write(line); break }",
    ] {
        let mut child =
            spawn(&mut home.command(&["run", "--timeout", "60", "-l", "js", "-c", code]));
        let mut open = child.stdin.take().unwrap();
        open.write_all(b"one\n").unwrap();
        Ended::of(child).gave(0, "one\n");
    }
    let slow = "process.stdin.on('data', (part) => { process.stdout.write(part); process.stdin.pause(); setTimeout(() => process.stdin.resume(), 5) })";
    let long = "line\n".repeat(60_000);
    feed(&home, &["run", "-l", "js", "-c", slow], &long).gave(0, &long);
}

#[test]
fn many_files_are_counted_and_not_all_named() {
    let ended = cellkeep(&Home::new(), &["run", "-c", "for n in range(60): open(str(n), 'w')"]);
    assert_eq!(ended.gave(0, "").said("kept 50 more files in").stderr.lines().count(), 11);
}

#[test]
fn code_sees_only_the_host_folders_that_it_is_given() {
    let home = Home::new();
    fs::create_dir(home.path("app")).unwrap();
    fs::write(home.path("app/helper.py"), "N = 42").unwrap();
    fs::write(
        home.path("app/main.py"),
        "import helper; print(helper.N); open('out.txt', 'w').write('x')",
    )
    .unwrap();

    cellkeep(&home, &["run", "app/main.py"]).gave(1, "").said("No module named 'helper'");
    cellkeep(&home, &["run", "--mount", "app:/app", "app/main.py"]).gave(0, "42\n").said("out.txt");
    assert!(!home.path("app/out.txt").exists());
    cellkeep(&home, &["run", "--workspace", "app", "app/main.py"]).gave(0, "42\n");
    let code = "import matplotlib.pyplot as plt; plt.plot([1]); print(open('out.txt').read())";
    cellkeep(&home, &["run", "--workspace", "app", "-c", code]).gave(0, "x\n").said("figure-1.png");
    assert_eq!(Path::read_dir(&home.path("app")).unwrap().count(), 4);
    cellkeep(&home, &["run", "--workspace", ".", "-c", "1"]).gave(125, "").said("state folder");
}

#[test]
fn in_a_session_code_shares_the_variables_of_a_running_server() {
    let home = Home::new();
    let server = home.serve(&["--session", "desk"]);
    let agent =
        |code: &str| server.call("execute_code", json!({"language": "python3", "code": code})).ok();
    let id = agent("x = 6; open('note', 'w').write('hello')").text("session_id").to_owned();
    fs::write(home.path("more.py"), "\u{feff}x *= 7; print(x)").unwrap();
    fs::write(
        home.path("alone.py"),
        "import sys; print('x' in globals(), open(sys.argv[1]).read())",
    )
    .unwrap();

    cellkeep(&home, &["run", "--session", &id, "more.py"]).gave(0, "42\n");
    feed(&home, &["run", "--session", "desk", "-c", "x += int(input())"], "1").gave(0, "");
    agent("x").has("result", "43");
    cellkeep(&home, &["run", "--session", &id, "--fresh", "alone.py", "note"])
        .gave(0, "False hello\n");
    cellkeep(&home, &["run", "--session", &id, "alone.py", "note"]).gave(125, "").said("--fresh");
}

#[test]
fn what_cannot_run_is_refused_by_name() {
    let home = Home::new();
    fs::write(home.path("notes.txt"), "").unwrap();
    fs::write(home.path("a.go"), "").unwrap();
    for (arguments, status, words) in [
        (&["missing.py"][..], 125, "cannot read missing.py"),
        (&["notes.txt"], 125, "--language"),
        (&["a.go"], 125, "\"go\" is not a language that cellkeep runs"),
        (&["--session", "python3-00000000", "-c", "1"], 125, "no session \"python3-00000000\""),
        (&["--mount", "absent:/data", "-c", "1"], 125, "cannot mount absent"),
        (&["--timeout", "0", "-c", "1"], 2, "above 0"),
        (&["--language", "pyton", "-c", "1"], 2, "python3"),
        (&[], 2, "FILE"),
    ] {
        cellkeep(&home, &[&["run"], arguments].concat()).gave(status, "").said(words);
    }
}

#[test]
fn a_shell_script_gets_its_arguments_and_the_bytes_of_its_input() {
    let home = Home::new();
    std::fs::write(home.path("turn.sh"), "echo \"$1\"; tr a b | cat; exit 4").unwrap();
    let ended = feed(&home, &["run", "turn.sh", "x y"], b"a\xff\0");
    assert_eq!((ended.status, &*ended.bytes), (4, &b"x y\nb\xff\0"[..]));
}
