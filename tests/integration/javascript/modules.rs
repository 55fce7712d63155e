//! `require` and `import` in cells.

use std::fs;
use std::process::Command;

use serde_json::json;

use super::{echo, fails};
use crate::support::{Home, Session, project, succeed};

#[test]
fn imports_stay_follow_their_module_and_refuse_assignment() {
    let session = Session::start("node");
    session.write("count.mjs", "export let count = await 1; export const add = () => ++count");
    session.out(
        "add(); import { count, add } from './count.mjs'\nimport path, * as all from 'node:path'",
    );
    assert_eq!(
        echo(&session, "add(); [count, path.sep, all.default === path]"),
        "[ 3, '/', true ]"
    );
    fails(&session, "count = 0", "TypeError");
    fails(&session, "path = 0", "TypeError");
    fails(&session, "import { absent } from './count.mjs'", "export named 'absent'");
    assert_eq!(echo(&session, "var count = 8; const path = 9; count + path"), "17");
    assert_eq!(echo(&session, "import.meta.dirname"), "'/workspace'");
}

#[test]
fn a_module_is_loaded_once_until_it_or_another_is_edited() {
    let session = Session::start("node");
    session.write("rate.cjs", "exports.rate = 1");
    session.write("main.mjs", "export { rate } from './rate.cjs'; console.log('loaded')");
    let code = "import { rate } from './main.mjs'; console.log(rate)";
    assert_eq!([session.out(code), session.out(code)], ["loaded\n1", "1"]);
    session.write("rate.cjs", "exports.rate = 20");
    let reply = session.run(code).ok().has("notice", "rate.cjs changed");
    assert_eq!(reply.text("stdout"), "loaded\n20\n");
}

#[test]
fn a_module_that_failed_or_was_absent_is_tried_again() {
    let session = Session::start("node");
    session.write("a.mjs", "import './b.mjs'; import 'late'; export const a = 1");
    session.write("b.mjs", "import './a.mjs'; import fs from 'fs'\nfs.readFileSync('data')");
    fails(&session, "import './a.mjs'", "It is not installed");
    session.write("node_modules/late/index.js", "");
    fails(&session, "await import('./a.mjs')", "/workspace/b.mjs:2");
    session.write("data", "");
    assert_eq!(echo(&session, "(await import('./a.mjs')).a"), "1");

    session.write("slow.mjs", "while (globalThis.stuck); export default 2");
    session
        .run_with("var stuck = true; await import('./slow.mjs')", json!({"timeout": 1}))
        .verdict("TLE");
    assert_eq!(echo(&session, "stuck = false; (await import('./slow.mjs')).default"), "2");
}

#[test]
fn broken_files_are_named() {
    let session = Session::start("node");
    session.write("broken.js", "let a\nlet b c");
    session.write("broken.json", "{");
    session.write("node_modules/deep/package.json", "[".repeat(1_000_000));
    fails(&session, "require('./broken.js')", "/workspace/broken.js:2\nlet b c");
    fails(&session, "require('./broken.json')", "/workspace/broken.json");
    fails(&session, "require('deep')", "deep/package.json");
}

#[test]
fn a_file_runs_with_its_arguments_and_without_the_cells_variables() {
    let session = Session::start("node");
    session.out("const secret = 1");
    session.write(
        "tools/main.js",
        "import p from 'process'; console.log(p.argv.slice(1), typeof secret)",
    );
    let reply =
        session.call("session_run", json!({"entry_file": "tools/main.js", "args": ["a b"]})).ok();
    assert_eq!(reply.text("stdout"), "[ '/workspace/tools/main.js', 'a b' ] undefined\n");
}

#[test]
fn lodash_zod_and_date_fns_work_by_require_and_by_import() {
    let home = Home::new();
    let session = home.serve(&[]).session("node");
    let workspace = home.contents(&session).join("workspace");
    for name in ["package.json", "package-lock.json"] {
        fs::copy(project("tests/javascript/packages").join(name), workspace.join(name)).unwrap();
    }
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    succeed(
        Command::new(npm).args(["ci", "--ignore-scripts", "--no-audit"]).current_dir(workspace),
    );
    for load in [
        "const _ = require('lodash'), { z } = require('zod'), { addDays, format } = require('date-fns')",
        "import _ from 'lodash'; import { z } from 'zod'; import { addDays, format } from 'date-fns'",
    ] {
        session.out(load);
        let code = "console.log(_.chunk([1, 2, 3], 2), z.email().safeParse('x').success, format(addDays(0, 3), 'PPPP'))";
        assert_eq!(session.out(code), "[ [ 1, 2 ], [ 3 ] ] false Sunday, January 4th, 1970");
    }
}
