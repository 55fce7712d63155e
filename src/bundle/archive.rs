//! Reads data files out of wheels, zip files and npm tarballs.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Component, Path, PathBuf};

use flate2::bufread::GzDecoder;
use wasmtime::error::Context;
use wasmtime::{Result, ensure};

pub(crate) struct Archive(PathBuf);

impl Archive {
    pub(crate) fn at(file: impl Into<PathBuf>) -> Self {
        Self(file.into())
    }

    /// Copies the archive itself.
    pub(crate) fn copy_to(&self, file: &Path) -> Result<()> {
        io::copy(&mut File::open(&self.0)?, &mut File::create(file)?)?;
        Ok(())
    }

    pub(crate) fn read(&self, name: &str) -> Result<Vec<u8>> {
        let mut found = None;
        self.visit(&|path| path == name, &mut |_, contents| {
            contents.read_to_end(found.insert(Vec::new())).map(drop)
        })?;
        found.with_context(|| format!("{} holds no {name}", self.0.display()))
    }

    /// Unpacks `from` as `to`: one file, or a whole folder if `from` is empty or ends in a slash.
    pub(crate) fn unpack(&self, from: &str, to: &Path) -> Result<()> {
        let is_folder = from.is_empty() || from.ends_with('/');
        let mut count = 0;
        self.visit(
            &|path| if is_folder { path.starts_with(from) } else { path == from },
            &mut |path, contents| {
                let rest = Path::new(&path[from.len()..]);
                if !rest.components().all(|part| matches!(part, Component::Normal(_))) {
                    return Err(io::Error::other(format!("{path:?} leads out of the archive")));
                }
                let target = if is_folder { to.join(rest) } else { to.into() };
                fs::create_dir_all(target.parent().unwrap_or(to))?;
                count += 1;
                io::copy(contents, &mut File::create(target)?).map(drop)
            },
        )?;
        ensure!(count > 0, "{} holds no {from}", self.0.display());
        Ok(())
    }

    /// Offers each regular file that is `wanted`. Links and the like are passed over.
    pub(crate) fn visit(
        &self,
        wanted: &dyn Fn(&str) -> bool,
        take: &mut dyn FnMut(&str, &mut dyn Read) -> io::Result<()>,
    ) -> Result<()> {
        let mut file = BufReader::new(File::open(&self.0)?);
        if file.fill_buf()?.starts_with(b"PK") {
            let mut zip = zip::ZipArchive::new(file)?;
            for index in 0..zip.len() {
                let mut entry = zip.by_index(index)?;
                let path = entry.name()?.to_string();
                if entry.is_file() && wanted(&path) {
                    take(&path, &mut entry)?;
                }
            }
        } else {
            for entry in tar::Archive::new(GzDecoder::new(file)).entries()? {
                let mut entry = entry?;
                let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                if entry.header().entry_type().is_file() && wanted(&path) {
                    take(&path, &mut entry)?;
                }
            }
        }
        Ok(())
    }
}
