//! The fonts that `runtimes/fonts.toml` pins, for each runtime that draws text.

use std::collections::BTreeMap;

use serde::Deserialize;
use wasmtime::Result;

use super::Assembly;
use super::fetch::Pin;

/// Where guests see them.
const FOLDER: &str = "/usr/share/fonts";

#[derive(Deserialize)]
struct List {
    #[serde(default)]
    font: Vec<Font>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Font {
    package: Pin,
    /// The member of the package that holds its licence.
    licence: String,
    /// For each path below [`FOLDER`], the member of the package that is put there.
    files: BTreeMap<String, String>,
}

/// The packages that `list` names.
pub(super) fn pins(list: &[u8]) -> Result<impl Iterator<Item = Pin>> {
    Ok(toml::from_slice::<List>(list)?.font.into_iter().map(|font| font.package))
}

/// Puts the fonts that `list` names, and their licences, into a bundle.
pub(super) fn unpack(list: &[u8], assembly: &mut Assembly) -> Result<()> {
    for Font { package, licence, files } in toml::from_slice::<List>(list)?.font {
        let (archive, folder) = (assembly.package(&package.name)?, assembly.library(FOLDER)?);
        archive.unpack(&licence, &assembly.licences(&package.name).join("LICENSE"))?;
        for (path, member) in files {
            archive.unpack(&member, &folder.join(path))?;
        }
    }
    Ok(())
}
