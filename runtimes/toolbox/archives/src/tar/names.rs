//! The names of members: choosing, changing and showing them.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::PathBuf;

use posix::process::{Command, Stdio};

use crate::pattern::{self, IGNORE_CASE, LEADING_FOLDER, WITHIN_COMPONENTS};

pub struct Operand {
    pub name: Vec<u8>,
    pub pattern: Pattern,
    pub folder: PathBuf,
    /// How many exclusions came before it.
    pub excludes: usize,
    pub recursive: bool,
}

/// What the options so far have said about patterns. Members and exclusions have opposite defaults.
#[derive(Clone, Copy, Default)]
pub struct Matching {
    pub wildcards: Option<bool>,
    pub anchored: Option<bool>,
    pub ignore_case: bool,
    pub within_components: bool,
}

pub struct Pattern {
    text: Vec<u8>,
    anchored: bool,
    flags: i32,
}

impl Pattern {
    pub fn member(name: &[u8], matching: Matching, recursive: bool) -> Self {
        Self::new(without_end_slash(name), matching, false, recursive)
    }

    pub fn exclusion(text: &[u8], matching: Matching) -> Self {
        Self::new(text, matching, true, true)
    }

    fn new(text: &[u8], matching: Matching, loose: bool, recursive: bool) -> Self {
        let flags = [
            (recursive, LEADING_FOLDER),
            (matching.ignore_case, IGNORE_CASE),
            (matching.within_components, WITHIN_COMPONENTS),
        ];
        Self {
            text: if matching.wildcards.unwrap_or(loose) {
                text.into()
            } else {
                pattern::literal(text)
            },
            anchored: matching.anchored.unwrap_or(!loose),
            flags: flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag).sum(),
        }
    }

    pub fn matches(&self, name: &[u8]) -> bool {
        let starts = (1..name.len()).filter(|start| !self.anchored && name[start - 1] == b'/');
        [0].into_iter()
            .chain(starts)
            .any(|start| pattern::matches(&self.text, &name[start..], self.flags))
    }
}

pub fn without_end_slash(mut name: &[u8]) -> &[u8] {
    while let [rest @ .., _, b'/'] = name {
        name = &name[..=rest.len()];
    }
    name
}

/// Splits off the start of a name that leads out of the folder: slashes, and up to the last `..`.
pub fn split_outside(name: &[u8]) -> (&[u8], &[u8]) {
    let (mut position, mut outside) = (0, 0);
    for part in name.split_inclusive(|byte| *byte == b'/') {
        let is_leading_slash = part == b"/" && position == outside;
        position += part.len();
        if is_leading_slash || matches!(part, b".." | b"../") {
            outside = position;
        }
    }
    name.split_at(outside)
}

/// The name without its first `count` components, unless it has no more.
pub fn stripped(name: &[u8], count: usize) -> Option<&[u8]> {
    let starts =
        (0..name.len()).filter(|at| name[*at] != b'/' && (*at == 0 || name[at - 1] == b'/'));
    if count == 0 { Some(name) } else { starts.map(|start| &name[start..]).nth(count) }
}

/// Applies the expressions of `--transform`, which are sed's.
pub fn transformed(name: &[u8], expressions: &[String]) -> io::Result<Vec<u8>> {
    let mut name = name.to_vec();
    for expression in expressions {
        let mut sed = Command::new("sed");
        let flags = expression.trim_end_matches(|flag: char| flag.is_ascii_alphanumeric()).len();
        let (command, flags) = expression.split_at(flags);
        sed.args(flags.contains('x').then_some("-E"));
        sed.args(["-z", "-e", &format!("{command}{}", flags.replace(['x', 'r', 'S', 'H'], ""))]);
        let mut sed = sed.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        sed.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(&name))?;
        let output = sed.wait_with_output()?;
        if !output.status.success() {
            return Err(io::Error::other("Invalid transform expression"));
        }
        name = output.stdout;
    }
    Ok(name)
}

/// The name with C's escapes, so that it takes one line.
pub fn quoted(name: &[u8]) -> String {
    let mut text = String::new();
    let octal = |text: &mut String, bytes: &[u8]| {
        bytes.iter().for_each(|byte| _ = write!(text, "\\{byte:03o}"))
    };
    for chunk in name.utf8_chunks() {
        for character in chunk.valid().chars() {
            match "\\\x07\x08\t\n\x0b\x0c\r".find(character) {
                Some(at) => text.extend(["\\", &"\\abtnvfr"[at..=at]]),
                None if character.is_control() => {
                    octal(&mut text, character.to_string().as_bytes())
                }
                None => text.push(character),
            }
        }
        octal(&mut text, chunk.invalid());
    }
    text
}
