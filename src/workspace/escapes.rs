//! Names that are not UTF-8, written as text.
//!
//! On Unix a name is any bytes, but replies and notices are text. So each byte that is not UTF-8 is
//! written as `\xe9` is, and a backslash that would read as the start of such an escape as `\x5c`.
//! Every path and name in this folder is held in that form, which leaves ordinary names as they are.

use std::borrow::Cow;
use std::path::Path;

const ESCAPE_LENGTH: usize = 4;

/// The text that stands for `bytes`.
pub(crate) fn escape(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes)
        && !text.contains('\\')
    {
        return text.into();
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for (at, character) in chunk.valid().char_indices() {
            match escaped_byte(&chunk.valid().as_bytes()[at..]) {
                Some(_) => text.push_str(r"\x5c"),
                None => text.push(character),
            }
        }
        text.extend(chunk.invalid().iter().map(|byte| format!(r"\x{byte:02x}")));
    }
    text.into()
}

/// The bytes that `text` stands for.
pub(crate) fn unescape(text: &str) -> Cow<'_, [u8]> {
    if !text.contains('\\') {
        return text.as_bytes().into();
    }
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    while let Some(&first) = rest.first() {
        let (byte, length) = escaped_byte(rest).map_or((first, 1), |byte| (byte, ESCAPE_LENGTH));
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes.into()
}

/// The byte of the escape that `text` begins with. No escape gives a slash, a dot or a NUL.
fn escaped_byte(text: &[u8]) -> Option<u8> {
    let digits = text.strip_prefix(br"\x")?.get(..2)?;
    let mut byte = [0];
    hex::decode_to_slice(digits, &mut byte).ok()?;
    let is_lower_case = !digits.iter().any(u8::is_ascii_uppercase);
    (is_lower_case && matches!(byte, [b'\\' | 0x80..])).then_some(byte[0])
}

/// The host's path for `text`.
pub(super) fn to_host(text: &str) -> Cow<'_, Path> {
    #[cfg(unix)]
    if let Cow::Owned(bytes) = unescape(text) {
        let path: std::ffi::OsString = std::os::unix::ffi::OsStringExt::from_vec(bytes);
        return Cow::Owned(path.into());
    }
    // Windows is never given an escape: `check_names` refuses a backslash.
    Path::new(text).into()
}

/// The text for a host's path, with slashes between its names.
pub(super) fn from_host(path: impl AsRef<Path>) -> String {
    if cfg!(unix) {
        escape(path.as_ref().as_os_str().as_encoded_bytes()).into_owned()
    } else {
        super::with_slashes(path.as_ref())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_could_be_misread_is_escaped() {
        for (bytes, text) in [
            ("café/日本".as_bytes(), "café/日本"),
            (b"caf\xe9.csv", r"caf\xe9.csv"),
            (br"caf\xe9.csv", r"caf\x5cxe9.csv"),
            (br"a\b\x2f\x00\xE9\x", r"a\b\x2f\x00\xE9\x"),
            (b"\\\xff", r"\\xff"),
        ] {
            assert_eq!((&*escape(bytes), &*unescape(text)), (text, bytes));
        }
    }

    #[test]
    fn any_bytes_come_back_from_their_text() {
        let pieces: [&[u8]; 9] =
            [b"\\", b"x", b"5c", b"e", b"9", b"/", b"\xc3", b"\xa9", b"\xf0\x9f"];
        for seed in crate::seeds::seeds(1..2) {
            let mut random = fastrand::Rng::with_seed(seed);
            for _ in 0..20_000 {
                let chosen = (0..random.usize(..9)).flat_map(|_| pieces[random.usize(..9)]);
                let bytes: Vec<u8> = chosen.copied().collect();
                assert_eq!(unescape(&escape(&bytes)), bytes);
            }
        }
    }
}
