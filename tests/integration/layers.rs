//! Reads `src/` to check that each folder uses only those below it, and that the folders below the
//! faces name no MCP tool.

use std::ops::RangeInclusive;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The folders of `src/`, top first. Folders in one row may not use each other.
const LAYERS: &[&[&str]] = &[
    &["cli"],
    &["api", "mcp"],
    &["session"],
    &["kernel"],
    &["store"],
    &["process"],
    &["packages"],
    &["language"],
    &["access"],
    &["services"],
    &["bundle"],
    &["sandbox"],
    &["workspace"],
    // One file, which only tests use.
    &["seeds"],
];
/// These files are above every layer.
const CRATE_ROOTS: [&str; 2] = ["lib.rs", "main.rs"];
/// `cli/` starts the MCP server, and its advice to operators may name a tool.
const MAY_NAME_TOOLS: [&str; 2] = ["cli", "mcp"];

struct SourceFile {
    /// Below `src/`, with slashes.
    path: String,
    text: String,
}

impl SourceFile {
    fn new(path: &str, text: &str) -> Self {
        Self { path: path.into(), text: text.into() }
    }

    /// The path of its module from the crate's root.
    fn module(&self) -> Vec<String> {
        let path = self.path.trim_end_matches(".rs").trim_end_matches("/mod");
        path.split('/').map(String::from).collect()
    }

    fn scan(&self) -> Scan {
        let mut scan = Scan::default();
        scan.visit(self.text.parse().expect(&self.path), &self.module());
        scan
    }
}

/// What one file's tokens hold. Comments and strings are not tokens, so a path in one is not a use.
#[derive(Default)]
struct Scan {
    /// Each name that is taken from the crate's root, and its line.
    uses: Vec<(String, usize)>,
    /// The lines of the items that are compiled only for tests.
    test_lines: Vec<RangeInclusive<usize>>,
    /// The modules that are compiled only for tests.
    test_modules: Vec<Vec<String>>,
}

impl Scan {
    fn visit(&mut self, stream: TokenStream, module: &[String]) {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            rest = match rest {
                [keyword, name, TokenTree::Group(body), after @ ..] if is(keyword, "mod") => {
                    self.visit(body.stream(), &[module, &[name.to_string()]].concat());
                    after
                }
                [hash, attribute, item @ ..] if is(hash, "#") && is_cfg_test(attribute) => {
                    self.note_test_item(line(hash), item, module);
                    item
                }
                [TokenTree::Group(group), ..] => {
                    self.visit(group.stream(), module);
                    after
                }
                _ if is(first, "crate") || is(first, "super") => self.follow(rest, module),
                _ => after,
            };
        }
    }

    /// Follows the path that `tokens` begin with, from `module`. Gives the tokens after the part read.
    fn follow<'a>(&mut self, tokens: &'a [TokenTree], module: &[String]) -> &'a [TokenTree] {
        let [first, rest @ ..] = tokens else { return tokens };
        let module = match first {
            TokenTree::Group(group) => {
                let inner: Vec<TokenTree> = group.stream().into_iter().collect();
                for branch in inner.split(|token| is(token, ",")) {
                    self.follow(branch, module);
                }
                return rest;
            }
            _ if is(first, "crate") => &[],
            _ if is(first, "super") => &module[..module.len().saturating_sub(1)],
            _ if is(first, "self") => module,
            _ => {
                if module.is_empty() {
                    self.uses.push((first.to_string(), line(first)));
                }
                return rest;
            }
        };
        match rest {
            [one, two, rest @ ..] if is(one, ":") && is(two, ":") => self.follow(rest, module),
            // Another name for the crate's root would hide every use through it.
            [next, ..] if is(next, "as") && module.is_empty() => {
                self.uses.push(("*".into(), line(next)));
                rest
            }
            _ => rest,
        }
    }

    /// Notes the item, field or statement that `tokens` begin with.
    fn note_test_item(&mut self, first_line: usize, tokens: &[TokenTree], module: &[String]) {
        let mut commas_end_it = true;
        for (index, token) in tokens.iter().enumerate() {
            if is(token, "mod") {
                self.test_modules.push([module, &[tokens[index + 1].to_string()]].concat());
            }
            // An item may have commas among its generic parameters.
            commas_end_it &= !["fn", "impl", "struct", "enum"].iter().any(|word| is(token, word));
            let is_body = matches!(token, TokenTree::Group(g) if g.delimiter() == Delimiter::Brace);
            if is_body || is(token, ";") || (commas_end_it && is(token, ",")) {
                return self.test_lines.push(first_line..=token.span().end().line);
            }
        }
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(word) => word == text,
        TokenTree::Punct(sign) => text.chars().eq([sign.as_char()]),
        _ => false,
    }
}

