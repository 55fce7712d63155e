//! Reads what a patch says about a file, up to its first hunk.

use std::ffi::OsString;
use std::ops::Range;
use std::os::wasi::ffi::OsStringExt;
use std::path::PathBuf;

use super::body::{Format, Reader};

#[derive(Default)]
pub struct Side {
    /// With its leading folders stripped.
    pub path: Option<PathBuf>,
    /// What follows the name on its line.
    pub time: Vec<u8>,
    pub is_absent: bool,
    pub mode: Option<u32>,
}

#[derive(Default)]
pub struct Header {
    /// The old file and the new.
    pub sides: [Side; 2],
    pub index: Option<PathBuf>,
    pub is_git: bool,
    pub is_rename: bool,
    pub is_copy: bool,
    pub is_binary: bool,
    pub has_cr: bool,
    pub has_names: bool,
    /// `None` if it has no hunks, as a change of name or mode has none.
    pub format: Option<Format>,
    /// The lines of the patch that it takes up.
    pub lines: Range<usize>,
}

impl Header {
    /// Reads on to the next file's first hunk. `strip` is the number of `-p`.
    pub fn read(reader: &mut Reader, strip: Option<usize>) -> Option<Self> {
        let (mut header, start) = (Self::default(), reader.next);
        let mut has_effect = false;
        while reader.next < reader.lines.len() {
            let line = reader.peek(0);
            header.format = reader.format();
            if header.format.is_some() || has_effect && line.starts_with(b"diff --git ") {
                break;
            }
            has_effect |= header.note(line, reader.peek(1), strip);
            reader.next += 1;
        }
        header.lines = start..reader.next;
        (has_effect || header.format.is_some()).then_some(header)
    }

    /// Gives whether the line calls for something even if no hunk follows.
    fn note(&mut self, whole: &[u8], next: &[u8], strip: Option<usize>) -> bool {
        let line = whole.strip_suffix(b"\n").unwrap_or(whole);
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let after = |start: &str| line.strip_prefix(start.as_bytes());
        let mode = |start| u32::from_str_radix(str::from_utf8(after(start)?).ok()?, 8).ok();
        if let Some(rest) = after("--- ").or(after("+++ ")).or(after("*** ")) {
            // In the context format, the dashes come second.
            let is_new = line[0] == b'+' || line[0] == b'-' && next.starts_with(b"********");
            let ((name, time), side) = (split_name(rest), &mut self.sides[usize::from(is_new)]);
            side.is_absent |= name == b"/dev/null" || is_epoch(time);
            side.path = if name == b"/dev/null" { None } else { stripped(name, strip) };
            self.has_names = true;
            (side.time, self.has_cr) = (time.into(), whole.ends_with(b"\r\n"));
        } else if let Some(rest) = after("Index: ") {
            (self.index, self.has_names) = (stripped(split_name(rest).0, strip), true);
        } else if let Some(rest) = after("diff --git ") {
            *self = Self { is_git: true, has_names: true, ..Self::default() };
            for (side, name) in self.sides.iter_mut().zip(git_names(rest)) {
                side.path = stripped(name, strip);
            }
        } else if !self.is_git {
            return false;
        } else if let Some(mode) = mode("new file mode ").or(mode("new mode ")) {
            self.sides[0].is_absent = line.starts_with(b"new file");
            self.sides[1].mode = Some(mode);
            return true;
        } else if let Some(mode) = mode("deleted file mode ").or(mode("old mode ")) {
            self.sides[1].is_absent = line.starts_with(b"deleted");
            self.sides[0].mode = Some(mode);
            return true;
        } else {
            self.is_rename |= line.starts_with(b"rename from ");
            self.is_copy |= line.starts_with(b"copy from ");
            self.is_binary |= line == b"GIT binary patch";
            return self.is_rename || self.is_copy || self.is_binary;
        }
        false
    }
}

/// `diff -N` dates an absent file to the start of 1970, in its own time zone.
fn is_epoch(time: &[u8]) -> bool {
    let time = String::from_utf8_lossy(time);
    let parsed = chrono::DateTime::parse_from_str(time.trim(), "%Y-%m-%d %H:%M:%S%.f %z");
    parsed.is_ok_and(|time| time.timestamp() == 0)
}

/// Parts a name from what follows it. It has spaces only if it is quoted, or a tab ends it.
fn split_name(text: &[u8]) -> (Vec<u8>, &[u8]) {
    let text = text.trim_ascii_start();
    let Some(mut rest) = text.strip_prefix(b"\"") else {
        let end = memchr::memchr(b'\t', text).or(memchr::memchr(b' ', text));
        let (name, rest) = text.split_at(end.unwrap_or(text.len()));
        return (name.trim_ascii_end().into(), rest);
    };
    let mut name = Vec::new();
    loop {
        let (byte, length) = match *rest {
            [] | [b'"', ..] => return (name, rest.get(1..).unwrap_or_default()),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4)
            }
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', byte, ..] => (byte, 2),
            [byte, ..] => (byte, 1),
        };
        name.push(byte);
        rest = &rest[length..];
    }
}

/// The two names of a `diff --git` line. As for GNU's patch, it has none if they have bare spaces.
fn git_names(text: &[u8]) -> [Vec<u8>; 2] {
    let (old, rest) = split_name(text);
    let (new, rest) = split_name(rest);
    if rest.trim_ascii().is_empty() { [old, new] } else { Default::default() }
}

/// Without `-p`, every folder goes. A name with too few is no name.
fn stripped(mut name: Vec<u8>, strip: Option<usize>) -> Option<PathBuf> {
    let mut starts =
        (1..=name.len()).filter(|at| name[at - 1] == b'/' && name.get(*at) != Some(&b'/'));
    let start = match strip {
        None => starts.next_back().unwrap_or(0),
        Some(0) => 0,
        Some(count) => starts.nth(count - 1)?,
    };
    name.drain(..start);
    (!name.is_empty()).then(|| OsString::from_vec(name).into())
}
