//! Code may begin with a byte-order mark, in any language and however it arrives.

use serde_json::json;

use crate::support::{Home, succeed};

/// A language, its extension, and code that prints `read`. Each first line is one that has a
/// meaning only at the very start of a line or of the text.
const PROGRAMS: [(&str, &str, &str); 5] = [
    ("python3", "py", "#!/usr/bin/env python3\r\nprint('read')"),
    ("sqlite", "sql", ".print read"),
    ("node", "js", "#!/usr/bin/env node\r\nconsole.log('read')"),
    ("typescript", "ts", "#!/usr/bin/env node\r\nconsole.log('read' as string)"),
    ("ruby", "rb", "#!/usr/bin/env ruby\r\nputs 'read'"),
];

#[test]
fn cells_and_files_are_read_without_it() {
    let home = Home::new();
    succeed(&mut home.command(&["setup", "ruby"]));
    let server = home.serve(&[]);
    for (language, extension, code) in PROGRAMS {
        let (session, code) = (server.session(language), format!("\u{feff}{code}"));
        assert_eq!(session.out(&code), "read", "{language}");
        let name = format!("marked.{extension}");
        session.write(&name, &code);
        let ran = session.call("session_run", json!({"entry_file": name})).ok();
        assert_eq!(ran.text("stdout"), "read\n", "{language}");
    }
}

#[test]
fn it_does_not_hide_the_line_that_names_a_scripts_language() {
    let home = Home::new();
    let script = home.path("script");
    std::fs::write(&script, format!("\u{feff}{}", PROGRAMS[0].2)).unwrap();
    assert_eq!(succeed(home.command(&["run"]).arg(script)), "read\n");
}

#[test]
fn one_inside_the_code_is_kept() {
    let home = Home::new();
    let session = home.serve(&[]).session("python3");
    assert_eq!(session.out("\u{feff}print(len('\u{feff}'))"), "1");
}