fn line(token: &TokenTree) -> usize {
    token.span().start().line
}

fn is_cfg_test(attribute: &TokenTree) -> bool {
    let text = attribute.to_string().replace(' ', "");
    text == "[cfg(test)]" || text.starts_with("[cfg(all(test,")
}

/// 0 for the top layer.
fn depth_of(folder: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&folder))
}

/// Test code is held to the layers too.
fn layer_violations(files: &[SourceFile]) -> Vec<String> {
    let mut found = Vec::new();
    for file in files {
        let (path, folder) = (&file.path, &file.module()[0]);
        let Some(depth) = depth_of(folder) else {
            found.push(format!("{path}: {folder} is not in LAYERS"));
            continue;
        };
        for (used, line) in file.scan().uses {
            // Any other name at the crate's root is a re-export from a face.
            if used != *folder && depth_of(&used).is_none_or(|other| other <= depth) {
                found.push(format!("{path}:{line}: {folder} uses {used}"));
            }
        }
    }
    found
}

/// A name counts wherever it is: in code, in a string or in a comment. The one exception is the
/// documentation of the limits, from which the table in `docs/configuration.md` is generated.
fn tool_name_violations(files: &[SourceFile], tools: &[&str]) -> Vec<String> {
    let scans: Vec<Scan> = files.iter().map(SourceFile::scan).collect();
    let test_modules: Vec<_> = scans.iter().flat_map(|scan| &scan.test_modules).collect();
    let mut found = Vec::new();
    for (file, scan) in files.iter().zip(&scans) {
        let module = file.module();
        if MAY_NAME_TOOLS.contains(&&*module[0])
            || test_modules.iter().any(|tests| module.starts_with(tests))
        {
            continue;
        }
        let declares_limits = file.text.contains("struct Limits {");
        for (line, text) in (1..).zip(file.text.lines()) {
            let is_test = scan.test_lines.iter().any(|lines| lines.contains(&line));
            if is_test || (declares_limits && text.starts_with("    /// ")) {
                continue;
            }
            let text = text.replace("\\n", " ");
            let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            for tool in words.filter(|word| tools.contains(word)) {
                found.push(format!("{}:{line}: names {tool}", file.path));
            }
        }
    }
    found
}

fn source_files() -> Vec<SourceFile> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut files, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        for entry in src.join(&folder).read_dir().unwrap() {
            let path = format!("{folder}{}", entry.unwrap().file_name().to_string_lossy());
            if src.join(&path).is_dir() {
                folders.push(path + "/");
            } else if path.ends_with(".rs") && !CRATE_ROOTS.contains(&&*path) {
                let text = std::fs::read_to_string(src.join(&path)).unwrap();
                files.push(SourceFile { path, text });
            }
        }
    }
    files.sort_by(|one, other| one.path.cmp(&other.path));
    files
}

/// The `NAME` of each `impl Tool`.
fn tool_names(files: &[SourceFile]) -> Vec<&str> {
    let tools = files.iter().filter(|file| file.path.starts_with("mcp/"));
    let impls = tools.flat_map(|file| file.text.split("\nimpl Tool for ").skip(1));
    impls.map(|text| text.split_once("const NAME").unwrap().1.split('"').nth(1).unwrap()).collect()
}

