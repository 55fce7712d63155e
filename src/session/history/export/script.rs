//! Writes a plan as a script. Each cell begins with `%%` in a comment, which many editors know.

use std::collections::BTreeSet;
use std::io;

use super::plan::{PYTHON, Plan, Reason, Treatment, has_failed};
use super::{FRAME_SUPPORT, INPUT_SUPPORT, SHELL_SUPPORT, python_string};
use crate::session::history::PastCell;

/// Defines `run_apart`.
const APART_SUPPORT: &str = include_str!("support/apart.py");
/// Defines `run_in_ipython`.
const IPYTHON_SUPPORT: &str = include_str!("support/ipython.py");
/// Defines `close_figures`.
const FIGURE_SUPPORT: &str = include_str!("support/figures.py");
/// Whatever ends a comment in one of the languages, and what Python refuses even in a comment.
const COMMENT_ENDS: [char; 5] = ['\n', '\r', '\u{2028}', '\u{2029}', '\0'];

pub(super) fn render(plan: &mut Plan<'_>) -> io::Result<String> {
    let is_python = plan.language == PYTHON;
    if is_python {
        plan.note("Needs IPython, except in cellkeep", |cell, treatment| {
            matches!(treatment, Treatment::Code) && needs_ipython(&without_backend(cell))
        });
    } else {
        for (cell, treatment) in &mut plan.cells {
            if matches!(treatment, Treatment::Code) && has_failed(cell) {
                *treatment = Treatment::Text(Reason::Failed);
            }
        }
        plan.note_text(Reason::Failed);
    }
    let exiting = plan.exiting_cells();
    if !is_python {
        plan.note("May exit, which ends the whole script", |cell, _| {
            exiting.contains(&cell.number)
        });
    }
    let sign = match plan.language {
        "node" | "typescript" => "//",
        "sqlite" => "--",
        _ => "#",
    };
    let comment = |text: &str| -> String {
        let lines = text.trim_end().split(COMMENT_ENDS);
        lines.map(|line| format!("{sign} {line}").trim_end().to_owned() + "\n").collect()
    };

    let (mut body, mut supports) = (String::new(), BTreeSet::new());
    supports.extend(plan.uses_pandas().then_some(FRAME_SUPPORT));
    supports.extend(plan.uses_input().then_some(INPUT_SUPPORT));
    supports.extend(plan.uses_shell().then_some(SHELL_SUPPORT));
    for (cell, treatment) in &plan.cells {
        body += &format!("\n{sign} %% Cell {}\n", cell.number);
        if plan.needs_input(cell, treatment) {
            body += &format!("set_input({})\n", python_string(&cell.start.stdin));
        }
        let text = match treatment {
            Treatment::Code if is_python => {
                in_python(cell, exiting.contains(&cell.number), &mut supports)
            }
            // A cell's last statement needs no semicolon, but must not run on into the next cell.
            Treatment::Code if sign != "#" && !cell.start.code.trim_end().ends_with(';') => {
                format!("{}\n;", cell.start.code.trim_end())
            }
            Treatment::Code => cell.start.code.to_string(),
            Treatment::Shell { command, alone } => {
                let alone = if *alone { ", alone=True" } else { "" };
                format!("run_shell({}{alone})", python_string(command))
            }
            Treatment::Text(reason) => {
                comment(&format!("Not run again: {}.\n{}", reason.words(), cell.start.code))
            }
        };
        body += text.trim_end_matches('\n');
        body.push('\n');
        if is_python
            && matches!(treatment, Treatment::Code)
            && plan.past.output(cell)?.is_none_or(|output| !output.figures.is_empty())
        {
            body += "close_figures()\n";
            supports.insert(FIGURE_SUPPORT);
        }
    }

    let mut head = comment("Exported from a cellkeep session.");
    head.extend(plan.notices.iter().map(|notice| comment(notice)));
    if is_python && !plan.requirements.is_empty() {
        let pins: Vec<_> = plan.requirements.iter().map(|(_, pin)| pin).collect();
        head += &format!("\n# /// script\n# dependencies = {pins:?}\n# ///\n");
    }
    head.extend(supports.iter().map(|support| format!("\n# %% Setup\n{support}\n")));
    Ok(head + &body)
}

/// Adds to `supports` what the cell's text calls.
fn in_python(cell: &PastCell, may_exit: bool, supports: &mut BTreeSet<&str>) -> String {
    let code = without_backend(cell);
    let (function, support) = if needs_ipython(&code) {
        ("run_in_ipython", IPYTHON_SUPPORT)
    } else if has_failed(cell) || may_exit || code.contains("from __future__") {
        ("run_apart", APART_SUPPORT)
    } else {
        return code;
    };
    supports.insert(support);
    format!("{function}({})", python_string(&code))
}

/// Many cells have no other magic than this one, which means nothing outside a notebook.
fn without_backend(cell: &PastCell) -> String {
    match cell.start.code.contains("\"\"\"") || cell.start.code.contains("'''") {
        // The line might be text.
        true => cell.start.code.to_string(),
        false => {
            let lines = cell.start.code.split_inclusive('\n');
            lines.filter(|line| !line.starts_with("%matplotlib")).collect()
        }
    }
}

/// Python is not parsed here. A cell that is wrongly taken to need IPython still runs the same there.
fn needs_ipython(code: &str) -> bool {
    let is_escape = |text: &str| {
        let magic = text.strip_prefix('%').map(|rest| rest.trim_start_matches('%'));
        magic.is_some_and(|name| name.starts_with(char::is_alphabetic))
            || text.starts_with('!') && !text.starts_with("!=")
    };
    let has_escape = |line: &str| {
        is_escape(line.trim_start())
            || line.split_once('=').is_some_and(|(_, value)| is_escape(value.trim_start()))
            || line.ends_with('?') && !line.contains([' ', '#'])
    };
    let awaits = code.contains("await ") && !code.contains("asyncio.run(");
    awaits
        || code.starts_with("pip install")
        || code.contains("display(")
        || code.contains("get_ipython(")
        || code.lines().any(has_escape)
}
