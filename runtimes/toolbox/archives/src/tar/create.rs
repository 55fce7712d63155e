//! `tar -c`, `-r` and `-u`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::os::wasi::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use posix::process::{Command, Stdio};
use tar::EntryType;

use super::member::{BLOCK_BYTES, Member, Owner, pad};
use super::names::{Operand, quoted, transformed, without_end_slash};
use super::options::{Options, Task};
use super::{Report, cannot_open};
use crate::compressor::Format;
use crate::console::{BUFFER_BYTES, reason};
use crate::files;
use crate::input::{Input, Measured, copy};
use crate::time::Seconds;

const RECORD_BYTES: u64 = 20 * BLOCK_BYTES;

struct Creator<'a, 'o> {
    report: &'a mut Report<'o>,
    out: Measured<BufWriter<Box<dyn Write>>>,
    archive: Option<(u64, u64)>,
    user: Owner,
    group: Owner,
    modified: Option<Seconds>,
    /// For `-u`: the time of each member that the archive has.
    present: BTreeMap<Vec<u8>, Seconds>,
    /// The folders being read, by which a loop of links is found.
    parents: Vec<(u64, u64)>,
    to_remove: Vec<PathBuf>,
}

pub fn run(report: &mut Report) -> io::Result<()> {
    let options = report.options;
    super::check_folders(options)?;
    let modified = options.modified.as_deref().map(parse_date).transpose()?;
    let by_suffix = options
        .archive
        .as_deref()
        .filter(|_| options.compressor_by_suffix)
        .and_then(super::format_by_suffix);
    let compressor = by_suffix.map(Format::program).or(options.compressor.as_deref());
    let (mut present, mut start) = (BTreeMap::new(), 0);
    let file = match (&options.archive, options.task) {
        (None, Some(Task::Create)) => File::from(posix::host::dup(1)?),
        (Some(path), Some(Task::Create)) => {
            File::create(path).map_err(|error| cannot_open(path, error))?
        }
        (Some(path), _) if compressor.is_none() => {
            let opened =
                File::options().read(true).write(true).create(true).truncate(false).open(path);
            let mut file = opened.map_err(|error| cannot_open(path, error))?;
            start = find_end(&file, &mut present)?;
            file.seek(SeekFrom::Start(start))?;
            file
        }
        _ => return Err(io::Error::other("Cannot update compressed archives, or standard output")),
    };
    report.to_stderr = options.archive.is_none();
    let archive = file.metadata().ok().filter(Metadata::is_file).as_ref().map(files::identity);
    let (child, out): (_, Box<dyn Write>) = match compressor {
        Some(words) => {
            let mut child =
                super::start(super::compressor(words).stdin(Stdio::piped()).stdout(file))?;
            let pipe = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
            (Some(child), Box::new(pipe))
        }
        None => (None, Box::new(file)),
    };
    let mut creator = Creator {
        out: Measured::new(BufWriter::with_capacity(BUFFER_BYTES, out)),
        user: owner(options.owner.as_deref(), options),
        group: owner(options.group.as_deref(), options),
        parents: Vec::new(),
        to_remove: Vec::new(),
        report,
        archive,
        modified,
        present,
    };
    let written = creator.write_all(start);
    let Creator { out, to_remove, report, .. } = creator;
    drop(out);
    super::wait(child).and(written)?;
    for path in to_remove.iter().rev().filter(|path| path.file_name().is_some()) {
        if let Err(error) = fs::remove_file(path).or_else(|_| fs::remove_dir(path)) {
            report.fail(path.as_os_str().as_bytes(), &format!("Cannot remove: {}", reason(&error)));
        }
    }
    for option in options.trailing.iter().filter(|_| !options.operands.is_empty()) {
        warn!("tar: {option} has no effect: it applies only to the names that follow it");
        report.failed = true;
    }
    Ok(())
}

impl Creator<'_, '_> {
    fn write_all(&mut self, start: u64) -> io::Result<()> {
        for operand in &self.report.options.operands {
            self.add(operand, without_end_slash(&operand.name))?;
        }
        self.out.write_all(&[0; 2 * BLOCK_BYTES as usize])?;
        pad(start + self.out.length, RECORD_BYTES, &mut self.out)?;
        self.out.flush()
    }

    fn unreadable(&mut self, name: &[u8], doing: &str, error: &io::Error) -> io::Result<()> {
        warn!("tar: {}: Cannot {doing}: {}", quoted(name), reason(error));
        self.report.failed |= !self.report.options.ignore_failed_read;
        Ok(())
    }

