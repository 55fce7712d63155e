//! brush keeps text in strings. A byte that is not UTF-8 is kept as one of the last 128 characters
//! of Unicode, which are for private use, and becomes that byte again when it leaves the shell.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::os::wasi::ffi::{OsStrExt, OsStringExt};

const BASE: u32 = 0x10_FF00;
/// The first byte of each stand-in.
const LEAD: u8 = 0xF4;

/// The byte that `character` stands in for.
pub fn byte_of(character: char) -> Option<u8> {
    (u32::from(character).checked_sub(BASE)?).try_into().ok().filter(|byte| *byte >= 0x80)
}

pub fn stand_in(byte: u8) -> char {
    let code = if byte.is_ascii() { byte.into() } else { BASE + u32::from(byte) };
    char::from_u32(code).unwrap_or_default()
}

pub fn decode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        if chunk.valid().as_bytes().contains(&LEAD) {
            // Text that really holds a stand-in is kept as that character's four bytes.
            for character in chunk.valid().chars() {
                match byte_of(character) {
                    Some(_) => text.extend(character.to_string().bytes().map(stand_in)),
                    None => text.push(character),
                }
            }
        } else {
            text += chunk.valid();
        }
        text.extend(chunk.invalid().iter().copied().map(stand_in));
    }
    text
}

/// Gives each stand-in in `text` its byte back.
pub fn encode(text: &(impl AsRef<[u8]> + ?Sized)) -> Cow<'_, [u8]> {
    let text = text.as_ref();
    if !text.contains(&LEAD) {
        return text.into();
    }
    let mut bytes = Vec::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        for character in chunk.valid().chars() {
            match byte_of(character) {
                Some(byte) => bytes.push(byte),
                None => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        bytes.extend(chunk.invalid());
    }
    bytes.into()
}

/// Makes characters of the bytes that have come together, as in `$'\xc3'$'\xa9'`.
pub fn rejoin(text: String) -> String {
    if text.as_bytes().contains(&LEAD) { decode(&encode(&text)) } else { text }
}

pub fn to_os(text: &(impl AsRef<OsStr> + ?Sized)) -> OsString {
    OsString::from_vec(encode(text.as_ref().as_bytes()).into_owned())
}

pub fn from_os(name: &(impl AsRef<OsStr> + ?Sized)) -> String {
    decode(name.as_ref().as_bytes())
}
