//! Text for a person's terminal.

use std::io::{ErrorKind, Write};

use unicode_width::UnicodeWidthStr;

use super::{CommandError, platform};

/// Writes to standard output. A reader that has had enough, such as `head`, is no failure.
pub(super) fn print(text: &str) -> Result<(), CommandError> {
    let mut output = std::io::stdout();
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}").into())
        }
        _ => Ok(()),
    }
}

/// A name that a guest chose, without what would command the terminal.
pub(super) fn plain(text: &str) -> String {
    text.replace(char::is_control, "?")
}

/// Lines up the columns.
pub(super) fn table<const N: usize>(rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.map(|row| row.map(|cell| plain(&cell))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let padded = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| cell.clone() + &" ".repeat(width + 2 - cell.width()));
        format!("{}\n", padded.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

/// `text` as one word of a command that a person will paste.
pub(super) fn shell_word(text: &str) -> String {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || "/._-=:".contains(c);
    if text.chars().all(is_bare) { text.into() } else { platform::quote(text) }
}
