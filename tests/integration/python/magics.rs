//! IPython's syntax and magics.

use std::fs;

use serde_json::{Value, json};

use super::{each_fails, python};
use crate::support::project;

fn sample(name: &str) -> String {
    fs::read_to_string(project("tests/python/magics").join(name)).unwrap()
}

#[test]
fn cells_give_what_they_give_in_jupyter() {
    let session = python();
    for recorded in serde_json::from_str::<Vec<Value>>(&sample("jupyter.json")).unwrap() {
        let code = recorded["code"].as_str().unwrap();
        let reply = session.run(code);
        let (stdout, result) = (reply.text("stdout"), reply.text("result"));
        let ours = json!({"code": code, "ok": reply["ok"], "stdout": stdout, "result": result});
        assert_eq!(ours, recorded, "{}", reply.text("stderr"));
    }
}

#[test]
fn valid_python_is_never_changed() {
    python().out(&sample("properties.py"));
}

#[test]
fn a_traceback_shows_the_lines_as_they_were_typed() {
    let session = python();
    session.out("\n%%time\n!echo a \\\n  b\ndef ratio(n):\n    return 10 / n");
    session.out("%matplotlib inline");
    assert_eq!(
        session.run("!true\nfor é in [0]:\n    %time é = ratio(é) + 1").text("stderr"),
        r#"Traceback (most recent call last):
  File "<cell 3>", line 3, in <module>
    %time é = ratio(é) + 1
  File "<cell 3>", line 3, in <module>
    %time é = ratio(é) + 1
              ~~~~~^^^
  File "<cell 1>", line 6, in ratio
    return 10 / n
           ~~~^~~
ZeroDivisionError: division by zero
"#
    );
    each_fails(
        &session,
        &[
            ("%%timeit -n1\n\nratio(0)", "line 3, in timed\n    ratio(0)"),
            ("%%capture\n%%time\n1 +", "line 3\n    1 +"),
            ("!true \\\n 1\nif True print(1)", "line 3\n    if True print(1)"),
            ("f() = !ls", "line 1\n    f() = !ls\nSyntaxError: cannot assign"),
            ("get_ipython().run_line_magic('time', 'ratio(0)')", "    ratio(0)\n"),
        ],
    );
}

#[test]
fn what_is_not_supported_is_named_before_anything_runs() {
    let session = python();
    for (line, words) in [
        ("%sql select 1", "The magic %sql is not available"),
        ("x = %timeit -c 1", "%timeit: option -c not recognized"),
        ("%run -d a.py", "%run: option -d not recognized"),
        ("%bash", "Begin the cell with %%bash"),
        ("%%time", "%%time must begin its cell"),
        ("%cd 'open", "No closing quotation"),
    ] {
        let reply = session.run(&format!("print('early')\n{line}")).verdict("RTE");
        assert_eq!(reply.has("stderr", words).has("stderr", "line 2").text("stdout"), "");
    }
    each_fails(
        &session,
        &[
            ("%%bash --bg\nls", "option --bg not recognized"),
            ("%load_ext sql", "extension 'sql' is not available"),
            ("%config InteractiveShell.ast_node_interactivity = 'all'", "cannot set"),
            ("%timeit -n1 break", "'break' outside loop"),
            ("def f():\n    %time x = await g()\nf()", "cannot await in a function"),
            ("%cd absent", "FileNotFoundError"),
        ],
    );
}

#[test]
fn what_ipython_passes_over_gets_a_notice() {
    let session = python();
    let failed = session.run("x = 1\nlines = !absent\n!exit 3").ok();
    failed.has("notice", "line 2 ended with status 127").has("notice", "line 3 ended with status");
    session.run("!echo $HOME {x}").has("stdout", "/tmp {x}").has("notice", "`HOME` raised");
    let quiet = session.run("%matplotlib inline\n!echo $HOME | awk '{print $1}'").ok();
    assert_eq!((quiet.text("stdout"), quiet.text("notice")), ("/tmp\n", ""));
}

#[test]
fn pip_finds_what_is_built_in() {
    let session = python();
    for code in ["%pip install numpy>=2", "!pip install 'numpy>=2'", "pip install numpy>=2"] {
        session.run(code).ok().has("stdout", "Requirement already satisfied: numpy>=2");
    }
}

#[test]
fn a_question_mark_describes_an_object() {
    let session = python();
    session.out("def area(side=1):\n    'Of a square.'\n    return side**2");
    let described = "Type: function\nSignature: area(side=1)\nDocstring: Of a square.";
    assert_eq!(session.out("area?"), described);
    session.run("??area").has("stdout", described).has("stdout", "return side**2");
    session.run("%%writefile?").has("stdout", "with -a");
    session.run("%whos").has("stdout", "area        function  area(side)");
}

#[test]
fn captured_output_comes_only_when_it_is_asked_for() {
    let session = python();
    let cell = "%%capture kept\nimport matplotlib.pyplot as plt\nprint('printed')\nplt.plot([1])\n\
        display({'text/html': '<b>page</b>'}, raw=True)\n6 * 7";
    let quiet = session.run(cell).ok();
    let texts = ["stdout", "result", "notice"].map(|field| quiet.text(field));
    assert_eq!((texts, quiet.images().len()), ([""; 3], 0));
    let shown = session.run("kept.show()\nkept.stdout").has("notice", ".html");
    assert_eq!((shown.text("stdout"), shown.images().len()), ("printed\npage\n42\n", 1));
    assert_eq!(shown.text("result"), r"'printed\n'");
    session.run("%%capture\n1 / 0").verdict("RTE").has("stderr", "ZeroDivisionError");
    assert_eq!(session.out("%%markdown\n# Shown again"), "# Shown again");
}

#[test]
fn a_notebook_is_run_cell_by_cell() {
    let session = python();
    let notebook = |first: &str| {
        let cells = json!([
            {"cell_type": first, "source": "Some words."},
            {"cell_type": "code", "source": ["x = 0\n", "!echo {x}"]},
            {"cell_type": "code", "source": "%%time\n1 / x"},
        ]);
        format!("\u{feff}{}", json!({"cells": cells}))
    };
    session.write("a.ipynb", notebook("markdown"));
    session.run("%run a.ipynb").has("stdout", "0\n").has("stderr", "2 of a.ipynb>\", line 2");
    session.write("a.ipynb", notebook("Code"));
    each_fails(&session, &[("%run a.ipynb", "a.ipynb is not a notebook")]);
}

#[test]
fn only_cells_see_a_shell() {
    let session = python();
    session.write("probe.py", "try: print(bool(get_ipython()))\nexcept NameError: print(False)");
    assert_eq!(session.out("%run probe.py\n!python probe.py"), "True\nFalse");
    session.call("session_run", json!({"entry_file": "probe.py"})).has("stdout", "False");
    // Libraries such as rich take the mere name for a sign of Jupyter.
    session.write("library.py", "get_ipython");
    each_fails(&session, &[("get_ipython().user_ns\nimport library", "NameError")]);
    assert!(session.call("session_inspect", json!({})).each("variables", "name").is_empty());
    assert_eq!(session.out("get_ipython = None\n!echo still"), "still");
}

#[test]
fn a_timed_cell_may_await_and_a_command_may_be_stopped() {
    let session = python();
    session.run("%%time\nimport asyncio\nx = 6\nawait asyncio.sleep(0, x * 7)").has("result", "42");
    let stopped = session.run_with("!echo began; sleep 600\nx = 0", json!({"timeout": 1}));
    stopped.verdict("TLE").has("session_state", "kept");
    session.run("x").has("result", "6");
}
