//! Tells the formats of workbooks apart by their content.

use std::io::Cursor;

use anyhow::{Context, Result, bail, ensure};
use zip::ZipArchive;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Xlsx,
    Xlsb,
    Xls,
    Ods,
}

impl Format {
    pub fn of(file: &[u8]) -> Result<Self> {
        ensure!(!file.is_empty(), "the file is empty");
        if file.starts_with(b"\xD0\xCF\x11\xE0") {
            let name: Vec<u8> = "EncryptedPackage".bytes().flat_map(|byte| [byte, 0]).collect();
            let is_encrypted = file.windows(name.len()).any(|bytes| bytes == name);
            ensure!(!is_encrypted, "the workbook is protected by a password");
            return Ok(Self::Xls);
        }
        ensure!(file.starts_with(b"PK"), "the file is not a workbook, whatever its name says");
        let archive =
            ZipArchive::new(Cursor::new(file)).context("the file is damaged or cut short")?;
        let has = |name| archive.index_for_name(name).is_some();
        Ok(match () {
            () if has("xl/workbook.bin") => Self::Xlsb,
            () if has("_rels/.rels") || has("xl/workbook.xml") => Self::Xlsx,
            () if has("mimetype") || has("content.xml") => Self::Ods,
            () => bail!("the file is a zip archive, but not a workbook"),
        })
    }
}
