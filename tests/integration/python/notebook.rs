//! Echo, errors, streams and scripts.

use serde_json::json;

use super::{each_fails, python};
use crate::support::Server;

#[test]
fn the_last_expression_is_echoed() {
    let session = python();
    for (code, result) in [
        ("x = 2**70\n{'k': x}", "{'k': 1180591620717411303424}"),
        ("_['k'] - x", "0"),
        ("'é\\ud800'  # a comment; with a semicolon", "'é\\ud800'"),
        ("'é';  # silenced", ""),
        ("None", ""),
        ("if x:\n    1", ""),
        ("", ""),
        ("import asyncio\nawait asyncio.sleep(0, 'woken')", "'woken'"),
        ("task = asyncio.create_task(asyncio.sleep(0, 'started'))\nawait task", "'started'"),
        ("from __future__ import annotations", ""),
        ("def f(a: nowhere): pass\nf.__annotations__", "{'a': 'nowhere'}"),
    ] {
        assert_eq!(session.run(code).ok().text("result"), result, "{code}");
    }
}

#[test]
fn a_cell_of_one_line_does_what_it_does_in_a_longer_cell() {
    let server = Server::start(&[]);
    // The comment makes the driver compile it in the general way.
    let [short, long] = ["", "\n# more"].map(|ending| {
        let session = server.session("python3");
        [
            "(n := 2) + 1",
            "n, dict(a=n)",
            "*'ab', n",
            "n == 2",
            "n; n + 1",
            "n;",
            "'a docstring'",
            "__doc__",
            " n",
            "n\r3",
            "n is 2",
            "'\\d'; n",
            "[n][1] + 1",
            "n +* 1",
            "(yield)",
            "[n for n in 'ab'], n",
            "lambda: n / 0",
            "_()",
            "(await __import__('asyncio').sleep(0, n))",
            "%time n = 3",
            "get_ipython() is None",
            "# nothing",
        ]
        .map(|code| {
            let reply = session.run(&format!("{code}{ending}"));
            let result = reply.text("result").split(" at 0x").next().unwrap().to_owned();
            (code, result, reply.text("stderr").to_owned(), reply["exit_code"].clone())
        })
    });
    short.iter().zip(&long).for_each(|(short, long)| assert_eq!(short, long));
    assert_eq!((&*short[0].1, &*short[1].1), ("3", "(2, {'a': 2})"));
}

#[test]
fn a_traceback_shows_the_lines_of_earlier_cells_and_none_of_the_drivers() {
    let session = python();
    session.out("import linecache\ndef ratio(n):\n    return 10 / n");
    session.out("linecache.clearcache()");
    let failed = session.run("print('before')\nratio(0)").verdict("RTE");
    assert_eq!(failed.text("stdout"), "before\n");
    assert_eq!(
        failed.text("stderr"),
        r#"Traceback (most recent call last):
  File "<cell 3>", line 2, in <module>
    ratio(0)
    ~~~~~^^^
  File "<cell 1>", line 3, in ratio
    return 10 / n
           ~~~^~~
ZeroDivisionError: division by zero
"#
    );
    for code in [
        "import asyncio\nawait asyncio.sleep(0)\nratio(0)",
        "import numpy\ntry: numpy.argmax([])\nexcept ValueError as e: raise ExceptionGroup('g', [e])",
        "class Bad:\n    def __repr__(self): return ratio(0)\nBad()",
        "import matplotlib.pyplot as plt\nplt.title('$\\\\nope$')",
    ] {
        let errors = session.run(code).verdict("RTE").text("stderr").to_owned();
        assert!(!errors.contains("cellkeep") && !errors.contains("base_events"), "{errors}");
    }
}

#[test]
fn a_syntax_error_runs_nothing_and_shows_its_line() {
    let session = python();
    for last in ["if True print(1)", "return 1", "(yield)"] {
        let reply = session.run(&format!("print('early')\n{last}")).verdict("RTE");
        assert_eq!(reply.has("stderr", "line 2").has("stderr", last).text("stdout"), "");
    }
    each_fails(&session, &[("a\0", "null bytes")]);
}

#[test]
fn the_text_of_a_cell_is_kept_only_while_its_code_lives() {
    let session = python();
    session.out("import inspect, linecache\ndef kept(): return 'text'");
    (0..20).for_each(|n| drop(session.out(&format!("def replaced(): return {n}"))));
    let probe =
        "print(sum(name.startswith('<cell') for name in linecache.cache), inspect.getsource(kept))";
    assert_eq!(session.out(probe), "3 def kept(): return 'text'");
}

#[test]
fn exit_ends_the_cell_with_the_native_status() {
    let session = python();
    session.out("import sys; x = 5");
    for (code, status, errors) in [
        ("sys.exit(3)", 3, ""),
        ("sys.exit(-1)", 255, ""),
        ("exit()", 0, ""),
        ("sys.exit('bad input')", 1, "bad input\n"),
        ("import asyncio; await asyncio.sleep(0); sys.exit(4)", 4, ""),
    ] {
        let reply = session.run(code);
        assert_eq!((&reply["exit_code"], reply.text("stderr")), (&json!(status), errors), "{code}");
    }
    assert_eq!(session.run_with("input(), x", json!({"stdin": "a"})).text("result"), "('a', 5)");
}

