//! Reads a zip file's directory, and the content of its entries.

use std::fs::File;
use std::io::{self, Read, Write};

use rawzip::time::{UtcDateTime, ZipDateTimeKind};
use rawzip::{FileReader, ReaderAt, ZipArchive, ZipArchiveEntryWayfinder, ZipFileHeaderRecord};

use crate::compressor::Format;
use crate::files::{FOLDER, REGULAR, SYMLINK, TYPE_BITS};
use crate::input::{Input, Measured, copy};
use crate::time::{Seconds, from_local};

pub const STORED: u16 = 0;
pub const DEFLATED: u16 = 8;
pub const DEFLATE64: u16 = 9;
pub const BZIP2: u16 = 12;
pub const LZMA: u16 = 14;
const ZSTD: u16 = 93;
const XZ: u16 = 95;

pub const ENCRYPTED: u16 = 1;
pub const HAS_DESCRIPTOR: u16 = 1 << 3;
pub const UTF8: u16 = 1 << 11;

pub const ZIP64_FIELD: u16 = 1;
pub const TIME_FIELD: u16 = 0x5455;
const UNICODE_NAME_FIELD: u16 = 0x7075;

pub const FAT: u8 = 0;
pub const UNIX: u8 = 3;
const MACOS: u8 = 19;

/// The upper half of the code page of names that are not marked as UTF-8.
const CP437: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
                     └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";

/// A record of the central directory.
#[derive(Clone, Default)]
pub struct Entry {
    pub name: String,
    pub raw_name: Vec<u8>,
    pub comment: Vec<u8>,
    /// Its extra fields, without the one for zip64.
    pub extra: Vec<u8>,
    pub system: u8,
    pub version: u8,
    pub flags: u16,
    pub method: u16,
    pub dos_time: u16,
    pub dos_date: u16,
    pub modified: Seconds,
    pub crc: u32,
    pub size: u64,
    pub packed: u64,
    pub is_text: bool,
    pub attributes: u32,
    pub place: Option<ZipArchiveEntryWayfinder>,
}

/// Why an entry's content cannot be had.
pub enum Fault {
    Method(u16),
    NoPassword,
    WrongPassword,
    /// The checksum that was found.
    Checksum(u32),
    Io(io::Error),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl Entry {
    fn of(record: &ZipFileHeaderRecord, file: &FileReader) -> io::Result<Self> {
        let raw_name = record.file_path().as_bytes().to_vec();
        let (mut name, mut extra) = (decode_name(&raw_name), Vec::new());
        for (id, body) in record.extra_fields().filter(|(id, _)| id.as_u16() != ZIP64_FIELD) {
            extra.extend(extra_field(id.as_u16(), body));
            if let (UNICODE_NAME_FIELD, [1, a, b, c, d, unicode @ ..]) = (id.as_u16(), body)
                && u32::from_le_bytes([*a, *b, *c, *d]) == rawzip::crc32(&raw_name)
                && !unicode.is_empty()
            {
                name = decode_name(unicode);
            }
        }
        // The crate does not give the internal attributes.
        let mut internal = [0];
        file.read_at(&mut internal, record.central_directory_offset() + 36)?;
        let [version, system] = record.version_made_by().as_u16().to_le_bytes();
        Ok(Self {
            name,
            raw_name,
            comment: record.comment().as_bytes().into(),
            extra,
            system,
            version,
            flags: record.flags().bits(),
            method: record.compression_method().as_u16(),
            dos_time: record.last_modified_dos().packed_time(),
            dos_date: record.last_modified_dos().packed_date(),
            modified: seconds(&record.last_modified()),
            crc: record.crc32(),
            size: record.uncompressed_size_hint(),
            packed: record.compressed_size_hint(),
            is_text: internal[0] & 1 != 0,
            attributes: record.external_attributes(),
            place: Some(record.wayfinder()),
        })
    }

    /// The name with slashes, since some tools on Windows write backslashes.
    pub fn path(&self) -> String {
        let has_backslashes = self.system == FAT && !self.name.contains('/');
        if has_backslashes { self.name.replace('\\', "/") } else { self.name.clone() }
    }

    pub fn is_folder(&self) -> bool {
        self.path().ends_with('/')
    }

    pub fn has_unix_mode(&self) -> bool {
        matches!(self.system, UNIX | MACOS) && self.attributes >> 16 != 0
    }

    pub fn mode(&self) -> u32 {
        const READ_ONLY: u32 = 1;
        match (self.is_folder(), self.attributes & READ_ONLY) {
            _ if self.has_unix_mode() => self.attributes >> 16,
            (true, _) => FOLDER | 0o755,
            (false, 0) => REGULAR | 0o644,
            (false, _) => REGULAR | 0o444,
        }
    }

    pub fn is_symlink(&self) -> bool {
        self.mode() & TYPE_BITS == SYMLINK
    }

    /// The packed size without the header that encryption adds.
    pub fn payload(&self) -> u64 {
        self.packed.saturating_sub(if self.flags & ENCRYPTED == 0 { 0 } else { 12 })
    }

    /// The byte by which a password is known to be right.
    pub fn check_byte(&self) -> u8 {
        if self.flags & HAS_DESCRIPTOR == 0 {
            self.crc.to_be_bytes()[0]
        } else {
            self.dos_time.to_be_bytes()[0]
        }
    }
}

pub struct Zip {
    archive: ZipArchive<FileReader>,
    pub entries: Vec<Entry>,
    pub comment: Vec<u8>,
    pub length: u64,
}

impl Zip {
    pub fn open(file: File) -> io::Result<Self> {
        let length = file.metadata()?.len();
        // A record's name, extra fields and comment can each have 64 KiB.
        let mut buffer = vec![0; 200 << 10];
        let archive = ZipArchive::from_file(file, &mut buffer).map_err(io::Error::other)?;
        let (mut entries, mut records) = (Vec::new(), archive.entries(&mut buffer));
        while let Some(record) = records.next_entry().map_err(io::Error::other)? {
            entries.push(Entry::of(&record, archive.get_ref())?);
        }
        let mut comment = Vec::new();
        archive.comment().read_to_end(&mut comment)?;
        Ok(Self { archive, entries, comment, length })
    }

