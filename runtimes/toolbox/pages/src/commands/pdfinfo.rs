//! `pdfinfo`, with the commonest of poppler's lines.

use std::fmt::{Display, Write};

use hayro_syntax::Pdf;
use hayro_syntax::object::{DateTime, Dict};

use super::{refuse, value};
use crate::{Result, files, flaws, pdf};

const USAGE: &str = "Usage: pdfinfo [-f N] [-l N] [-upw TEXT] [-opw TEXT] [-v] PDF-file\n";
/// The characters from 0x80 to 0xA0 in PDFDocEncoding. The others are as in Latin-1.
const PDF_DOC: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";

pub fn run() -> Result {
    let (mut first, mut last, mut passwords, mut paths) = (1_i32, 0_i32, Vec::new(), Vec::new());
    let mut arguments = std::env::args_os().skip(1);
    while let Some(argument) = arguments.next() {
        match &*argument.to_string_lossy() {
            "-f" => first = value("-f", arguments.next())?,
            "-l" => last = value("-l", arguments.next())?,
            option @ ("-upw" | "-opw") => passwords.push(value(option, arguments.next())?),
            "-h" | "-help" | "--help" | "-?" => return files::print(USAGE),
            "-v" => {
                eprintln!("pdfinfo version {} (cellkeep, on hayro)", super::POPPLER_VERSION);
                return Ok(());
            }
            "--" => paths.extend(&mut arguments),
            option if option.starts_with('-') && option.len() > 1 => return refuse(option, USAGE),
            _ => paths.push(argument.clone()),
        }
    }
    let [path] = &paths[..] else { return Err(USAGE.trim_end().into()) };
    let document = pdf::open(files::read(path)?, &passwords)?;
    let first = first.max(1) as usize;
    pdf::page(&document, first)?;
    // With no last page, only the first is described. With one below 0, all are.
    let last = (last != 0).then(|| usize::try_from(last).unwrap_or(usize::MAX));
    flaws::tell("pdfinfo", "The description");
    files::print(&describe(&document, first, last))
}

fn describe(document: &Pdf, first: usize, last: Option<usize>) -> String {
    let mut lines = String::new();
    let mut line = |name: &str, value: &dyn Display| {
        let _ = writeln!(lines, "{:16} {value}", format!("{name}:"));
    };
    let about = document.metadata();
    for (name, text) in [
        ("Title", &about.title),
        ("Subject", &about.subject),
        ("Keywords", &about.keywords),
        ("Author", &about.author),
        ("Creator", &about.creator),
        ("Producer", &about.producer),
    ] {
        text.iter().for_each(|text| line(name, &decode(text)));
    }
    for (name, date) in
        [("CreationDate", about.creation_date), ("ModDate", about.modification_date)]
    {
        date.iter().for_each(|date| line(name, &iso_8601(date)));
    }
    let root = document.xref().get::<Dict>(document.xref().root_id());
    let form = root.and_then(|root| root.get::<Dict>(b"AcroForm"));
    line(
        "Form",
        &form.map_or("none", |form| if form.contains_key(b"XFA") { "XFA" } else { "AcroForm" }),
    );
    line("Pages", &document.pages().len());
    line("Encrypted", &if document.xref().is_encrypted() { "yes" } else { "no" });
    for (number, page) in (1..=last.unwrap_or(first)).zip(document.pages().iter()).skip(first - 1) {
        let name = last.map_or("Page".into(), |_| format!("Page {number:4}"));
        let area = page.intersected_crop_box();
        line(&format!("{name} size"), &paper(area.width(), area.height()));
        line(&format!("{name} rot"), &pdf::degrees(page));
    }
    line("File size", &format_args!("{} bytes", document.data().as_ref().len()));
    let version = format!("{:?}", document.version());
    line("PDF version", &format_args!("{}.{}", &version[3..4], &version[4..]));
    lines
}

fn decode(text: &[u8]) -> String {
    if encoding_rs::Encoding::for_bom(text).is_some() {
        return encoding_rs::UTF_8.decode(text).0.into();
    }
    let special = |byte: u8| PDF_DOC.chars().nth(byte.checked_sub(0x80)?.into());
    text.iter().map(|byte| special(*byte).unwrap_or(char::from(*byte))).collect()
}

fn iso_8601(date: &DateTime) -> String {
    let DateTime { year, month, day, hour, minute, second, .. } = date;
    let offset = format!("{:+03}:{:02}", date.utc_offset_hour, date.utc_offset_minute);
    format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{offset}")
}

fn paper(width: f64, height: f64) -> String {
    let is = |short: f64, long: f64, within: f64| {
        (width.min(height) - short).abs() < within && (width.max(height) - long).abs() < within
    };
    // A0 has an area of one square metre, and each size after it has half.
    let a0 = 2_f64.powf(0.25) * 7200.0 / 2.54;
    let iso = (0..=6).find(|size| {
        let long = a0 / 2_f64.sqrt().powi(*size);
        is(long / 2_f64.sqrt(), long, long * 0.003)
    });
    let name = match iso {
        _ if is(612.0, 792.0, 1.0) => " (letter)".into(),
        Some(size) => format!(" (A{size})"),
        None => String::new(),
    };
    let [width, height] = [width, height].map(|side| format!("{side:.5e}").parse().unwrap_or(side));
    format!("{width} x {height} pts{name}")
}
