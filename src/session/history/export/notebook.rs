//! Writes a plan as a Jupyter notebook, in nbformat 4.5.

use std::collections::HashSet;
use std::io;

use serde_json::{Value, json};

use super::plan::{BASH, PYTHON, Plan, Reason, Treatment, has_failed};
use super::{FRAME_SUPPORT, INPUT_SUPPORT, SHELL_SUPPORT, python_string, traceback};
use crate::session::history::recorder::SHOWN_AT_CONSOLE;
use crate::session::history::{Origin, Output, Past, PastCell};

/// Defines `%%shell` with `run_shell`.
const SHELL_MAGIC: &str = include_str!("support/shell_magic.py");
const PLAIN_RESULTS: &str = "# Show each value by its repr, as the session did.\n%config PlainTextFormatter.pprint = False\n";
/// How the Python driver tells of HTML that a cell displayed.
const SAVED_FOR_BROWSER: &str = "Saved in the workspace, for a browser";
/// IPython breaks the `repr` of a container that is longer than this into lines.
const IPYTHON_WIDTH: usize = 79;
/// The languages other than Python that Jupyter has kernels for: ours, the kernel's and Jupyter's name.
const OTHER_KERNELS: [(&str, &str, &str); 4] = [
    ("node", "deno", "typescript"),
    ("typescript", "deno", "typescript"),
    ("ruby", "ruby", "ruby"),
    ("sqlite", "xsqlite", "sql"),
];

/// Python, which can run the shell's cells too, unless another language has more than both.
pub(super) fn language_of(past: &Past) -> &'static str {
    let count = |language: &str| {
        let is_meant = |cell: &&PastCell| cell.start.language == language && !cell.is_script();
        past.cells.iter().filter(is_meant).count()
    };
    let others = OTHER_KERNELS.map(|(language, ..)| (count(language), language));
    let most_used =
        others.into_iter().max().filter(|(most, _)| *most > count(PYTHON) + count(BASH));
    most_used.map_or(PYTHON, |(_, language)| language)
}

pub(super) fn render(plan: &mut Plan<'_>) -> io::Result<String> {
    plan.note("The output is no longer kept", |cell, _| cell.lacks_output());
    let (mut body, mut is_pretty_printed) = (Vec::new(), false);
    let (exiting, mut shown_elsewhere) = (plan.exiting_cells(), HashSet::new());
    let mut requirements = &plan.requirements[..];
    for (cell, treatment) in &plan.cells {
        let due;
        (due, requirements) =
            requirements.split_at(requirements.partition_point(|(after, _)| *after < cell.number));
        body.extend(installing(plan, due));
        if plan.needs_input(cell, treatment) {
            body.push(code(&format!("set_input({})", python_string(&cell.start.stdin))));
        }
        let output = plan.past.output(cell)?.unwrap_or_default();
        is_pretty_printed |= output
            .result
            .as_deref()
            .is_some_and(|result| result.len() > IPYTHON_WIDTH || result.contains(['{', '<']));
        let tells = |text: &String| text == SHOWN_AT_CONSOLE || text.contains(SAVED_FOR_BROWSER);
        shown_elsewhere.extend(output.notices.iter().any(tells).then_some(cell.number));
        body.push(of_cell(cell, treatment, &output, exiting.contains(&cell.number)));
    }
    body.extend(installing(plan, requirements));
    plan.note("Showed something in a file or a terminal, which is not here", |cell, _| {
        shown_elsewhere.contains(&cell.number)
    });

    let setup = [
        (is_pretty_printed && plan.language == PYTHON, PLAIN_RESULTS),
        (plan.uses_pandas(), FRAME_SUPPORT),
        (plan.uses_input(), INPUT_SUPPORT),
        (plan.uses_shell(), SHELL_SUPPORT),
        (plan.uses_shell(), SHELL_MAGIC),
    ];
    let setup = setup.into_iter().filter_map(|(is_needed, text)| is_needed.then_some(text));
    let mut cells = Vec::new();
    if !plan.notices.is_empty() {
        let list: String = plan.notices.iter().map(|notice| format!("\n- {notice}")).collect();
        cells.push(markdown(&format!("Exported from a cellkeep session.\n{list}")));
    }
    cells.extend(setup.map(|text| {
        let mut cell = code(text.trim_end());
        cell["metadata"] = json!({"tags": ["setup"], "jupyter": {"source_hidden": true}});
        cell
    }));
    cells.append(&mut body);
    number(&mut cells);

    let other = OTHER_KERNELS.iter().find(|(language, ..)| *language == plan.language);
    let (_, kernel, language) = other.unwrap_or(&(PYTHON, PYTHON, "python"));
    let metadata = json!({
        "kernelspec": {"name": kernel, "display_name": kernel, "language": language},
        "language_info": {"name": language},
    });
    let mut notebook =
        json!({"cells": [], "metadata": metadata, "nbformat": 4, "nbformat_minor": 5});
    // `json!` would copy them.
    notebook["cells"] = cells.into();
    Ok(format!("{notebook:#}\n"))
}

