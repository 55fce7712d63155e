//! Reads wheels and npm tarballs that anyone may have made.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::Path;

use flate2::bufread::GzDecoder;

use super::{Failure, Result, Site};
use crate::workspace::{Exceeded, Usage, check_names, is_stored_as};

const NATIVE_EXTENSIONS: [&str; 5] = ["so", "pyd", "dylib", "dll", "node"];
const LARGEST_MANIFEST: u64 = 4 << 20;
/// A tar file's headers are read whole, however long they claim to be.
const LARGEST_HEADER: u64 = 1 << 20;
const LONGEST_PATH: usize = 1024;
const CHUNK: u64 = 1 << 20;

/// One regular file of an archive.
pub(super) struct Member<'a> {
    /// Relative, with slashes, and with no part that is empty, `.` or `..`.
    pub(super) path: &'a str,
    contents: &'a mut dyn Read,
    package: &'a str,
}

impl Member<'_> {
    /// Reads a file of metadata.
    pub(super) fn text(self) -> Result<String> {
        read_manifest(self.contents).map_err(|error| damaged(self.package, error))
    }

    pub(super) fn refuse_native(&self) -> Result<()> {
        let name = self.path.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
        let mut extensions = name.split('.').skip(1).collect::<Vec<_>>();
        // A shared library may end in its version, as `libz.so.1` does.
        while extensions.pop_if(|last| last.bytes().all(|byte| byte.is_ascii_digit())).is_some() {}
        if name == "binding.gyp"
            || extensions.last().is_some_and(|last| NATIVE_EXTENSIONS.contains(last))
        {
            return Err(Failure::Native(format!(
                "{} has native code ({})",
                self.package, self.path
            )));
        }
        Ok(())
    }

    /// Writes it at `path` in the area, within the quota.
    pub(super) fn write(self, site: &Site<'_>, path: &str) -> Result<()> {
        let refused = |error: io::Error| match error.kind() {
            ErrorKind::NotADirectory
            | ErrorKind::IsADirectory
            | ErrorKind::AlreadyExists
            | ErrorKind::InvalidFilename => {
                damaged(self.package, format_args!("{path} cannot be written: {error}"))
            }
            _ => Failure::Io(error),
        };
        check_names(path).map_err(|why| damaged(self.package, format_args!("{path:?} {why}")))?;
        let is_new = |part: &&Path| *part != Path::new("") && !site.area.exists(part);
        let files = Path::new(path).ancestors().take_while(is_new).count() as u64;
        if files == 0 && !is_stored_as(&site.area, path)? {
            let why = "would overwrite a file whose name differs only in case or accents, \
                       which this server's disk cannot tell apart";
            return Err(damaged(self.package, format_args!("{path:?} {why}")));
        }
        site.take(Usage { bytes: 0, files })?;
        if let Some((folder, _)) = path.rsplit_once('/').filter(|_| files > 1) {
            site.area.create_dir_all(folder).map_err(refused)?;
        }
        let mut file = site.area.create(path).map_err(refused)?;
        let mut chunk = Vec::new();
        loop {
            chunk.clear();
            let read = self.contents.take(CHUNK).read_to_end(&mut chunk);
            if read.map_err(|error| damaged(self.package, error))? == 0 {
                return Ok(());
            }
            site.go_on()?;
            site.take(Usage { bytes: chunk.len() as u64, files: 0 })?;
            file.write_all(&chunk)?;
        }
    }
}

pub(super) fn read_manifest(file: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    if file.take(LARGEST_MANIFEST + 1).read_to_end(&mut bytes)? as u64 > LARGEST_MANIFEST {
        return Err(io::Error::other("its metadata is over 4 MiB"));
    }
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}

pub(super) fn damaged(package: &str, why: impl std::fmt::Display) -> Failure {
    Failure::Malformed(format!("{package} is not a usable package: {why}"))
}

type Visitor<'a> = dyn FnMut(Member<'_>) -> Result<()> + 'a;

