//! The commands' English messages.
//!
//! A command asks for the help of each option whenever it starts, so its Fluent file is only
//! indexed, and Fluent itself sees just the messages that have placeholders.

use std::cell::RefCell;

use fluent::{FluentArgs, FluentBundle, FluentResource};

/// A message's name, and all that follows its `=`.
type Entry = (&'static str, &'static str);

thread_local! {
    /// The last file to be added comes first. Each is indexed when a search first reaches it.
    static FILES: RefCell<Vec<(&'static str, Vec<Entry>)>> = const { RefCell::new(Vec::new()) };
}

pub fn add(file: &'static str) {
    FILES.with_borrow_mut(|files| files.insert(0, (file, Vec::new())));
}

/// Looks in the added files, and then in `common`. A message that is in none is given by its name.
pub fn get(name: &str, arguments: Option<&FluentArgs<'_>>, common: &[&'static str]) -> String {
    let found = FILES.with_borrow_mut(|files| {
        for &file in common {
            if !files.iter().any(|(known, _)| known.len() == file.len()) {
                files.push((file, Vec::new()));
            }
        }
        files.iter_mut().find_map(|(file, entries)| {
            if entries.is_empty() {
                *entries = index(file);
            }
            entries.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
        })
    });
    match found {
        Some(text) if !text.contains('{') => plain(text),
        Some(text) => {
            // One message may quote another, as `{ its-name }`.
            let mut whole = text.to_owned();
            for other in text.split("{ ").skip(1).filter_map(|rest| Some(rest.split_once(" }")?.0))
            {
                if other.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-') {
                    whole =
                        whole.replace(&format!("{{ {other} }}"), &get(other, arguments, common));
                }
            }
            format(&whole, arguments).unwrap_or_else(|| name.into())
        }
        None => name.into(),
    }
}

fn index(file: &'static str) -> Vec<Entry> {
    let (mut entries, mut open, mut at) = (Vec::new(), None, 0);
    for line in file.split_inclusive('\n').chain(["#"]) {
        if line.starts_with(|first: char| first.is_ascii_alphabetic() || first == '#') {
            entries.extend(open.take().map(|(name, start)| (name, &file[start..at])));
            if let Some((name, _)) = line.split_once('=').filter(|_| !line.starts_with('#')) {
                open = Some((name.trim_end(), at + name.len() + 1));
            }
        }
        at += line.len();
    }
    entries
}

/// Takes away the indentation that the lines after the first share, as Fluent does.
fn plain(text: &str) -> String {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let indents = rest.lines().filter_map(|line| line.bytes().position(|byte| byte != b' '));
    let indent = indents.min().unwrap_or(0);
    let mut message = first.trim_start().to_owned();
    for line in rest.lines() {
        message.extend(["\n", line.get(indent..).unwrap_or("")]);
    }
    message.trim_start_matches('\n').trim_end().into()
}

fn format(text: &str, arguments: Option<&FluentArgs<'_>>) -> Option<String> {
    let resource = FluentResource::try_new(format!("message ={text}")).ok()?;
    let mut bundle = FluentBundle::new(vec!["en-US".parse().ok()?]);
    bundle.set_use_isolating(false);
    bundle.add_resource_overriding(resource);
    let pattern = bundle.get_message("message")?.value()?;
    Some(bundle.format_pattern(pattern, arguments, &mut Vec::new()).into())
}
