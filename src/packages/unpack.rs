//! Reads wheels and npm tarballs, which are untrusted.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::Path;

use flate2::bufread::GzDecoder;

use super::{Cause, Defect, InstallContext, Result};
use crate::workspace::{Exceeded, Usage, check_names, is_stored_as};

const NATIVE_EXTENSIONS: [&str; 5] = ["so", "pyd", "dylib", "dll", "node"];
/// Metadata is held in memory whole, and may have a README in it.
const MAX_METADATA_BYTES: u64 = 4 << 20;
/// A tar file's headers are read whole, however long they claim to be.
const MAX_HEADER_BYTES: u64 = 1 << 20;
/// In bytes. Half of the longest guest path, which leaves room for the folders above a package.
const MAX_PATH_LENGTH: usize = 1024;
/// How much of a file is written between two checks of the quota and the time limit.
const CHUNK_BYTES: u64 = 1 << 20;

/// One regular file of an archive.
pub(super) struct Member<'a> {
    /// Relative, with slashes, and with no part that is empty, `.` or `..`.
    pub(super) path: &'a str,
    contents: &'a mut dyn Read,
    package: &'a str,
}

impl<'a> Member<'a> {
    /// A file that is made here for `package`.
    pub(super) fn new(path: &'a str, contents: &'a mut dyn Read, package: &'a str) -> Self {
        Self { path, contents, package }
    }

    /// Reads a file of metadata.
    pub(super) fn text(self) -> Result<String> {
        read_metadata(self.contents).map_err(|error| unreadable(self.package, error))
    }

    pub(super) fn refuse_native(&self) -> Result<()> {
        let name = self.path.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
        let mut extensions = name.split('.').skip(1).collect::<Vec<_>>();
        // A shared library may end in its version, as `libz.so.1` does.
        while extensions.pop_if(|last| last.bytes().all(|byte| byte.is_ascii_digit())).is_some() {}
        if name == "binding.gyp"
            || extensions.last().is_some_and(|last| NATIVE_EXTENSIONS.contains(last))
        {
            return Err(Cause::NativeFile { package: self.package.into(), path: self.path.into() });
        }
        Ok(())
    }

    /// Writes it at `path` in the packages folder, within the quota.
    pub(super) fn write(self, context: &InstallContext<'_>, path: &str) -> Result<()> {
        let refused = |error: io::Error| match error.kind() {
            ErrorKind::NotADirectory
            | ErrorKind::IsADirectory
            | ErrorKind::AlreadyExists
            | ErrorKind::InvalidFilename => {
                Cause::malformed(self.package, Defect::Unwritable { path: path.into(), error })
            }
            _ => Cause::Io(error),
        };
        check_names(path).map_err(|why| {
            Cause::malformed(self.package, Defect::UnstorableName { path: path.into(), why })
        })?;
        let is_new = |part: &&Path| *part != Path::new("") && !context.packages.exists(part);
        let files = Path::new(path).ancestors().take_while(is_new).count() as u64;
        if files == 0 && !is_stored_as(&context.packages, path)? {
            return Err(Cause::malformed(self.package, Defect::NameCollision(path.into())));
        }
        context.reserve(Usage { bytes: 0, files })?;
        if let Some((folder, _)) = path.rsplit_once('/').filter(|_| files > 1) {
            context.packages.create_dir_all(folder).map_err(refused)?;
        }
        let mut file = context.packages.create(path).map_err(refused)?;
        let mut chunk = Vec::new();
        loop {
            chunk.clear();
            let read = self.contents.take(CHUNK_BYTES).read_to_end(&mut chunk);
            if read.map_err(|error| unreadable(self.package, error))? == 0 {
                return Ok(());
            }
            context.check_stop()?;
            context.reserve(Usage { bytes: chunk.len() as u64, files: 0 })?;
            file.write_all(&chunk)?;
        }
    }
}

pub(super) fn read_metadata(file: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    if file.take(MAX_METADATA_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_METADATA_BYTES {
        return Err(io::Error::other("its metadata is over 4 MiB"));
    }
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}

fn unreadable(package: &str, error: io::Error) -> Cause {
    Cause::malformed(package, Defect::Unreadable(error))
}

type Visitor<'a> = dyn FnMut(Member<'_>) -> Result<()> + 'a;

