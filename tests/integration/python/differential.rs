//! Programs print here exactly what they print in native CPython with the same libraries.
//! `tests/python/regenerate.py` records that.

use std::fs;

use serde_json::json;

use super::{python, with_samples};
use crate::support::{Server, project};

/// Runs the programs whose names pass `chosen`, each in a fresh interpreter.
fn agree(chosen: impl Fn(&str) -> bool) {
    let session = with_samples(&Server::start(&[]));
    let (mut ran, mut differences) = (0, Vec::new());
    for entry in fs::read_dir(project("tests/python/programs")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        if name.ends_with(".py") && chosen(name) {
            let copy = session.sibling(session.call("session_fork", json!({})));
            let reply = copy.run_with(&fs::read_to_string(&path).unwrap(), json!({"timeout": 170}));
            let expected = fs::read_to_string(path.with_extension("out")).unwrap();
            let (printed, errors) = (reply.text("stdout"), reply.text("stderr"));
            if reply["ok"] != true || printed != expected || !errors.is_empty() {
                let lines =
                    printed.lines().zip(expected.lines()).filter(|(ours, native)| ours != native);
                differences.push(format!("{name}: {:#?}\n{errors}", lines.collect::<Vec<_>>()));
            }
            copy.call("session_stop", json!({})).ok();
            ran += 1;
        }
    }
    assert!(ran > 0 && differences.is_empty(), "here, then natively:\n{}", differences.join("\n"));
}

const GROUPS: [&str; 5] = ["numpy", "pandas", "scipy", "sklearn", "statsmodels"];

#[test]
fn numpy() {
    agree(|name| name.starts_with(GROUPS[0]));
}

#[test]
fn pandas() {
    agree(|name| name.starts_with(GROUPS[1]));
}

#[test]
fn scipy() {
    agree(|name| name.starts_with(GROUPS[2]));
}

#[test]
fn scikit_learn() {
    agree(|name| name.starts_with(GROUPS[3]));
}

#[test]
fn statsmodels() {
    agree(|name| name.starts_with(GROUPS[4]));
}

#[test]
fn the_other_libraries() {
    agree(|name| !GROUPS.iter().any(|group| name.starts_with(group)));
}

#[test]
fn every_listed_package_imports() {
    let session = python();
    let languages = session.server.call("list_languages", json!({}));
    let listed =
        languages["result"].as_array().unwrap().iter().find(|row| row["name"] == "python3");
    let packages = &listed.unwrap()["packages"];
    let imported = session.out(&format!("print(len([__import__(name) for name in {packages}]))"));
    assert_eq!(imported, packages.as_array().unwrap().len().to_string());
}

#[test]
fn every_scikit_learn_estimator_fits_and_predicts() {
    let program = fs::read_to_string(project("tests/python/estimators.py")).unwrap();
    let reply = python().run_with(&program, json!({"timeout": 170})).ok();
    assert_eq!(reply.text("stdout"), "210 estimators\n");
}
