//! Replaces a piece of text in a file, and keeps every other byte.

use std::borrow::Cow;

use memchr::memmem;

use super::{Refusal, Result};

/// The largest file that is edited, before and after.
pub(super) const LARGEST_FILE: usize = 64 << 20;
const MOST_LINES_NAMED: usize = 10;

pub(crate) struct Edit {
    pub(crate) old_text: String,
    pub(crate) new_text: String,
    pub(crate) replace_all: bool,
}

pub(crate) struct Edited {
    pub(crate) replaced: usize,
    /// Whether the texts' line ends were changed to the file's.
    pub(crate) converted_line_ends: bool,
}

impl Edit {
    /// The new contents of the file that holds `contents`. Refusals call it `name`.
    pub(super) fn apply(&self, name: &str, contents: &[u8]) -> Result<(Vec<u8>, Edited)> {
        self.check(name, contents)?;
        // A model writes line feeds, whatever the file has.
        let is_absent = memmem::find(contents, self.old_text.as_bytes()).is_none();
        let to_crlf =
            has_only_crlf(contents) || (is_absent && memmem::find(contents, b"\r\n").is_some());
        let [old, new] = [&self.old_text, &self.new_text].map(|text| match to_crlf {
            true => Cow::Owned(text.replace("\r\n", "\n").replace('\n', "\r\n")),
            false => Cow::Borrowed(text.as_str()),
        });
        let finder = memmem::Finder::new(old.as_bytes());
        // Matches that overlap count too, since either could be the one that was meant.
        let next_match = |last: &usize| Some(last + 1 + finder.find(&contents[last + 1..])?);
        let places: Vec<_> = std::iter::successors(finder.find(contents), next_match)
            .take(MOST_LINES_NAMED + 1)
            .collect();
        match places.len() {
            0 => return Err(self.not_found(name, contents)),
            2.. if !self.replace_all => {
                return Err(Refusal::invalid(
                    format!(
                        "`old_text` is in {name} more than once, {}.",
                        on_lines(contents, &places)
                    ),
                    "Give more of the text around the place that is meant, or set replace_all.",
                ));
            }
            _ => {}
        }
        let replaced = finder.find_iter(contents).count();
        if replaced.saturating_mul(new.len())
            > LARGEST_FILE - (contents.len() - replaced * old.len())
        {
            return Err(too_large(name));
        }
        let (mut edited, mut done) = (Vec::new(), 0);
        for start in finder.find_iter(contents) {
            edited.extend_from_slice(&contents[done..start]);
            edited.extend_from_slice(new.as_bytes());
            done = start + old.len();
        }
        edited.extend_from_slice(&contents[done..]);
        let converted_line_ends = *old != self.old_text || *new != self.new_text;
        Ok((edited, Edited { replaced, converted_line_ends }))
    }

    fn check(&self, name: &str, contents: &[u8]) -> Result<()> {
        if self.old_text.is_empty() {
            return Err(Refusal::invalid(
                "`old_text` is empty.",
                "Give the text to replace. To write a whole file, or to add to its end, use session_write_file.",
            ));
        }
        if contents.len() > LARGEST_FILE {
            return Err(too_large(name));
        }
        let why = if contents.starts_with(b"\xff\xfe") || contents.starts_with(b"\xfe\xff") {
            "is UTF-16"
        } else if !(self.old_text.is_ascii() && self.new_text.is_ascii())
            && str::from_utf8(contents).is_err()
        {
            "is not UTF-8, so only ASCII text can be found or put in it"
        } else {
            return Ok(());
        };
        Err(Refusal::invalid(
            format!("{name} {why}."),
            "Edit it with code, which can name its encoding.",
        ))
    }

    /// Says where the text's first line is, since a wrong guess at spaces is the usual cause.
    fn not_found(&self, name: &str, contents: &[u8]) -> Refusal {
        let first_line = self.old_text.lines().map(str::trim).find(|line| !line.is_empty());
        let places = first_line.map(|line| memmem::find_iter(contents, line));
        let places: Vec<_> = places.into_iter().flatten().take(MOST_LINES_NAMED + 1).collect();
        let hint = match places[..] {
            [] => String::new(),
            _ => format!(" Its first line is, apart from spaces, {}.", on_lines(contents, &places)),
        };
        Refusal::invalid(
            format!("`old_text` is not in {name}.{hint}"),
            "Read the file with session_read_file, and copy the text exactly, with its spaces.",
        )
    }
}

fn too_large(name: &str) -> Refusal {
    Refusal::exhausted(
        format!(
            "{name} is or would be larger than {} MiB, the most that is edited.",
            LARGEST_FILE >> 20
        ),
        "Edit it with code.",
    )
}

fn has_only_crlf(contents: &[u8]) -> bool {
    let mut line_feeds = memchr::memchr_iter(b'\n', contents).peekable();
    line_feeds.peek().is_some() && line_feeds.all(|at| contents[..at].ends_with(b"\r"))
}

/// Names the lines of the first few `places`.
fn on_lines(contents: &[u8], places: &[usize]) -> String {
    let line_of =
        |place: &usize| (memchr::memchr_iter(b'\n', &contents[..*place]).count() + 1).to_string();
    let mut lines: Vec<_> = places.iter().take(MOST_LINES_NAMED).map(line_of).collect();
    lines.dedup();
    let word = if lines.len() == 1 { "line" } else { "lines" };
    let more = if places.len() > MOST_LINES_NAMED { " and more" } else { "" };
    format!("on {word} {}{more}", lines.join(", "))
}