/// Calls `visit` with each regular file of a wheel. Links are skipped.
pub(super) fn visit_wheel(
    context: &InstallContext<'_>,
    file: &Path,
    package: &str,
    visit: &mut Visitor<'_>,
) -> Result<()> {
    let bad = |error| unreadable(package, io::Error::other(error));
    let mut zip = zip::ZipArchive::new(BufReader::new(File::open(file)?)).map_err(bad)?;
    for index in 0..zip.len() {
        context.check_stop()?;
        let mut entry = zip.by_index(index).map_err(bad)?;
        if entry.is_file() {
            let path = checked_path(&entry.name().map_err(bad)?, package)?;
            visit(Member { path: &path, contents: &mut entry, package })?;
        }
    }
    Ok(())
}

/// Calls `visit` with each regular file of an npm tarball. The paths omit the shared top folder.
pub(super) fn visit_tarball(
    context: &InstallContext<'_>,
    file: &Path,
    package: &str,
    visit: &mut Visitor<'_>,
) -> Result<()> {
    let bad = |error| context.check_stop().err().unwrap_or_else(|| unreadable(package, error));
    let allowed = Cell::new(MAX_HEADER_BYTES);
    let inner = GzDecoder::new(BufReader::new(File::open(file)?));
    let mut archive = tar::Archive::new(Metered { inner, context, allowed: &allowed });
    for entry in archive.entries().map_err(bad)? {
        let mut entry = entry.map_err(bad)?;
        if entry.size() > context.limits.files.bytes {
            return Err(Cause::Quota(Exceeded::Bytes(context.limits.files.bytes)));
        }
        allowed.set(entry.size());
        if entry.header().entry_type().is_file() {
            let path = checked_path(&String::from_utf8_lossy(&entry.path_bytes()), package)?;
            if let Some((_, path)) = path.split_once('/') {
                visit(Member { path, contents: &mut entry, package })?;
            }
        }
        io::copy(&mut entry, &mut io::sink()).map_err(bad)?;
        allowed.set(MAX_HEADER_BYTES);
    }
    Ok(())
}

/// The path in the form that [`Member::path`] promises.
fn checked_path(path: &str, package: &str) -> Result<String> {
    let parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if path.starts_with('/')
        || path.len() > MAX_PATH_LENGTH
        || path.contains(['\\', '\0'])
        || parts.is_empty()
        || parts.contains(&"..")
    {
        return Err(Cause::malformed(package, Defect::UnsafePath(path.into())));
    }
    Ok(parts.join("/"))
}

/// A reader that fails once it has read more bytes than `allowed`, or when the install must stop.
struct Metered<'a, R> {
    inner: R,
    context: &'a InstallContext<'a>,
    allowed: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.context.check_stop().map_err(|_| io::Error::other("the install was stopped"))?;
        let read = self.inner.read(buffer)?;
        let left = self.allowed.get().checked_sub(read as u64);
        self.allowed.set(left.ok_or_else(|| io::Error::other("a header in it is too long"))?);
        Ok(read)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::packages::InstallLimits;
    use crate::sandbox::Stop;
    use crate::workspace::FileLimits;

    #[test]
    fn a_file_is_stored_under_its_own_name_or_the_package_is_refused() {
        let (folder, stop) = (tempfile::tempdir().unwrap(), Stop::default());
        let limits = FileLimits { bytes: 1 << 20, files: 100, open_files: 1, free_disk: 0 };
        let room = Usage { bytes: limits.bytes, files: limits.files };
        let limits = InstallLimits { files: limits, room, time: Duration::MAX };
        let context =
            InstallContext::new(folder.path(), folder.path(), limits, &stop, &drop).unwrap();
        let write = |path: &str| {
            let member = Member { path, contents: &mut path.as_bytes(), package: "p" };
            member.write(&context, path).map_err(|cause| match cause {
                Cause::Malformed { defect, .. } => defect.to_string(),
                other => format!("{other:?}"),
            })
        };
        assert_eq!([write("lib/é.js"), write("lib/é.js")], [Ok(()), Ok(())]);
        for other in ["lib/É.js", "LIB/é.js", "lib/e\u{301}.js"] {
            let collides = folder.path().join(other).exists();
            assert_eq!(write(other).is_err_and(|why| why.contains("would overwrite")), collides);
        }
        for unfit in ["lib/é.js:stream", "lib/é.js.", "aux/a.js"] {
            assert_eq!(write(unfit).is_err_and(|why| why.contains("Windows")), cfg!(windows));
        }
        assert_eq!(context.packages.read_to_string("lib/é.js").unwrap(), "lib/é.js");
    }
}