#[test]
fn stdin_is_the_calls_own() {
    let session = python();
    let read =
        |code, stdin| session.run_with(code, json!({"stdin": stdin})).text("result").to_owned();
    assert_eq!(read("from sys import stdin\ninput()", "1\nunread\n"), "'1'");
    assert_eq!(read("stdin.buffer.read(1)", "é"), r"b'\xc3'");
    assert_eq!(read("list(stdin)", "2\n3"), r"['2\n', '3']");
    each_fails(&session, &[("input()", "EOFError")]);
}

#[test]
fn the_next_cell_works_whatever_a_cell_breaks() {
    let session = python();
    session.out("import builtins, io, json, logging, os, signal, sys\nlogging.basicConfig()");
    for damage in [
        "sys.stdout.close(); sys.stderr.close(); sys.stdin.close()",
        "sys.stdout = sys.stderr = sys.stdin = None",
        "del sys.stdout, sys.stderr, sys.__stdout__",
        "sys.stdout = io.StringIO()",
        "sys.stdout = io.TextIOWrapper(sys.stdout.buffer)",
        "sys.stdout.detach()",
        "sys.stdout.write = None",
        "os.close(1)",
        "json.dumps = json.loads = None",
        "builtins.compile = builtins.eval = builtins.BaseException = builtins.open = None",
        "sys.setrecursionlimit(40)",
        "sys.modules.pop('cellkeep'); sys.modules.pop('__main__'); sys.excepthook = None",
        "class Nasty(Exception):\n    def __getattribute__(self, name): raise SystemExit\nraise Nasty",
    ] {
        session.run(damage).has("session_state", "kept");
        let reply = session.run("print('out'); logging.error('logged'); 1 / 0").verdict("RTE");
        assert_eq!(reply.text("stdout"), "out\n", "{damage}");
        reply.has("stderr", "ERROR:root:logged").has("stderr", "ZeroDivisionError: division");
    }
    assert_eq!(session.out("print(open, sys.getrecursionlimit())"), "None 40");
}

#[test]
fn a_warning_shows_in_each_cell_at_the_users_line() {
    let session = python();
    for _ in 0..2 {
        session.run("import warnings; warnings.warn('again')").has("stderr", "UserWarning: again");
    }
    let wrapped = session.run("import numpy as np\nnp.histogram([True])").ok();
    wrapped.has("stderr", "<cell 3>:2: RuntimeWarning");
}

#[test]
fn what_compiled_code_prints_belongs_to_its_cell() {
    let session = python();
    let fit = "from scipy.optimize import linprog\nlinprog([1], options={'disp': True});";
    session.run(fit).has("stdout", "Optimal");
    assert_eq!(session.run("pass").text("stdout"), "");
}

#[test]
fn new_sessions_differ_in_their_random_numbers_and_temporary_names() {
    let server = Server::start(&[]);
    for code in ["random.random()", "numpy.random.rand()", "tempfile.mkdtemp()"] {
        let draw = || {
            server.session("python3").out(&format!("import numpy, random, tempfile\nprint({code})"))
        };
        assert_ne!(draw(), draw());
    }
}

#[test]
fn a_script_runs_as_the_main_program_and_its_files_are_flushed() {
    let session = python();
    session.write("tools/helper.py", "N = 7");
    session.write(
        "tools/main.py",
        "import atexit, gzip, sys, helper\natexit.register(print, 'bye')\n\
         log, packed = open('log', 'w'), gzip.open('log.gz', 'wt')\n\
         log.write('a'); packed.write('b')\nprint(__name__, __file__, sys.argv[1:], helper.N)\n1",
    );
    let ran =
        session.call("session_run", json!({"entry_file": "tools/main.py", "args": ["x y"]})).ok();
    assert_eq!(ran.text("stdout"), "__main__ /workspace/tools/main.py ['x y'] 7\nbye\n");
    assert_eq!(ran.text("result"), "");
    assert_eq!(
        session.out("import gzip; print(open('log').read(), gzip.open('log.gz').read())"),
        "a b'b'"
    );
}

#[test]
fn a_wide_table_hides_no_column() {
    let code = "import pandas as pd\npd.DataFrame([range(40)]).add_prefix('measurement_')";
    let reply = python().run(code);
    assert_eq!(reply.text("result").matches("measurement_").count(), 40);
}

#[test]
fn recursion_through_compiled_code_goes_deep_and_ends_in_an_exception() {
    let session = python();
    let cached = "import functools, sys\nsys.setrecursionlimit(10**6)\n@functools.cache\ndef down(n): return n and down(n - 1) + 1";
    session.out(cached);
    assert_eq!(session.out("print(down(5_000), eval('+'.join(['1'] * 2_000)))"), "5000 2000");
    session.out("import json, pickle\nnested = []\nfor _ in range(300_000): nested = [nested]");
    for code in [
        "down(900_000)",
        "json.loads('[' * 10**6)",
        "json.dumps(nested)",
        "pickle.dumps(nested)",
        "nested == nested[0]",
    ] {
        session.run(code).has("stderr", "RecursionError").has("session_state", "kept");
    }
    session.out("del nested");
}
