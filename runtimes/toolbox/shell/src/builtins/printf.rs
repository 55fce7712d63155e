//! `printf`. brush's own is uutils', which is larger than the shell and lacks bash's additions.

use std::ffi::{CString, c_char};
use std::time::{SystemTime, UNIX_EPOCH};

use brush_core::escape::{self, EscapeExpansionMode, QuoteMode};
use brush_core::port::{Result, check_stop, fail};
use shell_support::{bytes, descriptors, locale, reason};

use super::options::Options;
use super::{Call, float, succeed_if};

/// Output is passed on when there is this much.
const BUFFER: usize = 64 << 10;

unsafe extern "C" {
    fn gmtime(time: *const i64) -> *const u8;
    fn strftime(room: *mut u8, size: usize, format: *const c_char, time: *const u8) -> usize;
}

/// What stands between a `%` and its letter.
#[derive(Default)]
pub struct Layout {
    flags: String,
    width: usize,
    pub precision: Option<usize>,
}

impl Layout {
    pub fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        ["-", "+", " "]
            .into_iter()
            .find(|sign| if *sign == "-" { is_negative } else { self.flags.contains(sign) })
            .unwrap_or("")
    }

    /// As in C, widths count bytes. Zeros go between `prefix` and `body`.
    fn pad(&self, prefix: &str, body: &[u8], may_use_zeros: bool) -> Vec<u8> {
        let (prefix, room) =
            (prefix.as_bytes(), self.width.saturating_sub(prefix.len() + body.len()));
        match (self.has('-'), may_use_zeros && self.has('0')) {
            (true, _) => [prefix, body, &vec![b' '; room]].concat(),
            (_, true) => [prefix, &vec![b'0'; room], body].concat(),
            _ => [&vec![b' '; room], prefix, body].concat(),
        }
    }

    fn text(&self, text: &[u8]) -> Vec<u8> {
        self.pad("", &text[..self.precision.unwrap_or(usize::MAX).min(text.len())], false)
    }
}

struct Printer<'a, 'b> {
    call: &'a mut Call<'b>,
    arguments: std::vec::IntoIter<String>,
    output: Vec<u8>,
    is_success: bool,
    /// Whether `\c` has ended the output.
    is_cut: bool,
}

pub fn printf(call: &mut Call<'_>) -> Result {
    let options = Options::take(&mut call.words, "v:")?;
    let mut arguments = std::mem::take(&mut call.words).into_iter();
    let format =
        arguments.next().ok_or_else(|| fail(2, "usage: printf [-v var] format [arguments]"))?;
    let mut printer =
        Printer { call, arguments, output: Vec::new(), is_success: true, is_cut: false };
    loop {
        let before = printer.arguments.len();
        let result = printer.print(&format);
        let is_last =
            result.is_err() || printer.is_cut || [0, before].contains(&printer.arguments.len());
        if let Some(name) = options.value('v').filter(|_| is_last) {
            let text = printer.output.split(|byte| *byte == 0).next().unwrap_or_default();
            printer.call.shell.assign_text(name, bytes::decode(text))?;
        } else if !options.has('v') && (is_last || printer.output.len() > BUFFER) {
            let written =
                descriptors::require(1).and_then(|output| output.write_bytes(&printer.output));
            written.map_err(|error| fail(1, format!("write error: {}", reason(&error))))?;
            printer.output.clear();
        }
        if is_last {
            return result.and(succeed_if(printer.is_success));
        }
        check_stop()?;
    }
}

/// Takes the longest start of `text` whose characters are `wanted`, but no more than `most`.
fn take<'a>(text: &mut &'a str, most: usize, wanted: impl Fn(char) -> bool) -> &'a str {
    let length = text.chars().take(most).take_while(|c| wanted(*c)).map(char::len_utf8).sum();
    let taken;
    (taken, *text) = text.split_at(length);
    taken
}

impl Printer<'_, '_> {
    fn print(&mut self, mut format: &str) -> Result<()> {
        while !self.is_cut {
            self.output
                .extend(&*bytes::encode(take(&mut format, usize::MAX, |c| c != '%' && c != '\\')));
            match take(&mut format, 1, |_| true) {
                "" => break,
                "\\" => self.output.extend(unescape(&mut format, false)?),
                _ if !take(&mut format, 1, |c| c == '%').is_empty() => self.output.push(b'%'),
                _ => {
                    let converted = self.convert(&mut format)?;
                    self.output.extend(converted);
                }
            }
        }
        Ok(())
    }

