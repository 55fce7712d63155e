//! A file that zip is to add: its content, and its entry.

use std::fs::{self, File, Metadata};
use std::io::{self, Cursor, Read, Seek};
use std::os::wasi::ffi::OsStringExt;
use std::path::PathBuf;

use rawzip::time::DosDateTime;

use super::reader::{self, DEFLATED, Entry, STORED, extra_field};
use super::zip_options::Options;
use crate::{files, time};

/// Files with these endings are packed already.
const PACKED: [&str; 6] = [".Z", ".zip", ".zoo", ".arc", ".lzh", ".arj"];

pub struct Source {
    pub name: String,
    pub path: PathBuf,
    pub metadata: Metadata,
}

pub trait Content: Read + Seek {}
impl<T: Read + Seek> Content for T {}

pub fn open(source: &Source) -> io::Result<Box<dyn Content>> {
    Ok(match source.metadata.file_type() {
        kind if kind.is_dir() => Box::new(io::empty()),
        kind if kind.is_symlink() => {
            Box::new(Cursor::new(fs::read_link(&source.path)?.into_os_string().into_vec()))
        }
        kind if kind.is_file() => Box::new(File::open(&source.path)?),
        _ => return Err(io::Error::other("it is a device or a pipe")),
    })
}

/// The entry for a file that begins with `start`, before it is packed.
pub fn describe(source: &Source, options: &Options, start: &[u8]) -> Entry {
    let Source { name, metadata, .. } = source;
    let modified = files::modified(metadata);
    // MS-DOS counts in steps of two seconds, and Info-ZIP rounds up.
    let dos = DosDateTime::from(&time::date((modified + 1) & !1));
    let (kind, dos_attributes) = match metadata.file_type() {
        kind if kind.is_dir() => (files::FOLDER, 16),
        kind if kind.is_symlink() => (files::SYMLINK, 0),
        _ => (files::REGULAR, 0),
    };
    let is_packed = options.level < 9 && PACKED.iter().any(|ending| name.ends_with(ending));
    let method = if kind != files::REGULAR || is_packed { STORED } else { options.method };
    let flags = [
        (!name.is_ascii(), reader::UTF8),
        (
            options.password.is_some() && kind != files::FOLDER,
            reader::ENCRYPTED | reader::HAS_DESCRIPTOR,
        ),
        (method == DEFLATED && options.level >= 8, 2),
        (method == DEFLATED && options.level <= 2, 4),
    ];
    let exact_time =
        extra_field(reader::TIME_FIELD, &[&[1][..], &(modified as u32).to_le_bytes()].concat());
    Entry {
        name: name.clone(),
        raw_name: name.clone().into(),
        extra: if options.no_extra { Vec::new() } else { exact_time },
        system: reader::UNIX,
        version: 30,
        flags: flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag).sum(),
        method,
        dos_time: dos.packed_time(),
        dos_date: dos.packed_date(),
        size: metadata.len(),
        is_text: method != STORED
            && !start.is_empty()
            && start.iter().all(|byte| matches!(byte, 7..=13 | 26 | 27 | 32..)),
        attributes: (kind | files::mode(metadata)) << 16 | dos_attributes,
        ..Entry::default()
    }
}
