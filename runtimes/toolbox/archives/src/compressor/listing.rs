//! `gzip -l`, and what gzip's header says of a file.

use std::path::Path;

use crate::time::{self, Seconds};

/// The header is taken to be no longer than this.
pub const HEADER_BYTES: usize = 4096;

#[derive(Default)]
pub struct Header {
    pub name: Option<String>,
    pub modified: Option<Seconds>,
    /// The bytes of the header and the trailer.
    pub overhead: u64,
}

impl Header {
    pub fn read(start: &[u8]) -> Self {
        let decoder = flate2::bufread::GzDecoder::new(start);
        let Some(header) = decoder.header() else { return Self::default() };
        Self {
            name: header.filename().map(crate::files::name_from_bytes),
            modified: Some(header.mtime().into()).filter(|time| *time != 0),
            overhead: (start.len() - decoder.get_ref().len() + 8) as u64,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Sizes {
    pub packed: u64,
    pub plain: u64,
    pub overhead: u64,
}

impl Sizes {
    pub fn saving(self) -> String {
        let saved = self.plain as f64 - self.packed as f64 + self.overhead as f64;
        format!("{:5.1}%", if self.plain == 0 { 0.0 } else { 100.0 * saved / self.plain as f64 })
    }

    fn row(self, name: &Path) -> String {
        format!("{:19} {:19} {} {}", self.packed, self.plain, self.saving(), name.display())
    }
}

#[derive(Default)]
pub struct Listing {
    pub quiet: bool,
    pub verbose: bool,
    pub rows: usize,
    pub total: Sizes,
}

impl Listing {
    pub fn add(&mut self, name: &Path, sizes: Sizes, crc: u32, modified: Seconds) {
        if self.rows == 0 && !self.quiet {
            let more = if self.verbose { "method  crc     date  time  " } else { "" };
            say!("{more}{:>19} {:>19}  ratio uncompressed_name", "compressed", "uncompressed");
        }
        let more = format!("defla {crc:08x} {} ", time::without_year(modified));
        say!("{}{}", if self.verbose { &more } else { "" }, sizes.row(name));
        self.rows += 1;
        let (packed, plain) = (self.total.packed + sizes.packed, self.total.plain + sizes.plain);
        self.total = Sizes { packed, plain, ..sizes };
    }

    pub fn finish(&self) {
        if self.rows > 1 && !self.quiet {
            let indent = if self.verbose { 28 } else { 0 };
            say!("{:indent$}{}", "", self.total.row("(totals)".as_ref()));
        }
    }
}