    fn size(&mut self, format: &mut &str) -> i64 {
        match take(format, 1, |c| c == '*') {
            "" => take(format, 9, |c| c.is_ascii_digit()).parse().unwrap_or(0),
            _ => self.integer().clamp(i32::MIN.into(), i32::MAX.into()).try_into().unwrap_or(0),
        }
    }

    fn convert(&mut self, format: &mut &str) -> Result<Vec<u8>> {
        let mut layout = Layout {
            flags: take(format, usize::MAX, |c| "-+ #0'".contains(c)).into(),
            ..Layout::default()
        };
        let width = self.size(format);
        layout.width = width.unsigned_abs().try_into()?;
        layout.flags.extend((width < 0).then_some('-'));
        if !take(format, 1, |c| c == '.').is_empty() {
            layout.precision = self.size(format).try_into().ok();
        }
        take(format, usize::MAX, |c| "hjlLtz".contains(c));
        let missing = || fail(1, "`%': missing format character");
        Ok(match take(format, 1, |_| true).chars().next().ok_or_else(missing)? {
            's' => layout.text(&bytes::encode(&self.word())),
            'c' => {
                layout.pad("", &[bytes::encode(&self.word()).first().copied().unwrap_or(0)], false)
            }
            'b' => layout.text(&self.unescaped_word()?),
            'q' => layout.text(quote(&self.localized_word()).as_bytes()),
            'Q' => {
                let cut = Layout { precision: layout.precision, ..Layout::default() }
                    .text(&bytes::encode(&self.word()));
                layout.pad("", quote(&bytes::decode(&cut)).as_bytes(), false)
            }
            letter @ ('d' | 'i' | 'u' | 'o' | 'x' | 'X') => {
                integer(self.integer(), letter, &layout)
            }
            letter @ ('e' | 'E' | 'f' | 'F' | 'g' | 'G') => {
                let number = self.number(float::Number::parse, float::Number::from);
                let digits = number.format(letter, &layout);
                layout.pad(layout.sign(number.is_negative), digits.as_bytes(), number.is_finite())
            }
            '(' if let Some((times, rest)) = format.split_once(")T") => {
                *format = rest;
                layout.text(&self.time(if times.is_empty() { "%X" } else { times })?)
            }
            letter => return Err(fail(1, format!("`{letter}': invalid format character"))),
        })
    }

    fn word(&mut self) -> String {
        self.arguments.next().unwrap_or_default()
    }

    fn unescaped_word(&mut self) -> Result<Vec<u8>> {
        let (word, mut unescaped) = (self.word(), Vec::new());
        let mut rest = &*word;
        loop {
            unescaped.extend(&*bytes::encode(take(&mut rest, usize::MAX, |c| c != '\\')));
            self.is_cut = rest.starts_with("\\c");
            if self.is_cut || take(&mut rest, 1, |_| true).is_empty() {
                return Ok(unescaped);
            }
            unescaped.extend(unescape(&mut rest, true)?);
        }
    }

    /// Reads as much of the next argument as is a number, and complains of any more.
    fn number<T>(&mut self, parse: fn(&mut &str) -> T, from: fn(i128) -> T) -> T {
        let word = self.localized_word();
        if let Some(quoted) = word.strip_prefix(['\'', '"']) {
            let code = |c| bytes::byte_of(c).map_or(u32::from(c), u32::from);
            return from(quoted.chars().next().map_or(0, code).into());
        }
        let mut rest = word.trim_start();
        let number = parse(&mut rest);
        if !rest.is_empty() {
            self.call.complain(format_args!("{word}: invalid number"));
            self.is_success = false;
        }
        number
    }

    /// The next argument, with a character for each byte if the locale is C.
    fn localized_word(&mut self) -> String {
        let word = self.word();
        if !word.is_ascii() && self.call.shell.is_c_locale() { locale::spread(&word) } else { word }
    }

    fn integer(&mut self) -> i128 {
        self.number(parse_integer, |number| number)
    }

