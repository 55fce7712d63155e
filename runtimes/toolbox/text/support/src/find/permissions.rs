//! Permissions as text.

use std::fs::Metadata;

use posix::os::unix::fs::{FileTypeExt, MetadataExt};

pub use super::FileInformation;

/// As in `ls -l`.
pub fn display_permissions(about: &Metadata, with_kind: bool) -> String {
    let kind = match about.file_type() {
        kind if kind.is_dir() => 'd',
        kind if kind.is_symlink() => 'l',
        kind if kind.is_char_device() => 'c',
        kind if kind.is_fifo() => 'p',
        _ => '-',
    };
    let (mode, mut text) = (about.mode(), String::from_iter(with_kind.then_some(kind)));
    for (shift, special, letter) in [(6, 0o4000, 's'), (3, 0o2000, 's'), (0, 0o1000, 't')] {
        text.push(if mode >> shift & 4 == 0 { '-' } else { 'r' });
        text.push(if mode >> shift & 2 == 0 { '-' } else { 'w' });
        text.push(match (mode & special != 0, mode >> shift & 1 != 0) {
            (false, false) => '-',
            (false, true) => 'x',
            (true, false) => letter.to_ascii_uppercase(),
            (true, true) => letter,
        });
    }
    text
}

/// Reads the argument of `-perm`, in octal or as for chmod, starting from no permissions.
pub fn parse_mode(text: &str, is_folder: bool) -> Option<u32> {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return u32::from_str_radix(text, 8).ok().filter(|mode| *mode <= 0o7777);
    }
    text.split(',').try_fold(0, |mode, clause| apply_clause(mode, clause, is_folder))
}

fn apply_clause(mut mode: u32, clause: &str, is_folder: bool) -> Option<u32> {
    let (users, actions) = clause.split_at(clause.find(['+', '-', '='])?);
    let mut affected = if users.is_empty() { 0o7777 } else { 0 };
    for user in users.chars() {
        affected |= [0o4700, 0o2070, 0o1007, 0o7777]["ugoa".find(user)?];
    }
    let mut adds = true;
    for action in actions.chars() {
        let bits = match action {
            '+' | '-' | '=' => {
                adds = action != '-';
                mode &= if action == '=' { !affected } else { !0 };
                continue;
            }
            'X' if !is_folder && mode & 0o111 == 0 => 0,
            _ => [0o444, 0o222, 0o111, 0o111, 0o6000, 0o1000]["rwxXst".find(action)?],
        };
        mode = if adds { mode | bits & affected } else { mode & !(bits & affected) };
    }
    Some(mode)
}
