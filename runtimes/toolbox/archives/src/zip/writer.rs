//! Writes a zip file.
//!
//! rawzip's writer never seeks, so it puts each entry's sizes after its data. Java refuses that for
//! a stored entry, such as the first of an EPUB or an OpenDocument file. Here they go in the header.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use super::reader::{
    BZIP2, DEFLATED, ENCRYPTED, Entry, HAS_DESCRIPTOR, STORED, ZIP64_FIELD, extra_field,
};
use crate::console::BUFFER_BYTES;
use crate::input::{Measured, copy};

/// Stands for a number that is in the zip64 field.
const TOO_LARGE: u64 = u32::MAX as u64;
const ZIP64_VERSION: u16 = 45;

/// Numbers in little-endian order, each of its own width.
macro_rules! record {
    ($($number:expr),* $(,)?) => { [$(&$number.to_le_bytes()[..]),*].concat() };
}

pub struct Writer {
    out: BufWriter<File>,
    position: u64,
    directory: Vec<u8>,
    count: u64,
}

impl Writer {
    pub fn new(file: File) -> Self {
        Self {
            out: BufWriter::with_capacity(BUFFER_BYTES, file),
            position: 0,
            directory: Vec::new(),
            count: 0,
        }
    }

    /// Takes over an entry of another archive, without decoding it.
    pub fn keep(&mut self, entry: &Entry, raw: &mut dyn Read) -> io::Result<()> {
        let is_large = entry.size.max(entry.packed) >= TOO_LARGE;
        let header = local_header(entry, is_large);
        self.out.write_all(&header)?;
        if copy(raw, &mut self.out)? != entry.packed {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        self.close(entry, header.len(), is_large)
    }

    /// Packs `content`, and fills in the entry's checksum, sizes and final method.
    pub fn add(
        &mut self,
        entry: &mut Entry,
        content: &mut (impl Read + Seek),
        level: u32,
        password: Option<&str>,
    ) -> io::Result<()> {
        // Packing can add a little to the size.
        let is_large = entry.size >= TOO_LARGE - TOO_LARGE / 16;
        let length = local_header(entry, is_large).len();
        loop {
            self.out.write_all(&vec![0; length])?;
            let mut packed = Measured::new(&mut self.out);
            (entry.size, entry.crc) = match password.filter(|_| entry.flags & ENCRYPTED != 0) {
                Some(password) => {
                    let mut cipher = rawzip::zipcrypto::Encryptor::new(
                        &mut packed,
                        password.as_bytes(),
                        salt(),
                        entry.check_byte(),
                    )?;
                    pack(entry.method, level, content, &mut cipher)?
                }
                None => pack(entry.method, level, content, &mut packed)?,
            };
            entry.packed = packed.length;
            self.out.seek(SeekFrom::Start(self.position))?;
            if entry.method == STORED || entry.payload() < entry.size {
                break;
            }
            entry.method = STORED;
            content.rewind()?;
        }
        if !is_large && entry.size.max(entry.packed) >= TOO_LARGE {
            return Err(io::Error::other("the file grew while it was read"));
        }
        self.out.write_all(&local_header(entry, is_large))?;
        self.out.seek(SeekFrom::Start(self.position + length as u64 + entry.packed))?;
        self.close(entry, length, is_large)
    }

    /// Ends an entry whose header and data have been written.
    fn close(&mut self, entry: &Entry, header_length: usize, is_large: bool) -> io::Result<()> {
        let descriptor = match (entry.flags & HAS_DESCRIPTOR, is_large) {
            (0, _) => Vec::new(),
            (_, true) => record![0x0807_4b50_u32, entry.crc, entry.packed, entry.size],
            (_, false) => {
                record![0x0807_4b50_u32, entry.crc, narrow(entry.packed), narrow(entry.size)]
            }
        };
        self.out.write_all(&descriptor)?;
        let large = [entry.size, entry.packed, self.position]
            .into_iter()
            .filter(|number| *number >= TOO_LARGE);
        let zip64: Vec<u8> = large.flat_map(u64::to_le_bytes).collect();
        let (common, extra) = common_fields(entry, &zip64, [entry.packed, entry.size]);
        let start = record![0x0201_4b50_u32, entry.version, entry.system];
        let end = record![
            (entry.comment.len() as u16),
            0_u16,
            u16::from(entry.is_text),
            entry.attributes,
            narrow(self.position)
        ];
        self.directory
            .extend([&start[..], &common, &end, &entry.raw_name, &extra, &entry.comment].concat());
        self.position += (header_length + descriptor.len()) as u64 + entry.packed;
        self.count += 1;
        Ok(())
    }

    pub fn finish(mut self, comment: &[u8]) -> io::Result<File> {
        let (count, start, length) = (self.count, self.position, self.directory.len() as u64);
        let mut end = self.directory;
        if count >= u16::MAX.into() || start >= TOO_LARGE {
            end.extend(record![
                0x0606_4b50_u32,
                44_u64,
                ZIP64_VERSION,
                ZIP64_VERSION,
                0_u64,
                count,
                count,
                length,
                start
            ]);
            end.extend(record![0x0706_4b50_u32, 0_u32, (start + length), 1_u32]);
        }
        let count = u16::try_from(count).unwrap_or(u16::MAX);
        end.extend(record![
            0x0605_4b50_u32,
            0_u32,
            count,
            count,
            narrow(length),
            narrow(start),
            (comment.len() as u16)
        ]);
        end.extend(comment);
        self.out.write_all(&end)?;
        let file = self.out.into_inner()?;
        // An entry that was stored after all has left its longer, packed form behind.
        file.set_len(start + end.len() as u64)?;
        Ok(file)
    }
}

fn narrow(number: u64) -> u32 {
    number.min(TOO_LARGE) as u32
}

fn local_header(entry: &Entry, is_large: bool) -> Vec<u8> {
    let (common, extra) = match is_large {
        true => common_fields(entry, &record![entry.size, entry.packed], [TOO_LARGE; 2]),
        false => common_fields(entry, &[], [entry.packed, entry.size]),
    };
    [&b"PK\x03\x04"[..], &common, &entry.raw_name, &extra].concat()
}

/// Gives what the local and the central header share, and the extra fields.
fn common_fields(entry: &Entry, zip64: &[u8], [packed, size]: [u64; 2]) -> (Vec<u8>, Vec<u8>) {
    let mut extra = if zip64.is_empty() { Vec::new() } else { extra_field(ZIP64_FIELD, zip64) };
    extra.extend(&entry.extra);
    let needed: u16 = match entry.method {
        BZIP2 => 46,
        _ if !zip64.is_empty() => ZIP64_VERSION,
        STORED => 10,
        _ => 20,
    };
    let fields = record![
        needed,
        entry.flags,
        entry.method,
        entry.dos_time,
        entry.dos_date,
        entry.crc,
        narrow(packed),
        narrow(size),
        (entry.raw_name.len() as u16),
        (extra.len() as u16),
    ];
    (fields, extra)
}

/// Gives the length and the checksum of what was read.
fn pack(
    method: u16,
    level: u32,
    content: &mut dyn Read,
    out: &mut dyn Write,
) -> io::Result<(u64, u32)> {
    let mut content = flate2::CrcReader::new(content);
    let length = match method {
        DEFLATED => {
            let mut encoder =
                flate2::write::DeflateEncoder::new(out, flate2::Compression::new(level));
            (copy(&mut content, &mut encoder)?, encoder.finish()?).0
        }
        BZIP2 => {
            let mut encoder = bzip2::write::BzEncoder::new(out, bzip2::Compression::new(level));
            (copy(&mut content, &mut encoder)?, encoder.finish()?).0
        }
        _ => copy(&mut content, out)?,
    };
    Ok((length, content.crc().sum()))
}

fn salt() -> [u8; 11] {
    use std::hash::{BuildHasher, RandomState};
    let random = RandomState::new();
    std::array::from_fn(|index| random.hash_one(index) as u8)
}
