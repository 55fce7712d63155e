//! File names as GNU prints them, whatever bytes they have.

use std::ffi::OsStr;

/// The name in a list of checksums, and what its line must begin with.
pub fn escape(name: &OsStr) -> (Vec<u8>, &'static str) {
    let mut escaped = Vec::new();
    for &byte in name.as_encoded_bytes() {
        match byte {
            b'\\' | b'\n' | b'\r' => escaped.extend(byte.escape_ascii()),
            _ => escaped.push(byte),
        }
    }
    let mark = if escaped.len() == name.len() { "" } else { "\\" };
    (escaped, mark)
}

/// The name in the report of a check, which is escaped only if it would break the line.
pub fn in_report(name: &OsStr) -> Vec<u8> {
    let bytes = name.as_encoded_bytes();
    if bytes.contains(&b'\n') { [&b"\\"[..], &escape(name).0].concat() } else { bytes.to_vec() }
}

/// Quotes the name for a shell, as in `'a'$'\377''.txt'`.
pub fn quote(name: &OsStr) -> String {
    let (mut quoted, mut in_escapes) = (String::from("'"), false);
    let mut push = |text: &str, is_escape: bool| {
        match (std::mem::replace(&mut in_escapes, is_escape), is_escape) {
            (false, true) => quoted += "'$'",
            (true, false) if text != "'" => quoted += "''",
            _ => {}
        }
        quoted += if text == "'" { r"'\''" } else { text };
    };
    for chunk in name.as_encoded_bytes().utf8_chunks() {
        for character in chunk.valid().chars() {
            let text = character.to_string();
            if character.is_control() {
                text.bytes().for_each(|byte| push(&escape_byte(byte), true));
            } else {
                push(&text, false);
            }
        }
        chunk.invalid().iter().for_each(|byte| push(&escape_byte(*byte), true));
    }
    quoted + "'"
}

fn escape_byte(byte: u8) -> String {
    match byte {
        7..=13 => format!("\\{}", char::from(b"abtnvfr"[usize::from(byte - 7)])),
        _ => format!("\\{byte:03o}"),
    }
}
