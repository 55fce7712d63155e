//! Archives, documents, databases and other formats that have a signature.

use file_format::FileFormat;

use super::{Kind, OCTETS, Sample, find};
use crate::compressor::Format;
use crate::time;

/// Formats of which nothing more is said than the name.
const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (b"PK\x05\x06", "Zip archive data (empty)", "application/zip"),
    (b"PAR1", "Apache Parquet", OCTETS),
    (b"\x89HDF\r\n\x1a\n", "Hierarchical Data Format (version 5) data", "application/x-hdf5"),
    (b"\0asm\x01\0\0\0", "WebAssembly (wasm) binary module version 0x1 (MVP)", "application/wasm"),
    (
        b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
        "Composite Document File V2 Document",
        "application/x-ole-storage",
    ),
    (b"Rar!\x1a\x07\x01\0", "RAR archive data, v5", "application/x-rar"),
    (b"!<arch>\n", "current ar archive", "application/x-archive"),
    (b"{\\rtf1", "Rich Text Format data, version 1", "text/rtf"),
    (b"%!PS", "PostScript document text", "application/postscript"),
    (b"\0\x01\0\0\0", "TrueType Font data", "font/sfnt"),
    (b"ID3\x03\0", "Audio file with ID3 version 2.3.0", "audio/mpeg"),
    (b"ID3\x04\0", "Audio file with ID3 version 2.4.0", "audio/mpeg"),
    (b"OTTO\0", "OpenType font data", "application/vnd.ms-opentype"),
];

