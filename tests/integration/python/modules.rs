//! Importing the user's own modules.

use serde_json::json;

use super::{each_fails, installed, python};
use crate::support::Server;

#[test]
fn a_module_is_found_once_it_exists_and_leaves_no_cache() {
    let session = python();
    session.out("import os, sys; sys.path.append('/workspace/later')");
    each_fails(&session, &[("import rates", "sys.path")]);
    session.write("later/rates.py", "VAT = 21");
    assert_eq!(
        session.out("import rates; print(rates.VAT, os.listdir('later'))"),
        "21 ['rates.py']"
    );
}

#[test]
fn an_edited_module_is_reloaded_with_those_that_import_it() {
    let session = python();
    session.write("lib/rates.py", "VAT = 21");
    session.write("bill.py", "from lib.rates import VAT\ndef total(): return 100 + VAT");
    session.write("other.py", "print('loaded')");
    session.out("import bill, other");
    session.write("lib/rates.py", "VAT = 15");
    let reply = session.run("print(bill.total())").has("notice", "lib.rates, bill.");
    assert_eq!(reply.text("stdout"), "115\n");

    session.run("with open('lib/rates.py', 'w') as f: f.write('VAT = (')").has("notice", "stale");
    session
        .run("from lib import rates")
        .has("notice", "could not be reloaded")
        .has("stderr", "SyntaxError");
}

#[test]
fn a_fork_reloads_nothing() {
    let session = python();
    session.write("counter.py", "n = 0");
    session.out("import counter; counter.n = 5");
    let reply = session.sibling(session.call("session_fork", json!({}))).run("counter.n");
    assert_eq!((reply.text("result"), reply.text("notice")), ("5", ""));
}

fn pure_packages() -> String {
    let names = ["--no-deps", "pytest", "pluggy", "iniconfig", "pygments", "fpdf2"];
    format!("{}:/pure", installed("pure-python", &names).display())
}

#[test]
fn pytest_captures_descriptors_in_a_read_only_project() {
    let project = tempfile::tempdir().unwrap();
    let tests = r#"
import os, subprocess
def test_descriptors(capfd):
    os.write(1, b"a"); subprocess.run(["sh", "-c", "echo b >&2"]); print("c")
    assert capfd.readouterr() == ("ac\n", "b\n")
def test_streams(capsys):
    print("d")
    assert capsys.readouterr().out == "d\n"
"#;
    std::fs::write(project.path().join("test_capture.py"), tests).unwrap();
    let mount = format!("{}:/project", project.path().display());
    let session = Server::start(&["--mount", &pure_packages(), "--mount", &mount]).session("bash");
    let run = "cd /project; PYTHONPATH=/pure python -m pytest -q -W error";
    session.run(run).ok().has("stdout", "2 passed in");
}

#[test]
fn pure_packages_that_expect_more_of_the_system_run() {
    let session = Server::start(&["--mount", &pure_packages()]).session("python3");
    session.out("import sys; sys.path.append('/pure')\nimport fpdf, pytest");
    let pdf = "page = fpdf.FPDF(); page.add_page(); print(page.output()[:4].decode())";
    assert_eq!(session.out(pdf), "%PDF");
    for (sum, outcome) in [(3, "1 failed"), (2, "1 passed")] {
        session.write("test_sum.py", format!("def test(tmp_path, capsys): assert 1 + 1 == {sum}"));
        session.run("pytest.main(['-q'])").has("stdout", outcome);
    }
}
