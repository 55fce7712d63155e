//! The encodings, a character at a time. The tables are those of encoding_rs, which follows the
//! web's standard, and so some are corrected here to what their names mean elsewhere.

use encoding_rs::{DecoderResult, EncoderResult, Encoding};

const UNICODE: [&str; 10] = [
    "UTF-8", "UTF-16", "UTF-16LE", "UTF-16BE", "UTF-32", "UTF-32LE", "UTF-32BE", "UCS-2",
    "UCS-2LE", "UCS-2BE",
];
/// Each has its names, and the last is one that encoding_rs knows.
const SINGLE_BYTE: [&str; 27] = [
    "ASCII US-ASCII ANSI_X3.4-1968",
    "LATIN1 L1 ISO-8859-1",
    "LATIN2 L2 ISO-8859-2",
    "LATIN3 ISO-8859-3",
    "LATIN4 ISO-8859-4",
    "CYRILLIC ISO-8859-5",
    "ARABIC ISO-8859-6",
    "GREEK ISO-8859-7",
    "HEBREW ISO-8859-8",
    "LATIN5 ISO-8859-9",
    "LATIN6 ISO-8859-10",
    "LATIN7 ISO-8859-13",
    "LATIN8 ISO-8859-14",
    "LATIN-9 ISO-8859-15",
    "LATIN10 ISO-8859-16",
    "CP874 WINDOWS-874",
    "CP1250 WINDOWS-1250",
    "CP1251 WINDOWS-1251",
    "CP1252 MS-ANSI WINDOWS-1252",
    "CP1253 WINDOWS-1253",
    "CP1254 WINDOWS-1254",
    "CP1256 WINDOWS-1256",
    "CP1257 WINDOWS-1257",
    "CP866 IBM866",
    "KOI8-R",
    "KOI8-U",
    "MAC MACINTOSH",
];
const MULTIPLE_BYTES: [&str; 7] = [
    "CP932 MS932 WINDOWS-31J",
    "SJIS SHIFT_JIS",
    "EUC-JP",
    "CP936 GB2312 GBK",
    "GB18030",
    "CP949 UHC EUC-KR",
    "CP950 BIG5",
];
/// Pairs of what the web's standard has and what the encoding itself has.
const JIS: [(char, char); 8] = [
    ('～', '〜'),
    ('∥', '‖'),
    ('－', '−'),
    ('￠', '¢'),
    ('￡', '£'),
    ('￢', '¬'),
    ('\\', '¥'),
    ('~', '‾'),
];

#[derive(Clone)]
pub enum Charset {
    Utf8,
    Wide(Wide),
    /// What the bytes from 128 stand for.
    SingleByte(Vec<Option<char>>),
    MultipleBytes(&'static Encoding, &'static [(char, char)]),
}

#[derive(Clone)]
pub struct Wide {
    unit: usize,
    big_endian: bool,
    /// Whether a mark of the byte order is still to be read or written.
    awaits_mark: bool,
    has_surrogates: bool,
}

pub enum Decoded {
    Char(char),
    Mark,
    Invalid,
}

pub fn names() -> impl Iterator<Item = &'static str> {
    UNICODE.into_iter().chain(SINGLE_BYTE).chain(MULTIPLE_BYTES).flat_map(|names| names.split(' '))
}

impl Charset {
    /// `name` is in capitals.
    pub fn named(name: &str) -> Option<Self> {
        let bare = |name: &str| name.replace(['-', '_'], "");
        let find = |list: &[&'static str]| {
            let names = list.iter().find(|it| it.split(' ').any(|known| bare(known) == bare(name)));
            names?.rsplit(' ').next()
        };
        if let Some(name) = find(&UNICODE) {
            let wide = Wide {
                unit: if name.contains("32") { 4 } else { 2 },
                big_endian: name.ends_with("BE"),
                awaits_mark: matches!(name, "UTF-16" | "UTF-32"),
                has_surrogates: name.contains("16"),
            };
            return Some(if name == "UTF-8" { Self::Utf8 } else { Self::Wide(wide) });
        }
        if let Some(name) = find(&MULTIPLE_BYTES) {
            let corrections = match name {
                "SHIFT_JIS" => &JIS[..],
                "EUC-JP" => &JIS[..6],
                _ => &[],
            };
            return Some(Self::MultipleBytes(Encoding::for_label(name.as_bytes())?, corrections));
        }
        let name = find(&SINGLE_BYTE)?;
        let encoding = Encoding::for_label(name.as_bytes())?;
        let character = |byte: u8| match (name, byte) {
            ("ANSI_X3.4-1968", _) => None,
            (_, ..0xA0) if name.starts_with("ISO") => Some(byte.into()),
            ("KOI8-U", 0xAE) => Some('╝'),
            ("KOI8-U", 0xBE) => Some('╬'),
            ("MACINTOSH", 0xC6) => Some('Δ'),
            ("MACINTOSH", 0xF0) => Some('\u{E01E}'),
            _ => (encoding.decode_without_bom_handling_and_without_replacement(&[byte]))
                .and_then(|text| text.chars().next())
                .filter(|c| !c.is_control()),
        };
        Some(Self::SingleByte((128..=255).map(character).collect()))
    }

