//! A text's encoding, its line endings, and whether it is JSON or CSV.

use serde::de::IgnoredAny;

use super::{Kind, language};

/// As much as libmagic judges the encoding by.
const JUDGED_BYTES: usize = 64 << 10;
const LONG_LINE: usize = 300;
const CSV_LINES: usize = 10;

pub struct Text {
    pub charset: &'static str,
    encoding: &'static str,
    content: String,
}

fn is_plain(character: char) -> bool {
    matches!(character, '\x07'..='\r' | '\x1a' | '\x1b' | ' '..='~' | '\u{80}'..='\u{fffd}' | '\u{10000}'..)
}

impl Text {
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let bytes = &bytes[..bytes.len().min(JUDGED_BYTES)];
        let utf16 = |unit: fn([u8; 2]) -> u16| {
            let units = bytes[2..].as_chunks().0.iter().copied().map(unit);
            char::decode_utf16(units).map(|character| character.unwrap_or('?')).collect()
        };
        let utf32 = |unit: fn([u8; 4]) -> u32| {
            bytes[4..]
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(unit)
                .map(|code| char::from_u32(code).unwrap_or('\0'))
                .collect()
        };
        // The sample may end within a character.
        let utf8 = match str::from_utf8(bytes) {
            Err(error) if error.error_len().is_none() => {
                str::from_utf8(&bytes[..error.valid_up_to()])
            }
            decoded => decoded,
        };
        let latin = || bytes.iter().map(|byte| char::from(*byte)).collect();
        let (encoding, charset, content): (_, _, String) = match (bytes, utf8) {
            _ if bytes.iter().all(|byte| byte.is_ascii() || *byte == 0x85) => {
                ("ASCII", "us-ascii", latin())
            }
            ([0xef, 0xbb, 0xbf, _, ..], Ok(text)) => {
                ("Unicode text, UTF-8 (with BOM)", "utf-8", text[3..].into())
            }
            (_, Ok(text)) if !text.is_ascii() => ("Unicode text, UTF-8", "utf-8", text.into()),
            ([0xff, 0xfe, 0, 0, ..], _) => {
                ("Unicode text, UTF-32, little-endian", "utf-32le", utf32(u32::from_le_bytes))
            }
            ([0, 0, 0xfe, 0xff, ..], _) => {
                ("Unicode text, UTF-32, big-endian", "utf-32be", utf32(u32::from_be_bytes))
            }
            ([0xff, 0xfe, ..], _) => {
                ("Unicode text, UTF-16, little-endian", "utf-16le", utf16(u16::from_le_bytes))
            }
            ([0xfe, 0xff, ..], _) => {
                ("Unicode text, UTF-16, big-endian", "utf-16be", utf16(u16::from_be_bytes))
            }
            _ if bytes.iter().all(|byte| !matches!(byte, 0x80..=0x84 | 0x86..=0x9f)) => {
                ("ISO-8859", "iso-8859-1", latin())
            }
            _ => ("Non-ISO extended-ASCII", "unknown-8bit", latin()),
        };
        content.chars().all(is_plain).then_some(Self { charset, encoding, content })
    }

    pub fn identify(&self, bytes: &[u8]) -> Kind {
        let (words, mime) = match json_values(bytes) {
            1 => ("JSON text data".into(), "application/json"),
            2 => ("New Line Delimited JSON text data".into(), "application/x-ndjson"),
            _ if is_csv(bytes) => ("CSV text".into(), "text/csv"),
            _ if self.charset.starts_with("utf-32") => (self.encoding.into(), "text/plain"),
            _ => {
                let (template, mime) = language::identify(&self.content);
                let has_encoding = template.contains(language::ENCODING);
                let words = template.replace(language::ENCODING, self.encoding);
                (if has_encoding { words + &self.remarks() } else { words }, mime)
            }
        };
        Kind { words, mime, charset: self.charset }
    }

    fn remarks(&self) -> String {
        let (text, mut remarks) = (&self.content, Vec::new());
        let longest = text.split(['\r', '\n', '\u{85}']).map(|line| line.chars().count()).max();
        remarks.extend(
            longest
                .filter(|length| *length > LONG_LINE)
                .map(|length| format!("very long lines ({length})")),
        );
        let crlf = text.matches("\r\n").count();
        // A last CR may be the first half of a CRLF.
        let cr = text
            .strip_suffix('\r')
            .filter(|_| text.len() >= JUDGED_BYTES)
            .unwrap_or(text)
            .matches('\r')
            .count()
            - crlf;
        let endings = [
            ("CRLF", crlf),
            ("CR", cr),
            ("LF", text.matches('\n').count() - crlf),
            ("NEL", text.matches('\u{85}').count()),
        ];
        match endings
            .iter()
            .filter(|(_, count)| *count > 0)
            .map(|(name, _)| *name)
            .collect::<Vec<_>>()[..]
        {
            ["LF"] => {}
            [] => remarks.push("no line terminators".into()),
            ref names => remarks.push(format!("{} line terminators", names.join(", "))),
        }
        remarks.extend(text.contains('\x1b').then(|| "escape sequences".into()));
        remarks.extend(text.contains('\x08').then(|| "overstriking".into()));
        remarks.iter().flat_map(|remark| [", with ", remark]).collect()
    }
}

/// How many arrays or objects the text begins with, up to two, if nothing else comes first.
fn json_values(bytes: &[u8]) -> usize {
    let Some(opening @ (b'[' | b'{')) = bytes.trim_ascii_start().first() else { return 0 };
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter::<IgnoredAny>();
    let Some(Ok(_)) = values.next() else { return 0 };
    match (bytes[values.byte_offset()..].trim_ascii_start().first(), values.next()) {
        (None, _) => 1,
        (Some(next), Some(Ok(_))) if next == opening => 2,
        _ => 0,
    }
}

/// Whether at least three lines have the same number of commas, outside quotes.
fn is_csv(bytes: &[u8]) -> bool {
    let (mut counts, mut commas, mut quoted) = (Vec::new(), 0, false);
    for byte in bytes {
        match byte {
            b'"' => quoted = !quoted,
            b',' if !quoted => commas += 1,
            b'\n' if !quoted => counts.push(std::mem::take(&mut commas)),
            _ => {}
        }
        if counts.len() == CSV_LINES {
            break;
        }
    }
    counts.len() > 2 && counts.iter().all(|count| *count > 0 && *count == counts[0])
}
