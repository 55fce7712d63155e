//! Unpacks the locale data that `Intl` reads, in the form that `driver/intl/cldr.js` describes.
//!
//! The packages hold 270 MB of JSON, in one file for each locale and topic. Each file is compressed
//! on its own, so that a guest can read one locale without the others.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::bufread::DeflateEncoder;
use memchr::memmem;
use wasmtime::Result;

use crate::bundle::Assembly;
use crate::bundle::runtime::LIBRARY;

/// Each package, and the topics that are taken from it.
const TOPICS: [(&str, &[&str]); 5] = [
    ("cldr-dates-full", &["ca-gregorian", "dateFields", "timeZoneNames"]),
    (
        "cldr-localenames-full",
        &["languages", "localeDisplayNames", "scripts", "territories", "variants"],
    ),
    ("cldr-misc-full", &["listPatterns"]),
    ("cldr-numbers-full", &["currencies", "numbers"]),
    ("cldr-units-full", &["units"]),
];

pub(super) fn unpack(assembly: &mut Assembly) -> Result<()> {
    let folder = assembly.library(LIBRARY)?.join("cldr");
    fs::create_dir_all(&folder)?;
    for (package, topics) in TOPICS {
        let mut packs = topics
            .iter()
            .map(|topic| Pack::create(&folder, topic))
            .collect::<io::Result<Vec<_>>>()?;
        assembly.package(package)?.visit(&|_| true, &mut |path, contents| {
            let name =
                path.strip_prefix("package/main/").and_then(|path| path.strip_suffix(".json"));
            let Some((locale, topic)) = name.and_then(|name| name.split_once('/')) else {
                return Ok(());
            };
            let pack = packs.iter_mut().find(|pack| pack.topic == topic);
            pack.map_or(Ok(()), |pack| pack.add(locale, contents))
        })?;
    }
    Ok(())
}

/// One topic for all locales.
struct Pack {
    topic: &'static str,
    index: File,
    data: File,
    /// The last entry of `data`. Most regional locales have the same text as the one before them.
    last: Vec<u8>,
    start: u64,
    length: u64,
}

impl Pack {
    fn create(folder: &Path, topic: &'static str) -> io::Result<Self> {
        let index = File::create(folder.join(format!("{topic}.index")))?;
        let data = File::create(folder.join(format!("{topic}.data")))?;
        Ok(Self { topic, index, data, last: Vec::new(), start: 0, length: 0 })
    }

    fn add(&mut self, locale: &str, contents: &mut dyn Read) -> io::Result<()> {
        let mut json = Vec::new();
        contents.read_to_end(&mut json)?;
        let members = members_after_identity(&json)
            .ok_or_else(|| io::Error::other(format!("{locale}/{} has a new layout", self.topic)))?;
        if members != self.last {
            self.start += self.length;
            let mut encoder = DeflateEncoder::new(members, Compression::new(2));
            self.length = io::copy(&mut encoder, &mut self.data)?;
            self.last = members.to_vec();
        }
        self.index.write_all(format!("\n{locale} {} {}", self.start, self.length).as_bytes())
    }
}

/// A file is `{"main": {LOCALE: {"identity": {...}, MEMBERS}}}`, indented by two spaces a level.
/// Parsing them all would take far longer than the rest of setup.
fn members_after_identity(json: &[u8]) -> Option<&[u8]> {
    const END_OF_IDENTITY: &[u8] = b"\n      },\n";
    let start = memmem::find(json, END_OF_IDENTITY)? + END_OF_IDENTITY.len();
    json.get(start..memmem::rfind(json, b"\n    }\n")?)
}
