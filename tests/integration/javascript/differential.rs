//! Scripts print what they print under Node. `tests/javascript/record.mjs` wrote the expected files.

use std::fs;

use serde_json::json;

use crate::support::{Server, project};

#[test]
fn scripts_print_what_node_prints() {
    let (server, folder) = (Server::start(&[]), project("tests/javascript"));
    let stdin = fs::read_to_string(folder.join("stdin.txt")).unwrap();
    let scripts: Vec<_> =
        fs::read_dir(folder.join("scripts")).unwrap().map(Result::unwrap).collect();
    assert!(scripts.len() >= 40);
    let mut differences = Vec::new();
    for script in scripts {
        let name = script.file_name().into_string().unwrap();
        let session = server.session("node");
        session.write(&name, fs::read(script.path()).unwrap());
        let reply = session.call("session_run", json!({"entry_file": name, "stdin": stdin}));
        let printed = format!("{}[exit {}]\n", reply.text("stdout"), reply["exit_code"]);
        let expected = fs::read_to_string(folder.join(format!("expected/{name}.txt"))).unwrap();
        if printed != expected {
            let (ours, nodes) =
                printed.lines().zip(expected.lines()).find(|(a, b)| a != b).unwrap_or_default();
            differences
                .push(format!("{name}\n  here: {ours}\n  Node: {nodes}\n{}", reply.text("stderr")));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