    fn add(&mut self, operand: &Operand, name: &[u8]) -> io::Result<()> {
        let options = self.report.options;
        if options.excludes[..operand.excludes].iter().any(|pattern| pattern.matches(name)) {
            return Ok(());
        }
        let path = operand.folder.join(OsStr::from_bytes(name));
        let metadata =
            match if options.dereference { path.metadata() } else { path.symlink_metadata() } {
                Ok(metadata) => metadata,
                Err(error) => return self.unreadable(name, "stat", &error),
            };
        let identity = files::identity(&metadata);
        if Some(identity) == self.archive {
            warn!("tar: {}: file is the archive; not dumped", quoted(name));
            return Ok(());
        }
        if self.parents.contains(&identity) && options.dereference {
            return self.unreadable(name, "open", &io::Error::from_raw_os_error(libc::ELOOP));
        }
        let (member, content) = match self.describe(&path, &metadata) {
            Ok(described) => described,
            Err(error) => return self.unreadable(name, "open", &error),
        };
        let slash = |name: &[u8]| {
            [name, if metadata.is_dir() && !name.ends_with(b"/") { b"/" } else { b"" }].concat()
        };
        let stored = transformed(self.report.inside(name), &options.transforms)?;
        let member =
            Member { name: slash(if stored.is_empty() { b"." } else { &stored }), ..member };
        let is_current =
            self.present.get(&member.name).is_some_and(|time| *time >= member.modified);
        if options.task != Some(Task::Update) || !is_current {
            self.report.show(&Member { name: slash(name), ..member.clone() });
            member.write(options.layout, &mut self.out)?;
            if let Some(file) = content {
                self.write_content(name, file, member.size)?;
            }
            self.to_remove.extend(options.remove_files.then(|| path.clone()));
        }
        if metadata.is_dir() && operand.recursive {
            let children = match files::names_in(&path) {
                Ok(children) => children,
                Err(error) => return self.unreadable(name, "open", &error),
            };
            self.parents.push(identity);
            for child in children {
                self.add(operand, &[slash(name), child.into_vec()].concat())?;
            }
            self.parents.pop();
        }
        Ok(())
    }

    /// Gives a member that lacks only its name.
    fn describe(&self, path: &Path, metadata: &Metadata) -> io::Result<(Member, Option<File>)> {
        let (kind, link, content) = match metadata.file_type() {
            kind if kind.is_dir() => (EntryType::Directory, PathBuf::new(), None),
            kind if kind.is_symlink() => (EntryType::Symlink, fs::read_link(path)?, None),
            kind if kind.is_file() => (EntryType::Regular, PathBuf::new(), Some(File::open(path)?)),
            _ => return Err(io::Error::other("devices and pipes cannot be stored here")),
        };
        let member = Member {
            name: Vec::new(),
            link: link.into_os_string().into_vec(),
            kind,
            mode: self.report.options.mode.unwrap_or(files::mode(metadata)),
            size: if content.is_some() { metadata.len() } else { 0 },
            modified: self.modified.unwrap_or(files::modified(metadata)),
            user: self.user.clone(),
            group: self.group.clone(),
            is_pax_sparse: false,
        };
        Ok((member, content))
    }

    fn write_content(&mut self, name: &[u8], file: File, size: u64) -> io::Result<()> {
        let missing = size - copy(&mut file.take(size), &mut self.out)?;
        if missing > 0 {
            self.report.fail(name, &format!("File shrank by {missing} bytes; padding with zeros"));
            copy(&mut io::repeat(0).take(missing), &mut self.out)?;
        }
        pad(size, BLOCK_BYTES, &mut self.out)
    }
}

/// Gives where the last member ends, and notes each member's time.
fn find_end(file: &File, times: &mut BTreeMap<Vec<u8>, Seconds>) -> io::Result<u64> {
    let mut input = Input::new(file);
    if Format::detect(input.peek(Format::MAGIC_BYTES)?).is_some() {
        return Err(io::Error::other("Cannot update compressed archives"));
    }
    let mut end = 0;
    for entry in tar::Archive::new(input).entries()? {
        let mut entry = entry?;
        if entry.header().entry_type().is_gnu_sparse() {
            return Err(io::Error::other("Cannot update an archive that has sparse files"));
        }
        end = entry.raw_file_position() + entry.size().next_multiple_of(BLOCK_BYTES);
        let member = Member::read(&mut entry)?;
        times.insert(member.name, member.modified);
    }
    Ok(end)
}

/// Reads `NAME`, `ID` or `NAME:ID`.
fn owner(given: Option<&str>, options: &Options) -> Owner {
    let known = [("root", 0), (posix::USER_NAME, u64::from(posix::USER_ID))];
    let given = given.unwrap_or(posix::USER_NAME);
    let (name, id) = match (given.split_once(':'), given.parse()) {
        (Some((name, id)), _) => (name, id.parse().unwrap_or(known[1].1)),
        (_, Ok(id)) => known.into_iter().find(|known| known.1 == id).unwrap_or(("", id)),
        _ => known.into_iter().find(|known| known.0 == given).unwrap_or((given, known[1].1)),
    };
    Owner { name: if options.numeric_owner { String::new() } else { name.into() }, id }
}

/// Reads a date as `date` does, or takes the time of the file that it names.
fn parse_date(date: &str) -> io::Result<Seconds> {
    if date.starts_with(['/', '.']) {
        return Ok(files::modified(
            &fs::metadata(date).map_err(|error| cannot_open(date.as_ref(), error))?,
        ));
    }
    let output = Command::new("date").args(["-d", date, "+%s"]).output()?;
    let seconds = String::from_utf8_lossy(&output.stdout).trim().parse();
    seconds.map_err(|_| io::Error::other(format!("unknown date format '{date}'")))
}
