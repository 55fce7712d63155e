//! Scripts print what they print under bash. `tests/shell/record.py` wrote the expected files.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Reply, Server, project};

/// Ends the title of a case that is known to differ from bash. Such a case must not be silent.
const MARK: &str = "(refused)";

/// The titles and scripts in a file. Each case begins with the line `#### its title`.
fn cases(file: &Path) -> Vec<(String, String)> {
    let mut cases: Vec<(String, String)> = Vec::new();
    for line in fs::read_to_string(file).unwrap().split_inclusive('\n') {
        if let Some(title) = line.strip_prefix("#### ") {
            cases.push((title.trim_end_matches('\n').into(), String::new()));
        } else if let Some((_, script)) = cases.last_mut() {
            script.push_str(line);
        }
    }
    cases
}

/// What is wrong with the reply to a case, if anything is.
fn fault(title: &str, reply: &Reply, recorded: &Value) -> Option<String> {
    let (status, stdout) = (&reply["exit_code"], reply.text("stdout"));
    let (stderr, notice) = (reply.text("stderr"), reply.text("notice"));
    let same = *status == recorded["status"] && recorded["stdout"] == stdout;
    let loud = *status != 0 || !stderr.is_empty() || !notice.is_empty();
    let summary = match (title.ends_with(MARK), same) {
        (false, true) => return None,
        (true, false) if loud => return None,
        (true, true) => "it matches bash, so remove its mark",
        (true, false) => "it differs from bash without a word",
        (false, false) => "it differs from bash",
    };
    Some(format!(
        "{summary}\n  here: status {status}, {}\n  bash: status {}, {}\n{stderr}{notice}",
        json!(stdout),
        recorded["status"],
        recorded["stdout"]
    ))
}

#[test]
fn scripts_print_what_bash_prints() {
    let (server, folder) = (Server::start(&[]), project("tests/shell"));
    let setup = fs::read_to_string(folder.join("setup.sh")).unwrap();
    let (mut count, mut faults) = (0, Vec::new());
    for file in fs::read_dir(folder.join("scripts")).unwrap().map(|entry| entry.unwrap().path()) {
        let area = file.file_stem().unwrap().to_str().unwrap();
        let recordings: Value = fs::read(folder.join(format!("expected/{area}.json")))
            .map_or(Value::Null, |bytes| serde_json::from_slice(&bytes).unwrap());
        for (title, script) in cases(&file) {
            count += 1;
            let Some(recorded) = recordings.get(&title) else {
                faults.push(format!("{area}: {title}: run `tests/shell/record.py {area}`"));
                continue;
            };
            let session = server.session("bash");
            session.out(&setup);
            let reply = session.run_with(&script, json!({"timeout": 120}));
            session.call("session_stop", json!({})).ok();
            faults.extend(
                fault(&title, &reply, recorded).map(|fault| format!("{area}: {title}: {fault}")),
            );
        }
    }
    assert!(count >= 150, "only {count} cases were found");
    faults.sort();
    assert!(faults.is_empty(), "{} of {count} cases failed:\n{}", faults.len(), faults.join("\n"));
}