    /// The entry's bytes as they are stored.
    pub fn raw(&self, entry: &Entry) -> io::Result<impl Read + use<'_>> {
        let place = entry.place.ok_or(io::ErrorKind::NotFound)?;
        Ok(self.archive.get_entry(place).map_err(io::Error::other)?.reader())
    }

    /// Fails before anything is written if the method or the password will not do.
    pub fn content<'a>(
        &'a self,
        entry: &'a Entry,
        password: Option<&str>,
    ) -> Result<Content<'a>, Fault> {
        if ![STORED, DEFLATED, DEFLATE64, BZIP2, LZMA, ZSTD, XZ].contains(&entry.method) {
            return Err(Fault::Method(entry.method));
        }
        let raw = self.raw(entry)?;
        if entry.flags & ENCRYPTED == 0 {
            return Ok(Content { entry, input: Input::new(raw) });
        }
        let plain =
            rawzip::zipcrypto::Decryptor::new(raw, password.ok_or(Fault::NoPassword)?.as_bytes())?;
        if plain.check_byte() != entry.check_byte() {
            return Err(Fault::WrongPassword);
        }
        Ok(Content { entry, input: Input::new(plain) })
    }
}

pub struct Content<'a> {
    entry: &'a Entry,
    input: Input<'a>,
}

impl Content<'_> {
    pub fn write_to(self, out: &mut dyn Write) -> Result<(), Fault> {
        let (Self { entry, mut input }, mut out) = (self, Measured::new(out));
        match entry.method {
            _ if entry.packed == 0 => {}
            DEFLATED => _ = copy(&mut flate2::bufread::DeflateDecoder::new(input), &mut out)?,
            DEFLATE64 => _ = copy(&mut deflate64::Deflate64Decoder::with_buffer(input), &mut out)?,
            BZIP2 => _ = Format::Bzip2.decode(&mut input, &mut out)?,
            ZSTD => _ = Format::Zstd.decode(&mut input, &mut out)?,
            XZ => _ = Format::Xz.decode(&mut input, &mut out)?,
            LZMA => {
                let mut header = [0; 9];
                input.read_exact(&mut header)?;
                let [.., properties, a, b, c, d] = header;
                let dictionary = u32::from_le_bytes([a, b, c, d]);
                let mut reader = lzma_rust2::LzmaReader::new_with_props(
                    input, entry.size, properties, dictionary, None,
                )?;
                copy(&mut reader, &mut out)?;
            }
            _ => _ = copy(&mut input, &mut out)?,
        }
        match out.crc.sum() {
            crc if crc == entry.crc => Ok(()),
            crc => Err(Fault::Checksum(crc)),
        }
    }
}

pub fn extra_field(id: u16, body: &[u8]) -> Vec<u8> {
    [&id.to_le_bytes(), &(body.len() as u16).to_le_bytes(), body].concat()
}

/// macOS writes UTF-8 without marking it, so the mark is not asked for.
fn decode_name(raw: &[u8]) -> String {
    let upper = |byte: &u8| CP437.chars().nth(byte.checked_sub(128)?.into());
    let legacy = |_| raw.iter().map(|byte| upper(byte).unwrap_or(char::from(*byte))).collect();
    String::from_utf8(raw.into()).unwrap_or_else(legacy)
}

fn seconds(time: &ZipDateTimeKind) -> Seconds {
    let (year, month, day) = (time.year(), time.month(), time.day());
    let utc = UtcDateTime::from_components(
        year,
        month,
        day,
        time.hour(),
        time.minute(),
        time.second(),
        0,
    );
    let seconds = utc.map_or(0, |utc| utc.to_unix());
    if matches!(time, ZipDateTimeKind::Local(_)) { from_local(seconds) } else { seconds }
}
