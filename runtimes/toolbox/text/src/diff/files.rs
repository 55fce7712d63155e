//! Compares two files, and says how they differ.

use std::fs::Metadata;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use support::stdio::{self, BUFFER_BYTES, Stdout};

use super::options::{Format, Options};
use super::{changes, columns, custom, hunks};
use crate::Result;

/// A file with a NUL among this many first bytes is binary.
const SNIFFED_BYTES: usize = 4096;

pub struct Side {
    pub path: PathBuf,
    /// `None` if it is absent, and counts as empty.
    pub about: Option<Metadata>,
}

impl Side {
    fn failed(&self, error: io::Error) -> String {
        format!("{}: {error}", self.path.display())
    }

    fn read(&self) -> Result<Vec<u8>> {
        let read = self.about.as_ref().map(|_| stdio::read(&self.path)).transpose();
        Ok(read.map_err(|error| self.failed(error))?.unwrap_or_default())
    }

    /// In double quotes if patch would not read it otherwise.
    fn quoted(&self) -> String {
        let name = self.path.as_os_str().as_encoded_bytes();
        let escape = |&byte: &u8| match byte {
            b'"' | b'\\' | b'\t' | b'\n' | b'\r' => byte.escape_ascii().to_string(),
            b' '..=127 => char::from(byte).into(),
            _ => format!("\\{byte:03o}"),
        };
        let text: String = name.iter().map(escape).collect();
        if text.len() > name.len() || text.contains(' ') { format!("\"{text}\"") } else { text }
    }

    fn title(&self) -> String {
        let time = match &self.about {
            Some(about) if about.is_file() => about.modified().unwrap_or(SystemTime::UNIX_EPOCH),
            Some(_) => SystemTime::now(),
            None => SystemTime::UNIX_EPOCH,
        };
        let time = support::local_time(time).format("%Y-%m-%d %H:%M:%S.%f %z");
        format!("{}\t{time}", self.quoted())
    }
}

/// Gives whether they differ. If so, and there is a `command`, that is shown first.
pub fn compare(sides: &[Side; 2], options: &Options, command: Option<&str>) -> Result<bool> {
    let named = |name: fn(&Side) -> String| {
        [0, 1].map(|side| options.labels.get(side).cloned().unwrap_or_else(|| name(&sides[side])))
    };
    let [old, new] = named(|side| side.path.display().to_string());
    let differ = if options.brief && options.is_exact() && sides.iter().all(|s| s.about.is_some()) {
        bytes_differ(sides)?
    } else {
        let mut texts = [sides[0].read()?, sides[1].read()?];
        let is_binary = |text: &Vec<u8>| text[..text.len().min(SNIFFED_BYTES)].contains(&0);
        if !options.as_text && texts.iter().any(is_binary) {
            if texts[0] != texts[1] && !options.brief {
                writeln!(Stdout, "Binary files {old} and {new} differ")?;
            }
            texts[0] != texts[1]
        } else {
            if options.strip_cr {
                texts.iter_mut().for_each(strip_cr);
            }
            let command = command.map(|words| format!("{words} {}", named(Side::quoted).join(" ")));
            compare_texts(&texts, options, command, named(Side::title))?
        }
    };
    if differ && options.brief {
        writeln!(Stdout, "Files {old} and {new} differ")?;
    } else if !differ && options.report_same {
        writeln!(Stdout, "Files {old} and {new} are identical")?;
    }
    Ok(differ)
}

fn compare_texts(
    texts: &[Vec<u8>; 2],
    options: &Options,
    command: Option<String>,
    titles: [String; 2],
) -> Result<bool> {
    let lacks_end = |text: &Vec<u8>| text.last().is_some_and(|byte| *byte != b'\n');
    if options.format == Format::Ed && texts[0] != texts[1] && texts.iter().any(lacks_end) {
        return Err("No newline at end of file, which a script for ed cannot express".into());
    }
    let [old, new] = texts.each_ref().map(|t| Vec::from_iter(t.split_inclusive(|b| *b == b'\n')));
    let lines = [&old[..], &new[..]];
    let changes = changes::changes(lines, options);
    let differ = changes.iter().any(|change| !change.is_ignored);
    let shows_common = match options.format {
        Format::SideBySide => !options.suppress_common,
        format => format == Format::Custom,
    };
    if options.brief || !differ && !shows_common {
        return Ok(differ);
    }
    if let Some(command) = command {
        writeln!(Stdout, "{command}")?;
    }
    match options.format {
        Format::SideBySide => columns::print(lines, &changes, options)?,
        Format::Custom => custom::print(lines, &changes, options)?,
        _ => hunks::Printer { lines, options }.print(&changes, titles)?,
    }
    Ok(differ)
}

fn strip_cr(text: &mut Vec<u8>) {
    let kept = (0..text.len()).filter(|at| !text[*at..].starts_with(b"\r\n"));
    *text = kept.map(|at| text[at]).collect();
}

/// Needs little memory, however large the files are.
fn bytes_differ([old, new]: &[Side; 2]) -> Result<bool> {
    let open = |side: &Side| stdio::open(&side.path).map_err(|error| side.failed(error));
    let [mut a, mut b] =
        [open(old)?, open(new)?].map(|f| BufReader::with_capacity(BUFFER_BYTES, f));
    loop {
        let left = a.fill_buf().map_err(|error| old.failed(error))?;
        let right = b.fill_buf().map_err(|error| new.failed(error))?;
        let length = left.len().min(right.len());
        if length == 0 || left[..length] != right[..length] {
            return Ok(left != right);
        }
        a.consume(length);
        b.consume(length);
    }
}
