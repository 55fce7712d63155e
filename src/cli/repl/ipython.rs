//! IPython's syntax in a Python entry. A command's quotes and brackets open nothing.

use super::skeleton::{PYTHON, is_in_word, skeleton};

/// A cell magic's body may be any text, so only two empty lines end it.
pub(super) fn cell_magic_is_open(text: &str) -> bool {
    let asks_for_help = text.lines().next().is_some_and(|line| line.trim_end().ends_with('?'));
    !asks_for_help && !text.lines().rev().take(2).all(|line| line.trim().is_empty())
}

/// `text` with `0` for each magic or shell command. Gives `None` if the last one is continued.
pub(super) fn without_commands(text: &str) -> Option<String> {
    let (mut lines, mut code) = (text.split_inclusive('\n'), String::new());
    while let Some(mut line) = lines.next() {
        let Some(before) = before_command(line).filter(|_| is_between_statements(&code)) else {
            code += line;
            continue;
        };
        code = code + before + "0\n";
        while is_continued(line) {
            line = lines.next()?;
        }
    }
    Some(code)
}

/// The indentation or the `names =` that a line has before its command, if it has a command.
fn before_command(line: &str) -> Option<&str> {
    let (before, _) = line.split_once(['%', '!'])?;
    let is_target = |c: char| is_in_word(c) || " \t,.".contains(c);
    let is_assigned =
        before.trim_end().strip_suffix('=').is_some_and(|names| names.chars().all(is_target));
    (is_assigned || before.trim().is_empty()).then_some(before)
}

fn is_between_statements(code: &str) -> bool {
    skeleton(&PYTHON, code).is_some_and(|bones| !is_continued(&bones))
}

fn is_continued(text: &str) -> bool {
    text.ends_with("\\\n") || text.ends_with("\\\r\n")
}
