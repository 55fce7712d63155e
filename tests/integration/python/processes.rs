//! Python starts programs, and is one. `tests/python/programs/stdlib_subprocess*.py` and
//! `tests/shell/scripts/python.sh` compare both with native Python.

use serde_json::json;

use super::{each_fails, python};
use crate::support::Session;

/// A session in which `py(code)` is the command that runs `code`.
fn parent() -> Session {
    let session = python();
    session.out(
        "import asyncio, os, subprocess, sys, time\nfrom subprocess import PIPE, Popen, run\n\
         def py(code): return [sys.executable, '-c', code]",
    );
    session
}

#[test]
fn the_shell_is_reached_in_each_way() {
    let code = "print(os.system('echo a; exit 2'), os.popen('echo b | tr b c').read().strip())\n\
                print(subprocess.getstatusoutput('echo d >&2; exit 1'), os.popen('exit 1').close())\n\
                child = await asyncio.create_subprocess_shell('echo $HOME', stdout=PIPE)\n\
                print(await child.communicate())";
    assert_eq!(parent().out(code), "a\n512 c\n(1, 'd') 256\n(b'/tmp\\n', None)");
}

#[test]
fn a_cell_and_its_children_print_in_order() {
    let code = "print(1); print(2, end=' '); run(py('print(3)')); print(4)";
    assert_eq!(parent().out(code), "1\n2 3\n4");
}

#[test]
fn a_timeout_in_any_wait_keeps_the_variables() {
    let session = parent();
    session.out("spin = py('while True: pass')");
    for (number, wait) in [
        "run(spin)",
        "run(spin, capture_output=True)",
        "run(spin, input=bytes(1 << 20), timeout=60)",
        "Popen(spin, stdout=PIPE).stdout.read()",
        "Popen(spin, stdin=PIPE).stdin.write(bytes(1 << 20))",
        "await (await asyncio.create_subprocess_exec(*spin, stdout=PIPE)).communicate()",
    ]
    .iter()
    .enumerate()
    {
        let code = format!("n = {number}\n{wait}\nn = 'went on'");
        let reply = session.run_with(&code, json!({"timeout": 0.3}));
        reply.verdict("TLE").has("session_state", "kept");
        assert_eq!(session.out("await asyncio.sleep(0.01); print(n)"), number.to_string());
    }
}

#[test]
fn a_later_cell_learns_how_each_child_ended() {
    let session = parent();
    let start = "done, left = Popen(py('exit(3)')), Popen(py('while True: pass'), stdout=PIPE)\n\
                 awaited = await asyncio.create_subprocess_exec(*py('while True: pass'), stdout=PIPE)";
    session.run(start).ok().has("notice", "killed");
    let code = "new = [Popen(py('input()'), stdin=PIPE) for _ in range(3)]\n\
                done.kill(); left.kill()\n\
                print(done.wait(), left.poll(), await awaited.wait())\n\
                print(*[child.communicate(b'\\n') and child.returncode for child in new])";
    assert_eq!(session.out(code), "3 -9 -9\n0 0 0");
    for code in ["left.stdout.read()", "left.communicate()", "await awaited.stdout.read()"] {
        session.run(code).verdict("RTE").has("stderr", "OSError");
    }
    session.run("left.stdout.read()").has("notice", "earlier cell");
}

#[test]
fn children_that_are_dropped_do_not_use_up_the_limits() {
    let code =
        "print(sum(len(Popen(py('print()'), stdout=PIPE).stdout.read()) for _ in range(300)))";
    assert_eq!(parent().out(code), "300");
}

#[test]
fn a_childs_figures_come_back_with_the_cell() {
    let reply = parent().run("run(py('import matplotlib.pyplot as plt; plt.plot([1, 2])'))").ok();
    assert_eq!(reply.images().len(), 1);
}

#[test]
fn a_child_that_fills_its_memory_or_crashes_leaves_its_parent_alone() {
    let session = parent();
    let code = "print(run(py('bytearray(1 << 30)')).returncode, run(py('import os; os.abort()')).returncode)";
    let reply = session.run_with(code, json!({"max_memory_mb": 256}));
    reply.ok().has("stdout", "1 -6").has("stderr", "MemoryError");
}

#[test]
fn files_that_a_program_leaves_open_are_completed() {
    let code = "run(py('import gzip; f = gzip.open(\"a.gz\", \"wt\"); f.write(\"text\")'))\n\
                import gzip; print(gzip.open('a.gz').read())";
    assert_eq!(parent().out(code), "b'text'");
}

#[test]
fn what_cannot_be_started_says_why() {
    let session = parent();
    each_fails(
        &session,
        &[
            ("run(['git', 'status'])", "This sandbox has no git"),
            ("run(py(''), preexec_fn=print)", "preexec_fn"),
            ("os.fork()", "Start a program with subprocess"),
        ],
    );
    let replaced = session.run("os.execv(sys.executable, py('exit(4)')); print('went on')");
    assert_eq!((replaced.text("stdout"), &replaced["exit_code"]), ("", &json!(4)));
}