/// Offers each regular file of a wheel. Links are passed over.
pub(super) fn visit_wheel(
    site: &Site<'_>,
    file: &Path,
    package: &str,
    visit: &mut Visitor<'_>,
) -> Result<()> {
    let bad = |error| damaged(package, error);
    let mut zip = zip::ZipArchive::new(BufReader::new(File::open(file)?)).map_err(bad)?;
    for index in 0..zip.len() {
        site.go_on()?;
        let mut entry = zip.by_index(index).map_err(bad)?;
        if entry.is_file() {
            let path = checked(&entry.name().map_err(bad)?, package)?;
            visit(Member { path: &path, contents: &mut entry, package })?;
        }
    }
    Ok(())
}

/// Offers each regular file of an npm tarball, less the top folder that they all share.
pub(super) fn visit_tarball(
    site: &Site<'_>,
    file: &Path,
    package: &str,
    visit: &mut Visitor<'_>,
) -> Result<()> {
    let bad = |error| site.go_on().err().unwrap_or_else(|| damaged(package, error));
    let allowed = Cell::new(LARGEST_HEADER);
    let inner = GzDecoder::new(BufReader::new(File::open(file)?));
    let mut archive = tar::Archive::new(Metered { inner, site, allowed: &allowed });
    for entry in archive.entries().map_err(bad)? {
        let mut entry = entry.map_err(bad)?;
        if entry.size() > site.limits.bytes {
            return Err(Failure::Quota(Exceeded::Bytes(site.limits.bytes)));
        }
        allowed.set(entry.size());
        if entry.header().entry_type().is_file() {
            let path = checked(&String::from_utf8_lossy(&entry.path_bytes()), package)?;
            if let Some((_, path)) = path.split_once('/') {
                visit(Member { path, contents: &mut entry, package })?;
            }
        }
        io::copy(&mut entry, &mut io::sink()).map_err(bad)?;
        allowed.set(LARGEST_HEADER);
    }
    Ok(())
}

fn checked(path: &str, package: &str) -> Result<String> {
    let parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if path.starts_with('/')
        || path.len() > LONGEST_PATH
        || path.contains(['\\', '\0'])
        || parts.is_empty()
        || parts.contains(&"..")
    {
        return Err(damaged(
            package,
            format_args!("it holds the path {path:.120}, which leads out of it or is too long"),
        ));
    }
    Ok(parts.join("/"))
}

/// Fails once more is read than was allowed, or the install must stop.
struct Metered<'a, R> {
    inner: R,
    site: &'a Site<'a>,
    allowed: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.site.go_on().map_err(|_| io::Error::other("the install was stopped"))?;
        let read = self.inner.read(buffer)?;
        let left = self.allowed.get().checked_sub(read as u64);
        self.allowed.set(left.ok_or_else(|| io::Error::other("a header in it is too long"))?);
        Ok(read)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::Stop;
    use crate::workspace::FileLimits;

    #[test]
    fn a_file_is_stored_under_its_own_name_or_the_package_is_refused() {
        let (folder, stop) = (tempfile::tempdir().unwrap(), Stop::default());
        let limits = FileLimits { bytes: 1 << 20, files: 100, open_files: 1, free_disk: 0 };
        let room = Usage { bytes: limits.bytes, files: limits.files };
        let site = Site::new(folder.path(), folder.path(), limits, room, &stop, &drop).unwrap();
        let write = |path: &str| {
            let member = Member { path, contents: &mut path.as_bytes(), package: "p" };
            member.write(&site, path).map_err(|error| format!("{error:?}"))
        };
        assert_eq!([write("lib/é.js"), write("lib/é.js")], [Ok(()), Ok(())]);
        for other in ["lib/É.js", "LIB/é.js", "lib/e\u{301}.js"] {
            let collides = folder.path().join(other).exists();
            assert_eq!(write(other).is_err_and(|why| why.contains("would overwrite")), collides);
        }
        for unfit in ["lib/é.js:stream", "lib/é.js.", "aux/a.js"] {
            assert_eq!(write(unfit).is_err_and(|why| why.contains("Windows")), cfg!(windows));
        }
        assert_eq!(site.area.read_to_string("lib/é.js").unwrap(), "lib/é.js");
    }
}
