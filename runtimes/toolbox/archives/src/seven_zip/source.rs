//! The two kinds of archive that 7z reads here, behind one face.

use std::fs::File;
use std::io::{self, Write};

use sevenz_rust2::{ArchiveEntry, ArchiveReader, Error};

use crate::input::copy;
use crate::time::Seconds;
use crate::zip::reader::{Entry, Fault, Zip};

const FOLDER: u32 = 0x10;
/// The upper half of the attributes is a Unix mode.
const HAS_UNIX_MODE: u32 = 0x8000;
const SECONDS_FROM_1601_TO_1970: Seconds = 11_644_473_600;

pub struct Item {
    pub name: String,
    pub is_folder: bool,
    pub size: u64,
    /// Only the first file of a solid block has one.
    pub packed: Option<u64>,
    pub modified: Option<Seconds>,
    pub mode: Option<u32>,
    /// Those of Windows.
    pub attributes: u32,
}

/// Writes an item's content.
pub type Unpack<'a> = &'a mut dyn FnMut(&mut dyn Write) -> io::Result<()>;

pub enum Source {
    SevenZip(Box<ArchiveReader<io::BufReader<File>>>),
    Zip(Zip, Option<String>),
}

impl Source {
    pub fn open(path: &str, password: Option<&str>) -> io::Result<Self> {
        match ArchiveReader::new(
            io::BufReader::new(File::open(path)?),
            password.unwrap_or_default().into(),
        ) {
            Ok(mut reader) => {
                reader.set_thread_count(1);
                Ok(Self::SevenZip(Box::new(reader)))
            }
            Err(Error::BadSignature(_)) => {
                let other = |_| io::Error::other("7z reads only 7z and zip archives here");
                Ok(Self::Zip(
                    Zip::open(File::open(path)?).map_err(other)?,
                    password.map(Into::into),
                ))
            }
            Err(error) => Err(explained(error)),
        }
    }

    pub fn kind(&self) -> &'static str {
        if matches!(self, Self::Zip(..)) { "zip" } else { "7z" }
    }

    pub fn items(&self) -> Vec<Item> {
        match self {
            Self::SevenZip(reader) => reader.archive().files.iter().map(Item::from).collect(),
            Self::Zip(zip, _) => zip.entries.iter().map(Item::from).collect(),
        }
    }

    /// Visits the items in the order that is quickest.
    pub fn visit(&mut self, visit: &mut dyn FnMut(&Item, Unpack)) -> io::Result<()> {
        match self {
            Self::SevenZip(reader) => {
                let visited = reader.for_each_entries(|entry, content| {
                    visit(&entry.into(), &mut |out| match copy(content, out) {
                        Ok(length) if length == entry.size => Ok(()),
                        Err(error) if error.raw_os_error().is_some() => Err(error),
                        _ => Err(io::Error::other("Data Error, or a wrong password")),
                    });
                    Ok(true)
                });
                visited.map_err(explained)
            }
            Self::Zip(zip, password) => {
                for entry in &zip.entries {
                    visit(&entry.into(), &mut |out| {
                        let content = zip.content(entry, password.as_deref());
                        content.and_then(|content| content.write_to(out)).map_err(|fault| {
                            match fault {
                                Fault::Method(_) => io::Error::other("Unsupported Method"),
                                Fault::NoPassword | Fault::WrongPassword => {
                                    io::Error::other("Wrong password")
                                }
                                Fault::Checksum(_) => io::Error::other("CRC Failed"),
                                Fault::Io(error) => error,
                            }
                        })
                    });
                }
                Ok(())
            }
        }
    }
}

fn explained(error: Error) -> io::Error {
    io::Error::other(match error {
        Error::PasswordRequired => "The archive is encrypted: give its password with -p".into(),
        Error::MaybeBadPassword(_) => "Wrong password?".into(),
        Error::UnsupportedCompressionMethod(method) => format!("Unsupported Method: {method}"),
        other => format!("Data Error ({other})"),
    })
}

impl From<&ArchiveEntry> for Item {
    fn from(entry: &ArchiveEntry) -> Self {
        let since_1601 = (u64::from(entry.last_modified_date) / 10_000_000).cast_signed();
        let attributes = entry.windows_attributes;
        Self {
            name: entry.name.clone(),
            is_folder: entry.is_directory,
            size: entry.size,
            packed: (entry.compressed_size > 0 || !entry.has_stream)
                .then_some(entry.compressed_size),
            modified: entry
                .has_last_modified_date
                .then_some(since_1601 - SECONDS_FROM_1601_TO_1970),
            mode: (attributes & HAS_UNIX_MODE != 0).then_some(attributes >> 16),
            attributes: attributes | if entry.is_directory { FOLDER } else { 0 },
        }
    }
}

impl From<&Entry> for Item {
    fn from(entry: &Entry) -> Self {
        Self {
            name: entry.path().trim_end_matches('/').into(),
            is_folder: entry.is_folder(),
            size: entry.size,
            packed: Some(entry.packed),
            modified: Some(entry.modified),
            mode: Some(entry.mode()),
            attributes: entry.attributes | if entry.is_folder() { FOLDER } else { 0 },
        }
    }
}
