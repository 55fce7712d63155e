//! Node's built-in modules: loading on first use, and what cannot work.

use std::fs;

use serde_json::json;

use super::{echo, fails};
use crate::support::{Session, project};

/// Each name in a listing by `names.js`, after its module.
fn names(listing: &str) -> Vec<String> {
    let lines = listing.lines().filter_map(|line| line.split_once(' '));
    lines
        .flat_map(|(module, all)| all.split(' ').map(move |name| format!("{module} {name}")))
        .collect()
}

#[test]
fn every_module_and_the_global_object_have_the_names_that_node_has() {
    let (session, folder) = (Session::start("node"), project("tests/javascript"));
    session.write("names.js", fs::read(folder.join("names.js")).unwrap());
    let reply = session.call("session_run", json!({"entry_file": "names.js"})).ok();
    let here = names(reply.text("stdout"));
    let mut missing = names(&fs::read_to_string(folder.join("node_names.txt")).unwrap());
    missing.retain(|name| !here.contains(name));
    // `lcov` is a function that throws. Packages take another path if `WebAssembly` is not defined.
    assert_eq!(missing, ["node:test/reporters lcov:object", "globalThis WebAssembly:object"]);
}

#[test]
fn a_module_loads_after_a_cell_has_taken_the_names_of_globals() {
    let session = Session::start("node");
    session
        .out("function Map() {} var Promise = 1, Object = 2; const process = 3; class Symbol {}");
    let code =
        "for (const name of require('module').builtinModules) require(name); [process, Object]";
    assert_eq!(echo(&session, code), "[ 3, 2 ]");
    assert_eq!(echo(&session, "import { isIP } from 'node:net'; isIP('::1')"), "6");
}

#[test]
fn a_load_that_was_cut_short_starts_afresh() {
    let session = Session::start("node");
    // The list of HTTP's methods is split as it loads.
    let obstruct = |obstacle| {
        format!(
            "var split = String.prototype.split;
            String.prototype.split = function (by) {{
              if (this.startsWith('ACL')) {{ String.prototype.split = split; {obstacle} }}
              return split.call(this, by);
            }};
            require('https')"
        )
    };
    let reply = session.run_with(&obstruct("for (;;);"), json!({"timeout": 0.5})).verdict("TLE");
    assert_eq!(reply["session_state"], "kept");
    fails(&session, &obstruct("throw new Error('in the way')"), "in the way");
    let code = "new (require('https').Agent)() instanceof require('http').Agent";
    assert_eq!(echo(&session, code), "true");
}

#[test]
fn what_cannot_work_says_why_when_it_is_used() {
    let session = Session::start("node");
    for (code, words) in [
        ("require('http').createServer(() => {}).listen(0)", "no network"),
        ("new (require('net').Socket)().connect()", "no network"),
        ("await require('dns/promises').lookup()", "no network"),
        ("new (require('inspector').Session)().connect()", "not V8"),
        ("class W extends require('wasi').WASI {}; new W()", "cannot run WebAssembly"),
    ] {
        fails(&session, code, words);
    }
}