/// Gives the cells their ids, and those with code their execution counts.
fn number(cells: &mut [Value]) {
    let mut count = 0;
    for (index, cell) in cells.iter_mut().enumerate() {
        cell["id"] = format!("cell-{index}").into();
        let Some(outputs) = cell.get_mut("outputs").and_then(Value::as_array_mut) else { continue };
        count += 1;
        for result in outputs.iter_mut().filter(|output| output["output_type"] == "execute_result")
        {
            result["execution_count"] = count.into();
        }
        cell["execution_count"] = count.into();
    }
}

fn installing(plan: &Plan<'_>, requirements: &[(u64, String)]) -> Option<Value> {
    let pins: Vec<_> = requirements.iter().map(|(_, pin)| &**pin).collect();
    (plan.language == PYTHON && !pins.is_empty())
        .then(|| code(&format!("%%capture\n%pip install {}", pins.join(" "))))
}

fn of_cell(cell: &PastCell, treatment: &Treatment, output: &Output<'_>, may_exit: bool) -> Value {
    let mut made = match treatment {
        Treatment::Text(reason) => return as_text(cell, *reason, output),
        Treatment::Code => code(&cell.start.code),
        // IPython refuses a cell magic that has no body.
        Treatment::Shell { command, .. } if command.trim().is_empty() => code(""),
        Treatment::Shell { command, alone: true } => code(&format!("%%shell alone\n{command}")),
        Treatment::Shell { command, alone: false } => code(&format!("%%shell\n{command}")),
    };
    made["outputs"] = outputs(cell, treatment, output).into();
    made["metadata"] = json!({"cellkeep": {"number": cell.number, "started_at": cell.start.at}});
    // What a cell did before it failed lasts, so it must run. Jupyter takes even `sys.exit(0)` for
    // a failure.
    if has_failed(cell) || may_exit {
        made["metadata"]["tags"] = json!(["raises-exception"]);
    }
    made
}

fn outputs(cell: &PastCell, treatment: &Treatment, output: &Output<'_>) -> Vec<Value> {
    let error = |name: &str, message: &str, traceback: &str| {
        let lines: Vec<_> = traceback.lines().collect();
        json!({"output_type": "error", "ename": name, "evalue": message, "traceback": lines})
    };
    let (mut stderr, mut failure) = (&*output.stderr, None);
    if let Some(end) = cell.end.filter(|_| has_failed(cell)) {
        if matches!(treatment, Treatment::Shell { .. }) {
            let message = format!("exit status {}", end.exit_code);
            failure = Some(error("ShellError", &message, &format!("ShellError: {message}")));
        } else if let Some(raised) = traceback::split(stderr) {
            stderr = raised.before;
            failure = Some(error(raised.name, raised.message, raised.traceback));
        } else if stderr.is_empty() && !cell.lacks_output() {
            let status = end.exit_code.to_string();
            failure = Some(error("SystemExit", &status, &format!("SystemExit: {status}")));
        }
    }
    let streams = [("stdout", &*output.stdout), ("stderr", stderr)];
    let streams = streams.into_iter().filter(|(_, text)| !text.is_empty());
    let streams =
        streams.map(|(name, text)| json!({"output_type": "stream", "name": name, "text": text}));
    let result = output.result.as_deref().map(|text| {
        json!({"output_type": "execute_result", "data": {"text/plain": text}, "metadata": {}})
    });
    let figures = output.figures.iter().map(|figure| {
        json!({"output_type": "display_data", "data": {"image/png": figure.png}, "metadata": {}})
    });
    streams.chain(result).chain(failure).chain(figures).collect()
}

/// Markdown, since no tag keeps every Jupyter from running a cell of code.
fn as_text(cell: &PastCell, reason: Reason, output: &Output<'_>) -> Value {
    let language = cell.start.language.trim_end_matches('3');
    let mut text = format!("Cell {} is not run again: {}.\n", cell.number, reason.words());
    if let Origin::Script { path, .. } = &cell.start.origin {
        text += &fenced("", path);
    }
    text += &fenced(language, &cell.start.code);
    let shown = [&output.stdout, &output.stderr].into_iter().chain(&output.result);
    text.extend(shown.filter(|text| !text.is_empty()).map(|text| fenced("text", text)));
    for figure in &output.figures {
        text += &format!("\n![Figure](attachment:{}.png)\n", figure.id);
    }
    let mut made = markdown(text.trim_end());
    for figure in &output.figures {
        made["attachments"][format!("{}.png", figure.id)] = json!({"image/png": figure.png});
    }
    made
}

/// A block that nothing in `text` can end.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("\n{fence}{language}\n{}\n{fence}\n", text.trim_end_matches('\n'))
}

fn code(source: &str) -> Value {
    json!({"cell_type": "code", "metadata": {}, "source": lines(source), "outputs": []})
}

fn markdown(source: &str) -> Value {
    json!({"cell_type": "markdown", "metadata": {}, "source": lines(source)})
}

/// Jupyter stores text as a list of lines, which makes changes easy to compare. Outputs are left
/// whole, as the format allows, since a list of short lines takes many times their size in memory.
fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}
