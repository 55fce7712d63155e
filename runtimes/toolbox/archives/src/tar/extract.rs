//! `tar -x` and `-t`.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek};
use std::os::wasi::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use posix::process::{Child, Stdio};
use tar::EntryType;

use super::member::{BLOCK_BYTES, Member};
use super::names::{self, quoted, without_end_slash};
use super::options::{Existing, Options, Task};
use super::{Report, cannot_open};
use crate::compressor::Format;
use crate::console::{Stdout, reason};
use crate::files::{self, Attributes, Folders, NO_LINKS};
use crate::input::{Input, copy};
use crate::pattern::has_wildcard;

const NO_ARCHIVE: &str = "This does not look like a tar archive";
const TRUNCATED: &str = "Unexpected EOF in archive";

struct Extractor<'a, 'o> {
    report: &'a mut Report<'o>,
    folders: Folders,
    /// Whether each operand has matched a member.
    found: Vec<bool>,
}

pub fn run(report: &mut Report) -> io::Result<()> {
    let options = report.options;
    let (child, mut input) = open(options)?;
    let found = vec![false; options.operands.len()];
    let mut extractor = Extractor { report, folders: Folders::default(), found };
    let checked =
        if options.task == Some(Task::List) { Ok(()) } else { super::check_folders(options) };
    let read = checked.and_then(|()| extractor.read(&mut input));
    // The compressor checks its sum only at the end, and a writer to a pipe should not be cut off.
    let drained = copy(&mut input, &mut io::sink());
    drop(input);
    let Extractor { report, mut folders, found } = extractor;
    for (path, error) in folders.finish() {
        report.fail(path.as_os_str().as_bytes(), &format!("Cannot utime: {}", reason(&error)));
    }
    super::wait(child).and(read).and(drained)?;
    for (operand, _) in options.operands.iter().zip(found).filter(|(_, found)| !found) {
        let hint = if has_wildcard(&operand.name) {
            " (a pattern needs --wildcards before it)"
        } else {
            ""
        };
        report.fail(&operand.name, &format!("Not found in archive{hint}"));
    }
    Ok(())
}

/// Gives the plain archive, and the process that decompresses it.
fn open(options: &Options) -> io::Result<(Option<Child>, Input<'static>)> {
    let mut file = match &options.archive {
        Some(path) => File::open(path).map_err(|error| cannot_open(path, error))?,
        None => posix::host::dup(0)?.into(),
    };
    let mut compressor = options.compressor.as_deref();
    if options.archive.is_some() && file.metadata()?.is_file() && compressor.is_none() {
        compressor =
            compression(Input::new(&file).peek(BLOCK_BYTES as usize)?).map(Format::program);
        file.rewind()?;
    }
    let Some(words) = compressor else {
        let mut input = Input::new(file);
        if input
            .peek(1)
            .map_err(|error| io::Error::other(format!("Cannot read: {}", reason(&error))))?
            .is_empty()
        {
            return Err(io::Error::other(NO_ARCHIVE));
        }
        let Some(format) = compression(input.peek(BLOCK_BYTES as usize)?) else {
            return Ok((None, input));
        };
        return Err(io::Error::other(format!(
            "Archive is compressed. Use --{} option",
            format.program()
        )));
    };
    let mut child =
        super::start(super::compressor(words).arg("-d").stdin(file).stdout(Stdio::piped()))?;
    let pipe = child.stdout.take().ok_or(ErrorKind::BrokenPipe)?;
    Ok((Some(child), Input::new(pipe)))
}

/// A plain archive starts with a member's name, which could look like anything.
fn compression(start: &[u8]) -> Option<Format> {
    Format::detect(start).filter(|_| start.get(257..262) != Some(b"ustar"))
}

impl Extractor<'_, '_> {
    fn read(&mut self, input: &mut Input) -> io::Result<()> {
        let options = self.report.options;
        let mut archive = tar::Archive::new(input);
        archive.set_ignore_zeros(options.ignore_zeros);
        for (index, entry) in archive.entries()?.enumerate() {
            let mut entry = entry.map_err(|error| match error.to_string() {
                _ if error.raw_os_error().is_some() => error,
                _ if index == 0 => io::Error::other(NO_ARCHIVE),
                words if words.contains("EOF") || words.contains("entire block") => {
                    io::Error::other(TRUNCATED)
                }
                _ => io::Error::other("The archive is damaged: a member's header cannot be read"),
            })?;
            if entry.header().entry_type().is_pax_global_extensions() {
                continue;
            }
            let member = Member::read(&mut entry)?;
            let Some(folder) = self.choose(without_end_slash(&member.name)) else { continue };
            if options.task == Some(Task::List) {
                self.report.inside(&member.name);
                self.report.show(&member);
            } else {
                self.extract(&member, &folder, &mut entry)?;
            }
        }
        Ok(())
    }