    fn time(&mut self, format: &str) -> Result<Vec<u8>> {
        let given = if self.arguments.len() == 0 { -1 } else { self.integer() };
        let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs();
        let seconds: i64 =
            if matches!(given, -1 | -2) { now.try_into()? } else { given.try_into()? };
        // libc has neither time zones nor GNU's additions, and `date` has both.
        let is_standard =
            |part: &str| part.starts_with(|c| "aAbBCdDeFgGhHIjmMnprRStTuUVwWyYz".contains(c));
        if self.call.shell.env_str("TZ").is_some() || !format.split('%').skip(1).all(is_standard) {
            let word = format!(
                "\"$(/usr/bin/date -d @{seconds} {})\"",
                super::quoted(&format!("+{format}"))
            );
            return Ok(
                bytes::encode(&self.call.shell.fields(&word, &self.call.params)?.concat()).into()
            );
        }
        let mut room = vec![0; format.len() * 16 + 64];
        let format = CString::new(bytes::encode(format)).unwrap_or_default();
        // SAFETY: `gmtime` gives null or a time, and `strftime` writes no more than there is room for.
        let length = unsafe {
            let time = gmtime(&raw const seconds);
            if time.is_null() {
                0
            } else {
                strftime(room.as_mut_ptr(), room.len(), format.as_ptr(), time)
            }
        };
        room.truncate(length);
        Ok(room)
    }
}

/// Takes what follows a backslash, in the format or in an argument of `%b`.
fn unescape(text: &mut &str, is_argument: bool) -> Result<Vec<u8>> {
    let start = *text;
    let is_known = |c| "abeEfnrtv\\xuU01234567".contains(c) || (!is_argument && "'\"?".contains(c));
    let (most, radix) = match take(text, 1, is_known) {
        "" => return Ok(vec![b'\\']),
        "0" if is_argument => {
            let digits = take(text, 3, |c| c.is_digit(8));
            return Ok(vec![u16::from_str_radix(digits, 8).unwrap_or(0).to_le_bytes()[0]]);
        }
        "x" => (2, 16),
        "u" => (4, 16),
        "U" => (8, 16),
        digit if digit.parse::<u8>().is_ok() => (2, 8),
        _ => (0, 8),
    };
    take(text, most, |c| c.is_digit(radix));
    let sequence = format!("\\{}", &start[..start.len() - text.len()]);
    let (bytes, _) = escape::expand_backslash_escapes(&sequence, EscapeExpansionMode::AnsiCQuotes)?;
    // brush ends the text at a NUL, as `$'...'` must.
    Ok(if bytes.is_empty() { vec![0] } else { bytes })
}

fn quote(text: &str) -> String {
    match escape::quote_if_needed(text, QuoteMode::BackslashEscape) {
        quoted if text.is_empty() || quoted.starts_with("$'") => quoted.into(),
        quoted if quoted.starts_with(['#', '~']) => format!("\\{quoted}"),
        quoted if quoted == text => text.replace(',', "\\,"),
        quoted => quoted.into(),
    }
}

pub fn parse_integer(text: &mut &str) -> i128 {
    let start = *text;
    let is_negative = take(text, 1, |c| c == '-' || c == '+') == "-";
    let radix = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(rest) => (*text = rest, 16).1,
        None if text.starts_with('0') => 8,
        None => 10,
    };
    let digits = take(text, usize::MAX, |c| c.is_digit(radix));
    if digits.is_empty() {
        *text = start;
        return 0;
    }
    let size = i128::from(u64::from_str_radix(digits, radix).unwrap_or(u64::MAX));
    if is_negative { -size } else { size }
}

fn integer(number: i128, letter: char, layout: &Layout) -> Vec<u8> {
    let unsigned = number.rem_euclid(1 << 64);
    let marks = layout.has('#') && number != 0;
    let (prefix, digits) = match letter {
        'u' => ("", unsigned.to_string()),
        'o' => ("", format!("{}{unsigned:o}", if marks { "0" } else { "" })),
        'x' => (if marks { "0x" } else { "" }, format!("{unsigned:x}")),
        'X' => (if marks { "0X" } else { "" }, format!("{unsigned:X}")),
        _ => (
            layout.sign(number < 0),
            number.clamp(i64::MIN.into(), i64::MAX.into()).abs().to_string(),
        ),
    };
    let digits = if layout.precision.is_some() {
        digits.trim_start_matches(|_| number == 0)
    } else {
        &digits
    };
    let zeros = "0".repeat(layout.precision.unwrap_or(0).saturating_sub(digits.len()));
    layout.pad(prefix, (zeros + digits).as_bytes(), layout.precision.is_none())
}