    /// Gives what `bytes` begins with, and its length, or `None` if more bytes are needed.
    pub fn decode(&mut self, bytes: &[u8]) -> Option<(Decoded, usize)> {
        let first = *bytes.first()?;
        let (c, length) = match self {
            Self::Wide(wide) => return wide.decode(bytes),
            Self::MultipleBytes(encoding, corrections) => {
                let (c, length) = decode_multiple(encoding, bytes)?;
                let corrected = corrections.iter().find(|(web, _)| Some(*web) == c);
                (corrected.map(|(_, own)| *own).or(c), length)
            }
            _ if first.is_ascii() => (Some(first.into()), 1),
            Self::SingleByte(table) => (table[usize::from(first - 128)], 1),
            Self::Utf8 => {
                let length = (first.leading_ones() as usize).min(bytes.len());
                match str::from_utf8(&bytes[..length]) {
                    Ok(text) => (text.chars().next(), length),
                    Err(error) => (None, error.error_len()?),
                }
            }
        };
        Some((c.map_or(Decoded::Invalid, Decoded::Char), length))
    }

    /// Adds `c` to `bytes`, or gives false if the encoding lacks it.
    pub fn encode(&mut self, c: char, bytes: &mut Vec<u8>) -> bool {
        match self {
            Self::Wide(wide) => return wide.encode(c, bytes),
            _ if c.is_ascii() => bytes.push(c as u8),
            Self::Utf8 => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
            Self::SingleByte(table) => match table.iter().position(|known| *known == Some(c)) {
                Some(index) => bytes.push(128 + index as u8),
                None => return false,
            },
            Self::MultipleBytes(encoding, corrections) => {
                let c = corrections.iter().find(|(_, own)| *own == c).map_or(c, |(web, _)| *web);
                let (mut text, mut code) = ([0; 4], [0; 16]);
                let (result, _, length) = (encoding.new_encoder())
                    .encode_from_utf8_without_replacement(
                        c.encode_utf8(&mut text),
                        &mut code,
                        true,
                    );
                // These rows are the web's additions, which other programs cannot read.
                if *encoding == encoding_rs::EUC_JP && matches!(code[0], 0xAD | 0xF5..) {
                    return false;
                }
                bytes.extend_from_slice(&code[..length]);
                return result == EncoderResult::InputEmpty;
            }
        }
        true
    }
}

fn decode_multiple(encoding: &'static Encoding, bytes: &[u8]) -> Option<(Option<char>, usize)> {
    if bytes[0].is_ascii() {
        return Some((Some(bytes[0].into()), 1));
    }
    let (mut decoder, mut units) = (encoding.new_decoder_without_bom_handling(), [0; 8]);
    for (length, byte) in (1..).zip(bytes) {
        match decoder.decode_to_utf16_without_replacement(&[*byte], &mut units, false) {
            (DecoderResult::InputEmpty, _, 0) => {}
            (DecoderResult::InputEmpty, _, count) => {
                let mut chars = char::decode_utf16(units[..count].iter().copied()).flatten();
                // A code that stands for two characters is refused rather than cut.
                return Some((chars.next().filter(|_| chars.next().is_none()), length));
            }
            _ => return Some((None, 1)),
        }
    }
    None
}

impl Wide {
    fn decode(&mut self, bytes: &[u8]) -> Option<(Decoded, usize)> {
        let (size, big_endian) = (self.unit, self.big_endian);
        let unit = |index: usize| {
            let bytes = bytes.get(index * size..(index + 1) * size)?.iter();
            let add = |value: u32, byte: &u8| value << 8 | u32::from(*byte);
            Some(if big_endian { bytes.fold(0, add) } else { bytes.rfold(0, add) })
        };
        let first = unit(0)?;
        let is_swapped = first == 0xFFFE << (8 * (size - 2));
        if std::mem::take(&mut self.awaits_mark) && (first == 0xFEFF || is_swapped) {
            self.big_endian = is_swapped;
            return Some((Decoded::Mark, size));
        }
        if self.has_surrogates
            && (0xD800..0xDC00).contains(&first)
            && let Some(Ok(c)) = char::decode_utf16([first as u16, unit(1)? as u16]).next()
        {
            return Some((Decoded::Char(c), 4));
        }
        Some((char::from_u32(first).map_or(Decoded::Invalid, Decoded::Char), size))
    }

    fn encode(&mut self, c: char, bytes: &mut Vec<u8>) -> bool {
        if std::mem::take(&mut self.awaits_mark) {
            self.encode('\u{FEFF}', bytes);
        }
        let mut put = |unit: u32| match self.big_endian {
            true => bytes.extend_from_slice(&unit.to_be_bytes()[4 - self.unit..]),
            false => bytes.extend_from_slice(&unit.to_le_bytes()[..self.unit]),
        };
        match (self.unit, c.len_utf16()) {
            (4, _) | (_, 1) => put(c.into()),
            _ if self.has_surrogates => {
                c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| put((*unit).into()));
            }
            _ => return false,
        }
        true
    }
}