    /// Gives the folder to extract into, if the member is wanted.
    fn choose(&mut self, name: &[u8]) -> Option<PathBuf> {
        let options = self.report.options;
        let mut folder =
            (options.operands.is_empty() && !options.has_name_list).then_some(&options.folder);
        for (operand, found) in options.operands.iter().zip(&mut self.found) {
            if operand.pattern.matches(name) {
                *found = true;
                folder.get_or_insert(&operand.folder);
            }
        }
        folder.filter(|_| !options.excludes.iter().any(|pattern| pattern.matches(name))).cloned()
    }

    /// Gives where a member goes, unless nothing is left of its name.
    fn path(&mut self, name: &[u8], folder: &Path) -> io::Result<Option<PathBuf>> {
        let options = self.report.options;
        let name = names::transformed(self.report.inside(name), &options.transforms)?;
        let Some(name) =
            names::stripped(&name, options.strip_components).filter(|name| !name.is_empty())
        else {
            return Ok(None);
        };
        let name =
            PathBuf::from(files::name_from_bytes(without_end_slash(self.report.inside(name))));
        let top = options
            .top_level
            .as_ref()
            .map(|top| top.clone().unwrap_or_else(|| archive_stem(options)));
        let top = top.filter(|top| !name.strip_prefix(".").unwrap_or(&name).starts_with(top));
        Ok(Some(folder.join(top.unwrap_or_default()).join(name)))
    }

    fn extract(
        &mut self,
        member: &Member,
        folder: &Path,
        content: &mut dyn Read,
    ) -> io::Result<()> {
        let options = self.report.options;
        let Some(path) = self.path(&member.name, folder)? else { return Ok(()) };
        self.report.show(member);
        if !options.absolute_names
            && member.name.split(|byte| *byte == b'/').any(|part| part == b"..")
        {
            self.report.fail(&member.name, "Member name contains '..'");
        } else if member.is_pax_sparse {
            self.report
                .fail(&member.name, "Cannot extract: sparse files in pax format are not supported");
        } else if options.to_stdout {
            if copy(content, &mut Stdout)? < member.size {
                return Err(io::Error::other(TRUNCATED));
            }
        } else {
            match self.make(member, &path, folder, content) {
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                    return Err(io::Error::other(TRUNCATED));
                }
                Err(error) if error.raw_os_error().is_some() => {
                    self.report.fail(&member.name, &format!("Cannot open: {}", reason(&error)));
                }
                Err(error) => self.report.fail(&member.name, &error.to_string()),
                Ok(()) => {}
            }
        }
        Ok(())
    }

    fn make(
        &mut self,
        member: &Member,
        path: &Path,
        folder: &Path,
        content: &mut dyn Read,
    ) -> io::Result<()> {
        let options = self.report.options;
        let mask = if options.same_permissions { 0o7777 } else { 0o777 & !posix::fs::UMASK };
        let attributes = Attributes {
            mode: Some(member.mode & mask),
            modified: (!options.touch).then_some(member.modified),
        };
        if options.existing != Existing::Replace
            && let Ok(old) = path.symlink_metadata()
        {
            match options.existing {
                Existing::ReplaceOlder if files::modified(&old) < member.modified => {}
                Existing::Refuse if !member.kind.is_dir() => {
                    return Err(io::Error::from_raw_os_error(libc::EEXIST));
                }
                _ => return Ok(()),
            }
        }
        if str::from_utf8(&member.name).is_err() {
            warn!(
                "tar: {}: Name is not UTF-8; extracting as {}",
                quoted(&member.name),
                path.display()
            );
        }
        match member.kind {
            EntryType::Directory => {
                if path.symlink_metadata().is_ok_and(|old| old.is_file()) {
                    fs::remove_file(path)?;
                }
                return self.folders.make(path, attributes);
            }
            EntryType::Symlink => {
                return Err(io::Error::other(format!(
                    "Cannot create symlink to '{}': {NO_LINKS}",
                    quoted(&member.link)
                )));
            }
            EntryType::Char | EntryType::Block | EntryType::Fifo => {
                return Err(io::Error::other("Cannot mknod: Operation not permitted"));
            }
            EntryType::Link => self.copy_link(member, path, folder)?,
            _ if copy(content, &mut files::replace(path)?)? < member.size => {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            _ => {}
        }
        attributes.apply(path)
    }

    /// A hard link's content is in the archive only once, so a copy is the way to have it.
    fn copy_link(&mut self, member: &Member, path: &Path, folder: &Path) -> io::Result<()> {
        let (name, link) = (quoted(&member.name), quoted(&member.link));
        let source = self.path(&member.link, folder)?.unwrap_or_default();
        let mut original = File::open(&source).map_err(|error| {
            io::Error::other(format!("Cannot hard link to '{link}': {}", reason(&error)))
        })?;
        if !files::same(&source, path) {
            copy(&mut original, &mut files::replace(path)?)?;
            warn!("tar: {name}: Extracted as a copy of '{link}': {NO_LINKS}");
        }
        Ok(())
    }
}

/// The archive's name without `.tar` and its compressor's ending.
fn archive_stem(options: &Options) -> PathBuf {
    let name = Path::new(options.archive.as_deref().and_then(Path::file_stem).unwrap_or_default());
    if name.extension() == Some(OsStr::new("tar")) { name.with_extension("") } else { name.into() }
}
