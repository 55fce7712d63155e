//! `column`: lines up a table, or sets a list in columns.

use std::io::{BufRead, Write};

use lexopt::prelude::*;
use unicode_width::UnicodeWidthChar;

use crate::Outcome;
use crate::files::{self, Output};

const USAGE: &str = "column [-x] [-c WIDTH] [-L] [FILE...]
       column -t [-s CHARACTERS] [-o TEXT] [-N NAMES] [-d] [-R COLUMNS] [-H COLUMNS] [-l COUNT] [-L] [FILE...]";
const TAB: usize = 8;

#[derive(Default)]
struct Table {
    separators: Option<String>,
    gap: Option<String>,
    names: Vec<String>,
    without_heading: bool,
    /// Lists of columns, each by its name or number.
    right: String,
    hidden: String,
    most_columns: Option<usize>,
}

pub fn run(mut arguments: lexopt::Parser, output: &mut Output) -> Outcome {
    let (mut table, mut names) = (Table::default(), Vec::new());
    let (mut as_table, mut by_rows, mut keep_empty) = (false, false, false);
    let columns = std::env::var("COLUMNS").ok().and_then(|it| it.parse().ok());
    let mut page = columns.filter(|width| *width > 0).unwrap_or(80);
    while let Some(argument) = arguments.next()? {
        match argument {
            Short('t') | Long("table") => as_table = true,
            Short('x') | Long("fillrows") => by_rows = true,
            Short('L') | Long("keep-empty-lines" | "table-empty-lines") => keep_empty = true,
            Short('c') | Long("output-width") => page = arguments.value()?.parse()?,
            Short('s') | Long("separator") => table.separators = Some(arguments.value()?.string()?),
            Short('o') | Long("output-separator") => table.gap = Some(arguments.value()?.string()?),
            Short('N') | Long("table-columns") => {
                table.names = arguments.value()?.string()?.split(',').map(String::from).collect();
            }
            Short('d') | Long("table-noheadings") => table.without_heading = true,
            Short('R') | Long("table-right") => table.right = arguments.value()?.string()?,
            Short('H') | Long("table-hide") => table.hidden = arguments.value()?.string()?,
            Short('l') | Long("table-columns-limit") => {
                table.most_columns = Some(arguments.value()?.parse()?);
            }
            Short('h') | Long("help") => return files::help(output, USAGE),
            Value(name) => names.push(name),
            other => return Err(other.unexpected().into()),
        }
    }
    if as_table && by_rows {
        return Err("mutually exclusive arguments: --table --fillrows".into());
    }
    if !(as_table || table.names.is_empty() && table.right.is_empty() && table.hidden.is_empty()) {
        return Err("option --table required for all --table-*".into());
    }
    let mut lines = Vec::new();
    let status = files::each("column", &names, |_, input| {
        for line in input.split(b'\n') {
            let line = line?;
            if !line.trim_ascii().is_empty() {
                lines.push(readable(&line));
            } else if keep_empty {
                lines.push(String::new());
            }
        }
        Ok(())
    })?;
    if as_table {
        table.print(&lines, output)?
    } else {
        print_list(&lines, page, by_rows, output)?
    }
    Ok(status)
}

/// As in util-linux, a byte that is no part of a character is shown by its code.
fn readable(line: &[u8]) -> String {
    let mut text = String::new();
    for chunk in line.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    text
}

/// The sequences that set colours take no room.
fn width(text: &str) -> usize {
    let mut parts = text.split("\x1b[");
    let first = parts.next().into_iter();
    let shown = first.chain(parts.map(|part| part.split_once('m').map_or(part, |(_, rest)| rest)));
    shown.flat_map(str::chars).filter_map(UnicodeWidthChar::width).sum()
}

fn print_list(items: &[String], page: usize, by_rows: bool, output: &mut Output) -> Outcome<()> {
    let widest = items.iter().map(|item| width(item)).max().unwrap_or(0);
    let step = (widest / TAB + 1) * TAB;
    let columns = (page / step).max(1);
    let rows = items.len().div_ceil(columns);
    for row in 0..rows {
        let index = |column| if by_rows { row * columns + column } else { column * rows + row };
        let mut cells = (0..columns).map_while(|column| items.get(index(column))).peekable();
        while let Some(cell) = cells.next() {
            let tabs = cells.peek().map_or(0, |_| (step - width(cell)).div_ceil(TAB));
            write!(output, "{cell}{}", "\t".repeat(tabs))?;
        }
        writeln!(output)?;
    }
    Ok(())
}

impl Table {
    fn cells<'a>(&self, line: &'a str) -> Vec<&'a str> {
        let most = self.most_columns.unwrap_or(usize::MAX);
        if let Some(separators) = &self.separators {
            return line.splitn(most, |c| separators.contains(c)).collect();
        }
        let (mut cells, mut rest) = (Vec::new(), line.trim_start_matches([' ', '\t']));
        while !rest.is_empty() {
            let split = rest.split_once([' ', '\t']).filter(|_| cells.len() + 1 < most);
            let (cell, after) = split.unwrap_or((rest, ""));
            cells.push(cell);
            rest = after.trim_start_matches([' ', '\t']);
        }
        cells
    }

    /// Says for each of `count` columns whether `list` names it.
    fn chosen(&self, list: &str, count: usize) -> Outcome<Vec<bool>> {
        let mut chosen = vec![list == "0"; count];
        for word in list.split(',').filter(|word| !matches!(*word, "" | "0")) {
            let by_number = word.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            let index = by_number.or_else(|| self.names.iter().position(|name| name == word));
            if let Some(column) =
                chosen.get_mut(index.ok_or(format!("undefined column name '{word}'"))?)
            {
                *column = true;
            }
        }
        Ok(chosen)
    }

    fn print(&self, lines: &[String], output: &mut Output) -> Outcome<()> {
        if lines.is_empty() {
            return Ok(());
        }
        let heading = Vec::from_iter(self.names.iter().map(String::as_str));
        let heading = (!heading.is_empty() && !self.without_heading).then_some(heading);
        let rows = || heading.clone().into_iter().chain(lines.iter().map(|line| self.cells(line)));
        let mut widths = vec![0; self.names.len()];
        for row in rows() {
            widths.resize(widths.len().max(row.len()), 0);
            for (widest, cell) in widths.iter_mut().zip(row) {
                *widest = width(cell).max(*widest);
            }
        }
        let right = self.chosen(&self.right, widths.len())?;
        let hidden = self.chosen(&self.hidden, widths.len())?;
        let gap = self.gap.as_deref().unwrap_or("  ");
        for row in rows() {
            let mut shown = (0..widths.len()).filter(|column| !hidden[*column]).peekable();
            while let Some(column) = shown.next() {
                let cell = row.get(column).unwrap_or(&"");
                let padding = " ".repeat(widths[column] - width(cell));
                match (right[column], shown.peek()) {
                    (true, Some(_)) => write!(output, "{padding}{cell}{gap}")?,
                    (false, Some(_)) => write!(output, "{cell}{padding}{gap}")?,
                    (true, None) if !cell.is_empty() => write!(output, "{padding}{cell}")?,
                    (_, None) => write!(output, "{cell}")?,
                }
            }
            writeln!(output)?;
        }
        Ok(())
    }
}
