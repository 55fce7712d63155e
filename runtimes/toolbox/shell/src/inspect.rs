//! Describes variables, functions and aliases, briefly.

use brush_core::{ShellValue, ShellVariable};
use serde::Serialize;
use shell_support::bytes;

use crate::Shell;

const LONGEST_SUMMARY: usize = 120;
/// The shell changes these as it runs.
const AUTOMATIC: [&str; 8] =
    ["_", "BASH_COMMAND", "BASH_REMATCH", "OLDPWD", "OPTARG", "OPTIND", "PWD", "SHLVL"];

#[derive(PartialEq, Serialize)]
pub struct Variable {
    pub name: String,
    #[serde(rename = "type")]
    kind: &'static str,
    summary: String,
}

impl Variable {
    fn new(name: &str, kind: &'static str, text: &str) -> Self {
        let mut characters = text.chars();
        let start: String = characters.by_ref().take(LONGEST_SUMMARY).collect();
        let ending = if characters.next().is_some() { "..." } else { "" };
        let summary = String::from_utf8_lossy(&bytes::encode(&start)).into_owned() + ending;
        Self { name: name.into(), kind, summary }
    }
}

pub fn describe(shell: &Shell) -> Vec<Variable> {
    let mut all: Vec<_> = (shell.env().iter())
        .filter(|(name, variable)| variable.is_enumerable() && !AUTOMATIC.contains(&name.as_str()))
        .filter_map(|(name, variable)| describe_variable(name, variable))
        .collect();
    for (name, function) in shell.funcs().iter() {
        let text = function.definition().to_string();
        let words: Vec<_> = text.split_whitespace().skip(2).collect();
        all.push(Variable::new(name, "function", &words.join(" ")));
    }
    all.extend(shell.aliases().iter().map(|(name, text)| Variable::new(name, "alias", text)));
    all.sort_by(|a, b| a.name.cmp(&b.name));
    all
}

fn describe_variable(name: &str, variable: &ShellVariable) -> Option<Variable> {
    fn list(count: usize, items: impl Iterator<Item = String>) -> String {
        format!("{count} items: {}", items.take(LONGEST_SUMMARY).collect::<Vec<_>>().join(" "))
    }
    let (kind, text) = match variable.value() {
        ShellValue::String(text) if variable.is_treated_as_nameref() => ("reference", text.clone()),
        ShellValue::String(text) if variable.is_treated_as_integer() => ("integer", text.clone()),
        ShellValue::String(text) => ("string", text.chars().take(LONGEST_SUMMARY + 1).collect()),
        ShellValue::IndexedArray(items) => ("array", list(items.len(), items.values().cloned())),
        ShellValue::AssociativeArray(items) => {
            let pairs = items.iter().map(|(key, value)| format!("[{key}]={value}"));
            ("associative array", list(items.len(), pairs))
        }
        ShellValue::Unset(_) | ShellValue::Dynamic { .. } => return None,
    };
    Some(Variable::new(name, kind, &text))
}
