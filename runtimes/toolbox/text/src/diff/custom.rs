//! Prints changes as `--old-line-format`, `--changed-group-format` and their kin say.

use std::io::Write;
use std::ops::Range;

use support::stdio::Stdout;

use super::changes::{Change, Lines};
use super::options::Options;
use crate::Result;

const OLD: usize = 0;
const NEW: usize = 1;
const UNCHANGED: usize = 2;
const CHANGED: usize = 3;

pub fn print(lines: Lines, changes: &[Change], options: &Options) -> Result<()> {
    let given = |kind: usize| options.group_formats[kind].as_deref();
    let old = given(OLD).or(given(CHANGED)).unwrap_or("%<");
    let new = given(NEW).or(given(CHANGED)).unwrap_or("%>");
    let both = [old, new].concat();
    let formats = [old, new, given(UNCHANGED).unwrap_or("%="), given(CHANGED).unwrap_or(&both)];
    let group = |kind: usize, old: Range<usize>, new: Range<usize>| {
        if old.is_empty() && new.is_empty() {
            return Ok(());
        }
        expand(formats[kind], &["<", ">", "="], |kind| {
            let (side, range) = if kind == NEW { (1, new.clone()) } else { (0, old.clone()) };
            let format = options.line_formats[kind].as_deref().unwrap_or("%l\n");
            range.into_iter().try_for_each(|index| line(format, lines[side][index], index + 1))
        })
    };
    let mut next = 0;
    for Change { old, new, .. } in changes.iter().filter(|change| !change.is_ignored) {
        group(UNCHANGED, next..old.start, 0..0)?;
        let kind = match (old.is_empty(), new.is_empty()) {
            (false, false) => CHANGED,
            (false, true) => OLD,
            (true, _) => NEW,
        };
        group(kind, old.clone(), new.clone())?;
        next = old.end;
    }
    group(UNCHANGED, next..lines[0].len(), 0..0)
}

fn line(format: &str, text: &[u8], number: usize) -> Result<()> {
    expand(format, &["L", "l", "dn"], |directive| {
        Ok(match directive {
            0 => Stdout.write_all(text),
            1 => Stdout.write_all(text.strip_suffix(b"\n").unwrap_or(text)),
            _ => write!(Stdout, "{number}"),
        }?)
    })
}

/// Prints `format`, and calls `print` with the index of each of `directives` in it.
fn expand(
    mut format: &str,
    directives: &[&str],
    mut print: impl FnMut(usize) -> Result<()>,
) -> Result<()> {
    while let Some((text, rest)) = format.split_once('%') {
        Stdout.write_all(text.as_bytes())?;
        if let Some(index) = directives.iter().position(|directive| rest.starts_with(directive)) {
            print(index)?;
            format = &rest[directives[index].len()..];
        } else {
            let known = directives.join(", %");
            format = rest.strip_prefix('%').ok_or(format!("%{rest}: only %{known} work here"))?;
            Stdout.write_all(b"%")?;
        }
    }
    Ok(Stdout.write_all(format.as_bytes())?)
}
