//! The tables of `unzip -l`, `unzip -v` and `zipinfo`.

use super::reader::{
    BZIP2, DEFLATE64, DEFLATED, ENCRYPTED, Entry, FAT, HAS_DESCRIPTOR, LZMA, STORED, Zip,
};
use super::saving;
use super::unzip_options::Options;
use crate::console::plural;
use crate::files::{self, mode_letters};
use crate::time;

/// How much of each entry zipinfo shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Name,
    Short,
    Long,
}

fn totals(entries: &[&Entry]) -> (u64, u64, String) {
    let sum = |size: fn(&Entry) -> u64| {
        entries.iter().fold(0, |sum: u64, entry| sum.saturating_add(size(entry)))
    };
    (
        sum(|entry| entry.size),
        sum(Entry::payload),
        format!("{} file{}", entries.len(), plural(entries.len())),
    )
}

/// The name with each control character as `^` and a letter.
pub fn shown(name: &str) -> String {
    let visible =
        |c: char| if c < ' ' { format!("^{}", char::from(c as u8 + b'@')) } else { c.into() };
    name.chars().map(visible).collect()
}

/// Info-ZIP pads a name by its bytes.
pub fn padded(name: &str) -> String {
    let name = shown(name);
    format!("{name}{:1$}", "", 22_usize.saturating_sub(name.len()))
}

pub fn comment(text: &[u8]) {
    let text = files::name_from_bytes(text).replace('\r', "");
    if !text.is_empty() {
        say!("{}", text.strip_suffix('\n').unwrap_or(&text));
    }
}

/// How hard the entry was deflated: normal, most, fast or fastest.
fn effort(entry: &Entry) -> char {
    ['N', 'X', 'F', 'S'][usize::from(entry.flags >> 1 & 3)]
}

fn percent(size: u64, packed: u64) -> String {
    let saving = saving(size, packed);
    format!("{}{}%", if saving < 0 { "-" } else { "" }, (saving.abs() + 5) / 10)
}

pub fn table(entries: &[&Entry], verbose: bool, quiet: u8) {
    if quiet < 2 && verbose {
        say!(" Length   Method    Size  Cmpr    Date    Time   CRC-32   Name");
        say!("--------  ------  ------- ---- ---------- ----- --------  ----");
    } else if quiet < 2 {
        say!("  Length      Date    Time    Name\n---------  ---------- -----   ----");
    }
    for entry in entries {
        let (size, date, name) =
            (entry.size, time::to_the_minute(entry.modified), shown(&entry.name));
        let method = match entry.method {
            STORED => "Stored".into(),
            DEFLATED => format!("Defl:{}", effort(entry)),
            DEFLATE64 => format!("Def64{}", effort(entry)),
            BZIP2 => "BZip2".into(),
            LZMA => "LZMA".into(),
            other => format!("Unk:{other:03}"),
        };
        let (packed, crc) = (entry.payload(), entry.crc);
        match verbose {
            true => say!(
                "{size:8}  {method:7}{packed:8} {:>4} {date} {crc:08x}  {name}",
                percent(size, packed)
            ),
            false => say!("{size:9}  {date}   {name}"),
        }
        if quiet == 0 {
            comment(&entry.comment);
        }
    }
    let (size, packed, count) = totals(entries);
    if quiet < 2 && verbose {
        say!("--------          -------  ---                            -------");
        say!("{size:8}         {packed:8} {:>4}{:28}{count}", percent(size, packed), "");
    } else if quiet < 2 {
        say!("---------                     -------\n{size:9}{:21}{count}", "");
    }
}

pub fn info(zip: &Zip, options: &Options, name: &str, chosen: &[&Entry]) {
    let Options { detail, header, totals, .. } = *options;
    let is_whole = options.names.is_empty() && options.excluded.is_empty();
    let detail = detail.or((!is_whole || !(header || totals)).then_some(Detail::Short));
    let is_framed = is_whole && detail.is_some_and(|detail| detail != Detail::Name);
    if header || is_framed {
        info_header(zip, name);
    }
    if let Some(detail) = detail {
        chosen.iter().for_each(|entry| info_row(entry, detail));
    }
    if totals || is_framed {
        info_totals(chosen);
    }
}

fn info_header(zip: &Zip, name: &str) {
    say!(
        "Archive:  {name}\nZip file size: {} bytes, number of entries: {}",
        zip.length,
        zip.entries.len()
    );
}

fn info_row(entry: &Entry, detail: Detail) {
    let name = shown(&entry.name);
    if detail == Detail::Name {
        return say!("{name}");
    }
    let system = match entry.system {
        FAT => "fat",
        3 => "unx",
        7 => "mac",
        10 => "t20",
        11 => "ntf",
        14 => "vft",
        19 => "osx",
        _ => "???",
    };
    let content = match (entry.is_text, entry.flags & ENCRYPTED) {
        (true, 0) => 't',
        (false, 0) => 'b',
        (true, _) => 'T',
        (false, _) => 'B',
    };
    let more = match (entry.extra.is_empty(), entry.flags & HAS_DESCRIPTOR) {
        (true, 0) => '-',
        (false, 0) => 'x',
        (true, _) => 'l',
        (false, _) => 'X',
    };
    let method = match entry.method {
        STORED => "stor".into(),
        DEFLATED => format!("def{}", effort(entry)),
        DEFLATE64 => format!("d64{}", effort(entry)),
        BZIP2 => "bzp2".into(),
        LZMA => "lzma".into(),
        other => format!("u{other:03}"),
    };
    let packed =
        if detail == Detail::Long { format!(" {:8}", entry.packed) } else { String::new() };
    let date = time::date(entry.modified);
    let day = format!("{:02}-{}-{:02}", date.year() % 100, time::month(&date), date.day());
    let origin =
        format!("{:10} {:2}.{} {system}", info_mode(entry), entry.version / 10, entry.version % 10);
    let (size, hour, minute) = (entry.size, date.hour(), date.minute());
    say!("{origin} {size:8} {content}{more}{packed} {method} {day} {hour:02}:{minute:02} {name}");
}

fn info_mode(entry: &Entry) -> String {
    let mode = entry.attributes >> 16;
    if entry.has_unix_mode() || mode & 0o700 == 0o600 {
        let kinds = [(files::FOLDER, 'd'), (files::REGULAR, '-'), (files::SYMLINK, 'l')];
        let kind = kinds.iter().find(|(kind, _)| mode & files::TYPE_BITS == *kind);
        return format!("{}{}", kind.map_or('?', |(_, letter)| *letter), mode_letters(mode));
    }
    let flipped_read_only = entry.attributes ^ 1;
    let letters = [(16, 'd'), (0, 'r'), (1, 'w'), (16, 'x'), (32, 'a'), (2, 'h'), (4, 's')];
    letters
        .iter()
        .map(|(bit, letter)| if flipped_read_only & bit == *bit { *letter } else { '-' })
        .collect()
}

fn info_totals(entries: &[&Entry]) {
    let (size, packed, count) = totals(entries);
    let saving = saving(size, packed) as f64 / 10.0;
    say!("{count}, {size} bytes uncompressed, {packed} bytes compressed:  {saving:.1}%");
}