/// Each with the folder that marks it.
const OFFICE: [(&str, &str, &str); 3] = [
    (
        "word/",
        "Microsoft Word 2007+",
        "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ),
    (
        "xl/",
        "Microsoft Excel 2007+",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ),
    (
        "ppt/",
        "Microsoft PowerPoint 2007+",
        "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    ),
];
/// Formats whose first entry holds their media type.
const DECLARED: [(&str, &str); 4] = [
    ("OpenDocument Text", "application/vnd.oasis.opendocument.text"),
    ("OpenDocument Spreadsheet", "application/vnd.oasis.opendocument.spreadsheet"),
    ("OpenDocument Presentation", "application/vnd.oasis.opendocument.presentation"),
    ("EPUB document", "application/epub+zip"),
];

pub fn identify(sample: &Sample, is_text: bool) -> Option<Kind> {
    let starts = |signature: &[u8]| sample.bytes.starts_with(signature);
    if let Some((_, words, mime)) = SIGNATURES.iter().find(|(signature, ..)| starts(signature)) {
        return Some(Kind::new(*words, mime));
    }
    Some(match sample.from(257) {
        _ if starts(b"%PDF-") => Kind::new(pdf(sample), "application/pdf"),
        // Short signatures also begin ordinary texts.
        _ if is_text => return None,
        rest if rest.starts_with(b"ustar  \0") => {
            Kind::new("POSIX tar archive (GNU)", "application/x-tar")
        }
        rest if rest.starts_with(b"ustar\0") => Kind::new("POSIX tar archive", "application/x-tar"),
        _ if starts(b"PK\x03\x04") => zip(sample)?,
        _ if starts(b"SQLite format 3\0") => Kind::new(sqlite(sample)?, "application/vnd.sqlite3"),
        _ if starts(b"7z\xbc\xaf\x27\x1c") => {
            let version = format!("{}.{}", sample.big(6, 1)?, sample.big(7, 1)?);
            Kind::new(
                format!("7-zip archive data, version {version}"),
                "application/x-7z-compressed",
            )
        }
        _ if starts(b"\x93NUMPY") => {
            let (major, minor, length) =
                (sample.big(6, 1)?, sample.big(7, 1)?, sample.little(8, 2)?);
            Kind::new(
                format!("NumPy array, version {major}.{minor}, header length {length}"),
                OCTETS,
            )
        }
        _ if starts(b"RIFF") && sample.from(8).starts_with(b"WAVE") => {
            let more = wave(sample).unwrap_or_default();
            Kind::new(format!("RIFF (little-endian) data, WAVE audio{more}"), "audio/x-wav")
        }
        _ if starts(b"\x7fELF") => elf(sample)?,
        _ if sample.from(1).starts_with(b"\r\r\n") || sample.from(1).starts_with(b"\x0e\r\n") => {
            Kind::new("Byte-compiled Python module", "application/x-bytecode.python")
        }
        _ => return compressed(sample).or_else(|| other(sample)),
    })
}

fn other(sample: &Sample) -> Option<Kind> {
    let format = FileFormat::from_bytes(&sample.bytes);
    (format != FileFormat::ArbitraryBinaryData)
        .then(|| Kind::new(format.name(), String::from(format.media_type()).leak()))
}

fn compressed(sample: &Sample) -> Option<Kind> {
    Some(match Format::detect(&sample.bytes)? {
        Format::Bzip2 => {
            let size = char::from(sample.bytes[3]);
            Kind::new(
                format!("bzip2 compressed data, block size = {size}00k"),
                "application/x-bzip2",
            )
        }
        Format::Gzip => Kind::new(gzip(sample)?, "application/gzip"),
        Format::Lzma if sample.from(5).starts_with(&[0xff; 8]) => {
            Kind::new("LZMA compressed data, streamed", "application/x-lzma")
        }
        Format::Lzma => return None,
        Format::Xz => {
            let check = match sample.big(7, 1)? {
                0 => "NONE",
                1 => "CRC32",
                4 => "CRC64",
                _ => "SHA-256",
            };
            Kind::new(format!("XZ compressed data, checksum {check}"), "application/x-xz")
        }
        Format::Zstd => {
            let dictionary = if sample.big(4, 1)? & 3 == 0 { ", Dictionary ID: None" } else { "" };
            Kind::new(format!("Zstandard compressed data (v0.8+){dictionary}"), "application/zstd")
        }
    })
}

fn gzip(sample: &Sample) -> Option<String> {
    let (flags, modified) = (sample.big(3, 1)?, sample.little(4, 4)?);
    let parts = [
        Some("gzip compressed data".into()),
        (flags & 4 != 0).then(|| "extra field".into()),
        (flags & 12 == 8).then(|| format!("was \"{}\"", sample.string(10))),
        (modified > 0).then(|| format!("last modified: {}", time::in_full(modified as i64))),
        match sample.big(8, 1)? {
            2 => Some("max compression".into()),
            4 => Some("max speed".into()),
            _ => None,
        },
        match sample.big(9, 1)? {
            0 => Some("from FAT filesystem (MS-DOS, OS/2, NT)".into()),
            3 => Some("from Unix".into()),
            11 => Some("from NTFS filesystem (NT)".into()),
            _ => None,
        },
        sample.end.map(|end| format!("original size modulo 2^32 {}", u32::from_le_bytes(end))),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<String>>().join(", "))
}

fn zip(sample: &Sample) -> Option<Kind> {
    let headers = memchr::memmem::find_iter(&sample.bytes, b"PK\x03\x04");
    let names: Vec<_> = headers.map(|start| sample.from(start + 30)).collect();
    let has = |start: &str| names.iter().any(|name| name.starts_with(start.as_bytes()));
    let office = OFFICE.iter().find(|(folder, ..)| has(folder) && has("[Content_Types].xml"));
    let declared = DECLARED
        .iter()
        .find(|(_, mime)| sample.from(30).starts_with(format!("mimetype{mime}").as_bytes()));
    if let Some((words, mime)) =
        office.map(|(_, words, mime)| (*words, *mime)).or(declared.copied())
    {
        return Some(Kind::new(words, mime));
    }
    if sample.from(30).starts_with(b"META-INF/\xfe\xca") {
        return Some(Kind::new("Java archive data (JAR)", "application/java-archive"));
    }
    let method = match sample.little(8, 2)? {
        0 => "store",
        8 => "deflate",
        9 => "deflate64",
        12 => "bzip2",
        14 => "lzma",
        99 => "AES Encrypted",
        _ => "unknown",
    };
    let version = sample.big(4, 1)?;
    let needed = format!("at least v{}.{} to extract", version / 10, version % 10);
    Some(Kind::new(
        format!("Zip archive data, {needed}, compression method={method}"),
        "application/zip",
    ))
}

fn pdf(sample: &Sample) -> String {
    let version: String = sample.string(5).chars().take(3).collect();
    let counted =
        find(&sample.bytes, b"/Count ").map(|start| sample.string(start + "/Count ".len()));
    let pages =
        counted.map(|rest| rest.chars().take_while(char::is_ascii_digit).collect::<String>());
    let pages = pages.filter(|pages| !pages.is_empty()).map(|pages| format!(", {pages} pages"));
    format!("PDF document, version {version}{}", pages.unwrap_or_default())
}

fn sqlite(sample: &Sample) -> Option<String> {
    // Each field is told unless it has its usual value.
    let told = |words: &str, start, width, usual: Option<usize>| {
        let value = sample.big(start, width)?;
        Some(if Some(value) == usual { String::new() } else { format!(", {words} {value}") })
    };
    let cookie = sample.big(40, 4)?;
    let encoding = ["unknown 0 encoding", "UTF-8", "UTF-16 little endian", "UTF-16 big endian"]
        .get(sample.big(56, 4)?)?;
    let parts = [
        "SQLite 3.x database".into(),
        told("application id", 68, 4, Some(0))?,
        told("user version", 60, 4, Some(0))?,
        told("last written using SQLite version", 96, 4, None)?,
        told("page size", 16, 2, Some(4096))?,
        told("writer version", 18, 1, Some(1))?,
        told("read version", 19, 1, Some(1))?,
        told("file counter", 24, 4, None)?,
        told("database pages", 28, 4, None)?,
        told("1st free page", 32, 4, Some(0))?,
        told("free pages", 36, 4, Some(0))?,
        if cookie == 0 { ", cookie 0".into() } else { format!(", cookie {cookie:#x}") },
        told("schema", 44, 4, None)?,
        format!(", {encoding}"),
        told("version-valid-for", 92, 4, None)?,
    ];
    Some(parts.concat())
}

fn wave(sample: &Sample) -> Option<String> {
    let channels = match sample.little(22, 2)? {
        1 => "mono".into(),
        2 => "stereo".into(),
        count => format!("{count} channels"),
    };
    let (bits, rate) = (sample.little(34, 2)?, sample.little(24, 4)?);
    let is_pcm = sample.from(12).starts_with(b"fmt ") && sample.little(20, 2)? == 1;
    is_pcm.then(|| format!(", Microsoft PCM, {bits} bit, {channels} {rate} Hz"))
}

fn elf(sample: &Sample) -> Option<Kind> {
    let (bits, is_little) = (32 * sample.big(4, 1)?, sample.big(5, 1)? == 1);
    let number = |start| if is_little { sample.little(start, 2) } else { sample.big(start, 2) };
    let has_loader = find(&sample.bytes[..sample.bytes.len().min(4096)], b"/ld-").is_some();
    let (kind, mime) = match number(16)? {
        1 => ("relocatable", "application/x-object"),
        2 => ("executable", "application/x-executable"),
        3 if has_loader => ("pie executable", "application/x-pie-executable"),
        3 => ("shared object", "application/x-sharedlib"),
        _ => ("core file", "application/x-coredump"),
    };
    let machine = match number(18)? {
        3 => ", Intel 80386",
        40 => ", ARM",
        62 => ", x86-64",
        183 => ", ARM aarch64",
        _ => "",
    };
    Some(Kind::new(
        format!("ELF {bits}-bit {} {kind}{machine}", if is_little { "LSB" } else { "MSB" }),
        mime,
    ))
}