#[test]
fn each_folder_uses_only_those_below_it() {
    let found = layer_violations(&source_files());
    assert!(found.is_empty(), "see docs/architecture.md for the layers:\n{}", found.join("\n"));
}

#[test]
fn no_folder_below_the_faces_names_a_tool() {
    let files = source_files();
    let tools = tool_names(&files);
    assert!(tools.contains(&"execute_code"), "the tools were not found: {tools:?}");
    let found = tool_name_violations(&files, &tools);
    assert!(found.is_empty(), "return a type, and word it in mcp/:\n{}", found.join("\n"));
}

#[test]
fn an_upward_use_is_found_however_it_is_written() {
    for (path, text, expected) in [
        ("store/a.rs", "use crate::session::Thing;", "store uses session"),
        ("store/a.rs", "use crate::{sandbox, session::Thing};", "store uses session"),
        ("store/a.rs", "use crate::{sandbox::{a, b}, {kernel::{c}}};", "store uses kernel"),
        ("store/a.rs", "use {std::fs, crate::cli};", "store uses cli"),
        ("store/a.rs", "use super::super::session;", "store uses session"),
        ("store/a.rs", "use super::{Store, super::{mcp}};", "store uses mcp"),
        ("store/a/b.rs", "use self::super::super::super::api;", "store uses api"),
        ("store/mod.rs", "use super::session;", "store uses session"),
        ("store/mod.rs", "mod inner { use super::super::session; }", "store uses session"),
        ("store/a.rs", "fn f() { g!(crate::session::h()) }", "store uses session"),
        ("store/a.rs", "macro_rules! m { () => { $crate::mcp::f() } }", "store uses mcp"),
        ("store/a.rs", "#[cfg(test)] mod tests { use crate::cli; }", "store uses cli"),
        ("store/a.rs", "use crate::Notebook;", "store uses Notebook"),
        ("store/a.rs", "use crate::*;", "store uses *"),
        ("store/a.rs", "use crate as root;", "store uses *"),
        ("api/a.rs", "use crate::mcp;", "api uses mcp"),
        ("mcp/a.rs", "use crate::api;", "mcp uses api"),
    ] {
        let found = layer_violations(&[SourceFile::new(path, text)]);
        assert_eq!(found, [format!("{path}:1: {expected}")], "{text}");
    }
}

#[test]
fn a_downward_use_and_a_mere_mention_pass() {
    let text = r#"
        //! See [`crate::session`].
        use super::session; // A module of the store's own, unlike crate::session.
        use crate::{bundle::{api, cli}, store::session};
        pub(crate) const TEXT: &str = "crate::session";
        pub(in crate::store) mod inner { pub(super) use super::super::mcp; }
    "#;
    assert_eq!(layer_violations(&[SourceFile::new("store/a.rs", text)]), [""; 0]);
}

#[test]
fn a_folder_that_is_not_listed_is_found() {
    let files = [SourceFile::new("extra/mod.rs", ""), SourceFile::new("loose.rs", "")];
    assert_eq!(
        layer_violations(&files),
        ["extra/mod.rs: extra is not in LAYERS", "loose.rs: loose is not in LAYERS"]
    );
}

#[test]
fn a_tool_name_is_found_outside_test_code() {
    let text = r#"const REMEDY: &str = "Call session_run.";
        #[cfg(test)]
        mod tests;
        #[cfg(test)]
        fn helper<A, B>() {
            "session_run";
        }
        // Then session_run, but not session_runs or my_session_run.
    "#;
    let files = [
        SourceFile::new("session/mod.rs", text),
        SourceFile::new("session/tests.rs", "// session_run"),
        SourceFile::new("store/tests.rs", "// session_run"),
        SourceFile::new("mcp/mod.rs", "// session_run"),
    ];
    assert_eq!(
        tool_name_violations(&files, &["session_run"]),
        [
            "session/mod.rs:1: names session_run",
            "session/mod.rs:8: names session_run",
            "store/tests.rs:1: names session_run",
        ]
    );
}
