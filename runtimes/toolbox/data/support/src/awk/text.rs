//! awk's strings hold any bytes, and the interpreter's are Rust's. So each byte that is no part of a
//! character stands in them as one of the last 128 characters of Unicode, which are for private use.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ffi::OsString;
use std::os::wasi::ffi::OsStringExt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// A byte plus this is its stand-in.
const STAND_INS: u32 = 0x10_FF00;
/// Every stand-in begins with this in UTF-8.
const LEAD: u8 = 0xF4;

static BYTES_ARE_CHARACTERS: AtomicBool = AtomicBool::new(false);

/// Makes each byte a character, as in the C locale.
pub fn count_bytes() {
    BYTES_ARE_CHARACTERS.store(true, Relaxed);
}

pub fn byte(byte: u8) -> char {
    let offset = if byte.is_ascii() { 0 } else { STAND_INS };
    char::from_u32(offset + u32::from(byte)).unwrap_or_default()
}

fn is_stand_in(c: char) -> bool {
    u32::from(c) >= STAND_INS + 0x80
}

/// What `%c` prints for the code of `c`.
pub fn character(c: char) -> char {
    if BYTES_ARE_CHARACTERS.load(Relaxed) { byte(c as u8) } else { c }
}

pub fn decode(bytes: &[u8]) -> String {
    let mut text = String::new();
    decode_onto(&mut text, bytes);
    text
}

pub fn decode_onto(text: &mut String, bytes: &[u8]) {
    let as_bytes = BYTES_ARE_CHARACTERS.load(Relaxed);
    let plain = if as_bytes { bytes.is_ascii() } else { memchr::memchr(LEAD, bytes).is_none() };
    if plain && let Ok(valid) = str::from_utf8(bytes) {
        return text.push_str(valid);
    }
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            // A real character of that range is taken apart, so that it comes out as it went in.
            if as_bytes || is_stand_in(c) {
                text.extend(c.encode_utf8(&mut [0; 4]).bytes().map(byte));
            } else {
                text.push(c);
            }
        }
        text.extend(chunk.invalid().iter().copied().map(byte));
    }
}

pub fn encode(text: &str) -> Cow<'_, [u8]> {
    if text.is_ascii() || memchr::memchr(LEAD, text.as_bytes()).is_none() {
        return text.as_bytes().into();
    }
    let mut bytes = Vec::with_capacity(text.len());
    for c in text.chars() {
        if is_stand_in(c) {
            bytes.push(c as u8);
        } else {
            bytes.extend(c.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }
    bytes.into()
}

pub fn for_system(text: &str) -> OsString {
    OsString::from_vec(encode(text).into())
}

/// Makes characters of the bytes that add up to one.
pub fn rejoin(text: &str) -> String {
    decode(&encode(text))
}

/// Orders by bytes.
pub fn compare(a: &str, b: &str) -> Ordering {
    encode(a).cmp(&encode(b))
}

/// The `length` characters from the index `start`, or as many as there are.
pub fn part(text: &str, start: usize, length: Option<usize>) -> &str {
    let offset = |text: &str, count: usize| {
        let bytes = count.min(text.len());
        if text.as_bytes()[..bytes].is_ascii() {
            return bytes;
        }
        text.char_indices().nth(count).map_or(text.len(), |(offset, _)| offset)
    };
    let rest = &text[offset(text, start)..];
    length.map_or(rest, |length| &rest[..offset(rest, length)])
}

pub fn lower(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().map(|c| c.to_lowercase().next().unwrap_or(c)).collect()
}

pub fn upper(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_uppercase();
    }
    let single = |c: char| Some(c.to_uppercase()).filter(|upper| upper.len() == 1)?.next();
    text.chars().map(|c| single(c).unwrap_or(c)).collect()
}
