//! TypeScript.

use serde_json::json;

use super::{echo, fails};
use crate::support::Session;

#[test]
fn what_is_more_than_a_type_is_compiled() {
    let session = Session::start("typescript");
    session.out(
        "enum Size { S = 1, L }; const enum Word { A = 'a', B = A }
         namespace Units { export const metre = 1 }
         abstract class Base<T> { constructor(protected readonly held: T) {} }
         class Box extends Base<number> implements Object { declare tag: string }",
    );
    assert_eq!(
        session.out("console.log(Size[2], Word, Units.metre, new Box(<number>3 satisfies number))"),
        "L { A: 'a', B: 'a' } 1 Box { held: 3 }"
    );
    assert_eq!(echo(&session, "enum Size { XL }; Size"), "{ '0': 'XL', XL: 0 }");
    assert_eq!(echo(&session, "1; type Nothing = never"), "");
    fails(&session, "@sealed class Odd {}", "SyntaxError");
}

#[test]
fn errors_are_on_the_original_lines() {
    let session = Session::start("typescript");
    session.out("interface Row {\n  n: number\n}\n\nfunction check(row: Row): never {\n\n  throw new Error('bad')\n}");
    let reply = session.run("type A = 1\n\n\ncheck({ n: 1 })").verdict("RTE");
    reply.has("stderr", "<cell 1>:7\n  throw new Error('bad')").has("stderr", "at <cell 2>:4:1");
    fails(&session, "type A = 1\n\nlet b: = 1", "<cell 3>:3\nlet b: = 1");
}

#[test]
fn files_import_each_other_and_their_types() {
    let session = Session::start("typescript");
    session.write(
        "row.ts",
        "export interface Row { n: number }\n\nexport const twice = (row: Row) => row.n * 2",
    );
    session.write("main.ts", "import { Row, twice } from './row.js'\nconst row: Row = { n: 2 }\nconsole.log(twice(row))\n\ntwice(null!)");
    let reply = session.call("session_run", json!({"entry_file": "main.ts"})).verdict("RTE");
    reply
        .has("stdout", "4\n")
        .has("stderr", "twice (/workspace/row.ts:3:")
        .has("stderr", "/workspace/main.ts:5:");

    session.out("import { Row, twice } from './row'");
    assert_eq!(echo(&session, "twice({ n: 4 } as Row)"), "8");
}
