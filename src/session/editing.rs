//! Reoffsets a piece of text in a file, and keeps every other byte.

use std::borrow::Cow;
use std::fmt;

use memchr::memmem;

use super::quoted;

/// The largest file that is edited, before and after. Both versions are held in memory.
pub(super) const LARGEST_FILE: usize = 64 << 20;
/// Enough to choose among, and few enough for one sentence.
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

/// Why an edit was not made.
#[derive(Debug)]
pub(crate) enum EditError {
    EmptyOldText,
    /// `first_line` is where the old text's first line is found, if spaces are ignored. A wrong
    /// guess at spaces is the usual cause.
    NotFound {
        first_line: Option<LineNumbers>,
    },
    Ambiguous(LineNumbers),
    TooLarge,
    Utf16,
    /// The file is not UTF-8, and one of the texts is not ASCII.
    NotUtf8,
}

impl EditError {
    /// A sentence on the cause, for the file that the client called `path`.
    pub(super) fn describe(&self, path: &str) -> String {
        let name = quoted(path);
        match self {
            Self::EmptyOldText => "`old_text` is empty.".into(),
            Self::NotFound { first_line: None } => format!("`old_text` is not in {name}."),
            Self::NotFound { first_line: Some(lines) } => format!(
                "`old_text` is not in {name}. Its first line is, apart from spaces, on {lines}."
            ),
            Self::Ambiguous(lines) => {
                format!("`old_text` is in {name} more than once, on {lines}.")
            }
            Self::TooLarge => format!(
                "{name} is or would be larger than {} MiB, the most that is edited.",
                LARGEST_FILE >> 20
            ),
            Self::Utf16 => format!("{name} is UTF-16."),
            Self::NotUtf8 => {
                format!("{name} is not UTF-8, so only ASCII text can be found or put in it.")
            }
        }
    }
}

/// The lines of the first few matches in a file.
#[derive(Debug)]
pub(crate) struct LineNumbers {
    numbers: Vec<usize>,
    has_more: bool,
}

impl LineNumbers {
    fn at(contents: &[u8], offsets: &[usize]) -> Self {
        let line_of = |offset: &usize| memchr::memchr_iter(b'\n', &contents[..*offset]).count() + 1;
        let mut numbers: Vec<_> = offsets.iter().take(MOST_LINES_NAMED).map(line_of).collect();
        numbers.dedup();
        Self { numbers, has_more: offsets.len() > MOST_LINES_NAMED }
    }
}

impl fmt::Display for LineNumbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers: Vec<_> = self.numbers.iter().map(usize::to_string).collect();
        let word = if numbers.len() == 1 { "line" } else { "lines" };
        let more = if self.has_more { " and more" } else { "" };
        write!(f, "{word} {}{more}", numbers.join(", "))
    }
}

impl Edit {
    /// The new contents of the file that holds `contents`.
    pub(super) fn apply(&self, contents: &[u8]) -> Result<(Vec<u8>, Edited), EditError> {
        self.check(contents)?;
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
        let offsets: Vec<_> = std::iter::successors(finder.find(contents), next_match)
            .take(MOST_LINES_NAMED + 1)
            .collect();
        match offsets.len() {
            0 => return Err(self.not_found(contents)),
            2.. if !self.replace_all => {
                return Err(EditError::Ambiguous(LineNumbers::at(contents, &offsets)));
            }
            _ => {}
        }
        let replaced = finder.find_iter(contents).count();
        if replaced.saturating_mul(new.len())
            > LARGEST_FILE - (contents.len() - replaced * old.len())
        {
            return Err(EditError::TooLarge);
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

    fn check(&self, contents: &[u8]) -> Result<(), EditError> {
        let is_ascii = self.old_text.is_ascii() && self.new_text.is_ascii();
        if self.old_text.is_empty() {
            Err(EditError::EmptyOldText)
        } else if contents.len() > LARGEST_FILE {
            Err(EditError::TooLarge)
        } else if contents.starts_with(b"\xff\xfe") || contents.starts_with(b"\xfe\xff") {
            Err(EditError::Utf16)
        } else if !is_ascii && str::from_utf8(contents).is_err() {
            Err(EditError::NotUtf8)
        } else {
            Ok(())
        }
    }

    fn not_found(&self, contents: &[u8]) -> EditError {
        let first_line = self.old_text.lines().map(str::trim).find(|line| !line.is_empty());
        let offsets = first_line.map(|line| memmem::find_iter(contents, line));
        let offsets: Vec<_> = offsets.into_iter().flatten().take(MOST_LINES_NAMED + 1).collect();
        let first_line = (!offsets.is_empty()).then(|| LineNumbers::at(contents, &offsets));
        EditError::NotFound { first_line }
    }
}

fn has_only_crlf(contents: &[u8]) -> bool {
    let mut line_feeds = memchr::memchr_iter(b'\n', contents).peekable();
    line_feeds.peek().is_some() && line_feeds.all(|at| contents[..at].ends_with(b"\r"))
}
