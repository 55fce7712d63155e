//! `docs/security.md` names a test for each promise, and each of those tests exists.

use std::fs;

use crate::support::{files_below, project};

#[test]
fn every_promise_names_a_test_that_exists() {
    let sources = ["src", "tests/integration"].map(|folder| files_below(&project(folder))).concat();
    let sources: String = sources.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    let tests: Vec<&str> = sources
        .split("test]")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once("fn ")?.1.split_once('(')?.0))
        .collect();
    let in_python: String = files_below(&project("tests/lending"))
        .iter()
        .filter(|file| file.extension().is_some_and(|extension| extension == "py"))
        .map(|file| fs::read_to_string(file).unwrap())
        .collect();

    let page = fs::read_to_string(project("docs/security.md")).unwrap();
    let promises = page.split("\n## ").find(|part| part.starts_with("What is promised")).unwrap();
    let rows = promises.lines().filter(|line| line.starts_with("| ") && !line.ends_with("Tests |"));
    let mut count = 0;
    for row in rows {
        let cell = row.trim_end_matches('|').rsplit('|').next().unwrap();
        for name in cell.split(',').map(|name| name.trim().trim_matches('`')) {
            let exists = tests.contains(&name) || in_python.contains(&format!("\ndef {name}("));
            assert!(exists, "there is no test {name:?}, for {row}");
            count += 1;
        }
    }
    assert!(count > 0);
}
