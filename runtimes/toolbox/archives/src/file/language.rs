//! Guesses what a text is written in, from the signs that libmagic goes by.

/// Stands in a description for the text's encoding.
pub const ENCODING: &str = "\0";
/// As much as libmagic searches.
const SEARCHED_BYTES: usize = 8192;

type Language = (&'static str, &'static str);

const JAVASCRIPT: &str = "application/javascript";
const PYTHON: Language = ("Python script, \0 text executable", "text/x-script.python");

/// Gives a description and a media type.
pub fn identify(text: &str) -> (String, &'static str) {
    let text = &text[..text.floor_char_boundary(SEARCHED_BYTES)];
    if let Some(line) = text.strip_prefix("#!").and_then(|rest| rest.lines().next())
        && line.trim_start().starts_with('/')
    {
        return script(line.trim());
    }
    // A program may have tags in its strings.
    let program = source(text).filter(|(_, mime)| [PYTHON.1, JAVASCRIPT].contains(mime));
    let is_markup = text.trim_start().starts_with(['<', '-']) || text.starts_with("diff ");
    let found = program.filter(|_| !is_markup).or_else(|| document(text)).or_else(|| source(text));
    let (words, mime) = found.unwrap_or(("\0 text", "text/plain"));
    (words.into(), mime)
}

fn script(line: &str) -> (String, &'static str) {
    let command = line.strip_prefix("/usr/bin/env ").map_or(line, str::trim_start);
    let path = command.split_whitespace().next().unwrap_or_default();
    let shell = |name: &str| (format!("{name} script, \0 text executable"), "text/x-shellscript");
    let (words, mime) = match path.rsplit('/').next().unwrap_or_default() {
        "sh" if command == line => return shell("POSIX shell"),
        "bash" => return shell("Bourne-Again shell"),
        "zsh" => return shell("Paul Falstad's zsh"),
        name if name.starts_with("python") => PYTHON,
        name if name.starts_with("perl") => ("Perl script text executable", "text/x-perl"),
        name if name.starts_with("ruby") => ("Ruby script, \0 text executable", "text/x-ruby"),
        "node" | "nodejs" => ("Node.js script executable, \0 text", JAVASCRIPT),
        "awk" if command == line => ("awk script, \0 text executable", "text/x-awk"),
        "gawk" if command == line => ("GNU awk script, \0 text executable", "text/x-gawk"),
        _ => return (format!("a {command} script, \0 text executable"), "text/plain"),
    };
    (words.into(), mime)
}

fn document(text: &str) -> Option<Language> {
    let lower = text[..text.floor_char_boundary(4096)].to_ascii_lowercase();
    let starts = |start: &str| text.starts_with(start);
    let has_tag =
        |name: &str| [' ', '>'].iter().any(|end| lower.contains(&format!("<{name}{end}")));
    let mut lines = text.lines();
    let is_diff = ["--- ", "+++ ", "@@"]
        .iter()
        .all(|start| lines.next().is_some_and(|line| line.starts_with(start)));
    Some(match () {
        () if starts("<svg") || (starts("<?xml") && lower.contains("<svg")) => {
            ("SVG Scalable Vector Graphics image", "image/svg+xml")
        }

        () if starts("<?xml") => ("XML 1.0 document, \0 text", "text/xml"),
        () if starts("<?php") => ("PHP script, \0 text", "text/x-php"),
        () if starts("-----BEGIN CERTIFICATE-----") => ("PEM certificate", "text/plain"),
        () if starts("BEGIN:VCALENDAR") => ("vCalendar calendar file", "text/calendar"),
        () if starts("diff ") => ("unified diff output, \0 text", "text/x-diff"),
        () if is_diff => ("unified diff output, \0 text", "text/x-diff"),
        () if lower.contains("<!doctype html")
            || lower.contains("<a href=")
            || ["html", "head", "title", "script", "style", "table"].into_iter().any(has_tag) =>
        {
            ("HTML document, \0 text", "text/html")
        }
        () if lower.contains("\\documentclass") => ("LaTeX 2e document, \0 text", "text/x-tex"),
        () => return None,
    })
}

fn source(text: &str) -> Option<Language> {
    let any = |test: fn(&str) -> bool| text.split('\n').any(test);
    let has_try = any(|line| line.trim_start().starts_with("try:"))
        && any(|line| {
            line.trim_start().starts_with("except") || line.trim_start().starts_with("finally:")
        });
    let has_end = any(|line| line.trim() == "end");
    Some(match () {
        () if any(is_python) || has_try => PYTHON,
        () if text.starts_with("\"\"\"") => (PYTHON.0, "text/plain"),
        () if any(is_javascript) => ("JavaScript source, \0 text", JAVASCRIPT),
        () if has_end && any(is_ruby) => ("Ruby script, \0 text", "text/x-ruby"),
        () if any(is_c) && any(is_cpp) => ("C++ source, \0 text", "text/x-c++"),
        () if any(is_c) => ("C source, \0 text", "text/x-c"),
        () if any(|line| line.starts_with("import ") && line.ends_with(';')) => {
            ("Java source, \0 text", "text/x-java")
        }
        () if any(|line| {
            ["all:", ".PRECIOUS", "CFLAGS", "LDFLAGS", "SUBDIRS"]
                .iter()
                .any(|start| line.starts_with(start))
        }) =>
        {
            ("makefile script, \0 text", "text/x-makefile")
        }
        () => return None,
    })
}

/// Gives what follows the name that `text` begins with.
fn after_name(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.');
    (rest.len() < text.len()).then_some(rest)
}

fn is_python(line: &str) -> bool {
    let after = |word: &str| line.strip_prefix(word).and_then(after_name);
    let defined = line.trim_start().strip_prefix("def ").and_then(after_name);
    after("from ").is_some_and(|rest| rest.starts_with(" import"))
        || after("class ")
            .is_some_and(|rest| rest == ":" || (rest.starts_with('(') && rest.ends_with("):")))
        || defined.is_some_and(|rest| rest.starts_with('(') && rest.ends_with("):"))
        || line.contains("def __init__(self")
        || line.starts_with("if __name__ == ")
}

fn is_javascript(line: &str) -> bool {
    let starts = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
    let names_module = line.contains(" from '") || line.contains(" from \"");
    starts(&["'use strict'", "\"use strict\"", "module.exports", "(function(", "export default "])
        || (starts(&["const ", "let ", "var "]) && line.contains("= require("))
        || (starts(&["import ", "export "]) && names_module)
        || starts(&["export function ", "export const ", "export class "])
}

fn is_ruby(line: &str) -> bool {
    ["require '", "def ", "class ", "module "]
        .iter()
        .any(|start| line.trim_start().starts_with(start))
}

fn is_c(line: &str) -> bool {
    ["#include", "#ifndef ", "#ifdef ", "#pragma ", "int main("]
        .iter()
        .any(|start| line.starts_with(start))
}

fn is_cpp(line: &str) -> bool {
    ["namespace ", "using namespace ", "template <", "template<", "class ", "public:", "private:"]
        .iter()
        .any(|start| line.trim_start().starts_with(start))
}
