//! zip. It writes the new archive beside the old one, which a failure therefore leaves as it was.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Seek};

use std::path::{Path, PathBuf};

use super::reader::{BZIP2, DEFLATED, Entry, Zip};
use super::selection::{Selection, entry_name, is_wanted};
use super::source::{Content, Source, describe, open};
use super::writer::Writer;
use super::zip_options::{Options, Task, USAGE};
use crate::console::{Standard, Stdout, reason};
use crate::input::copy;
use crate::{Status, files, pattern};

const DAMAGED: Status = 3;
const TEST_FAILED: Status = 8;
const NOTHING_TO_DO: Status = 12;
const CANNOT_WRITE: Status = 15;
const BAD_OPTIONS: Status = 16;
const CANNOT_READ: Status = 18;

struct Failure(Status, String);

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::InvalidInput => {
                Self(BAD_OPTIONS, format!("Invalid command arguments ({error})"))
            }
            _ => Self(CANNOT_WRITE, format!("Could not create output file ({})", reason(&error))),
        }
    }
}

/// What becomes of a name.
enum Step<'a> {
    Keep(&'a Entry),
    Delete(&'a Entry),
    Write(&'static str, &'a Source),
}

/// A file that is removed unless it has been renamed.
struct Temporary(PathBuf);

impl Temporary {
    fn new(folder: &Path) -> io::Result<(Self, File)> {
        let path = folder.join(format!("zi{:x}", RandomState::new().hash_one(())));
        let file = File::create_new(&path)?;
        Ok((Self(path), file))
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

struct Update {
    options: Options,
    /// `-` is standard output.
    archive: PathBuf,
}

pub fn run() -> Status {
    let mut options = match Options::parse() {
        Ok(options) if !options.wants_help => options,
        Ok(_) => {
            say!("{USAGE}");
            return 0;
        }
        Err(error) => {
            warn!("zip error: Invalid command arguments ({error})\n{USAGE}");
            return BAD_OPTIONS;
        }
    };
    if options.archive.is_none() && options.names.is_empty() {
        options.names.push("-".into());
    }
    let mut archive = PathBuf::from(options.archive.as_deref().unwrap_or("-"));
    if archive != Path::new("-")
        && !archive.file_name().unwrap_or_default().to_string_lossy().contains('.')
    {
        archive.add_extension("zip");
    }
    let update = Update { options, archive };
    update.run().unwrap_or_else(|Failure(status, words)| {
        update.say(&format!("\nzip error: {words}"));
        status
    })
}

impl Update {
    fn to_stdout(&self) -> bool {
        self.archive == Path::new("-")
    }

    /// Info-ZIP says everything on standard output, unless the archive goes there.
    fn say(&self, words: &str) {
        if self.to_stdout() { warn!("{words}") } else { say!("{words}") }
    }

    fn tell(&self, words: &str) {
        if !self.options.quiet {
            self.say(words);
        }
    }

    fn run(&self) -> Result<Status, Failure> {
        let (options, name) = (&self.options, self.archive.display());
        let old =
            File::open(&self.archive).ok().filter(|_| !self.to_stdout()).map(Zip::open).transpose();
        let old =
            old.map_err(|_| Failure(DAMAGED, format!("Zip file structure invalid ({name})")))?;
        let entries = old.as_ref().map_or(&[][..], |old| &old.entries);
        let (selection, _stdin) = self.select(entries)?;
        let steps = self.plan(entries, &selection);
        if options.task == Task::Show {
            show(entries, &selection.sources, options.names.is_empty());
            return Ok(0);
        }
        let mut status = 0;
        if steps.iter().any(|step| !matches!(step, Step::Keep(_))) {
            status = self.write(old.as_ref(), &steps)?;
        } else if options.task == Task::Sync && old.is_some() {
            self.tell("Archive is current");
        } else if matches!(options.task, Task::Freshen | Task::Update) {
            return Ok(NOTHING_TO_DO);
        } else if !options.test || old.is_none() {
            return Err(Failure(NOTHING_TO_DO, format!("Nothing to do! ({name})")));
        }
        if options.test && !self.to_stdout() {
            let zip = Zip::open(File::open(&self.archive)?)?;
            let test =
                |entry| zip.content(entry, options.password.as_deref())?.write_to(&mut io::sink());
            zip.entries
                .iter()
                .try_for_each(test)
                .map_err(|_| Failure(TEST_FAILED, format!("test of {name} FAILED")))?;
            self.tell(&format!("test of {name} OK"));
        }
        for source in selection.sources.iter().rev().filter(|_| options.remove && status == 0) {
            if fs::remove_file(&source.path).or_else(|_| fs::remove_dir(&source.path)).is_err() {
                self.tell(&format!("\tzip warning: error deleting {}", source.path.display()));
            }
        }
        Ok(status)
    }

    /// Gives the files to add, and the copy of standard input if that is one.
    fn select(&self, entries: &[Entry]) -> io::Result<(Selection<'_>, Option<Temporary>)> {
        let options = &self.options;
        let (mut selection, mut stdin) = (Selection::new(options, &self.archive), None);
        let everything = ["*".to_owned()];
        let is_implied =
            options.names.is_empty() && matches!(options.task, Task::Freshen | Task::Update);
        for name in if is_implied { &everything[..] } else { &options.names } {
            if name == "-" {
                let (copied, mut file) = Temporary::new(&posix::env::temp_dir())?;
                copy(&mut Standard::new(0), &mut file)?;
                let path = stdin.insert(copied).0.clone();
                selection.insert(Source {
                    name: name.clone(),
                    path,
                    metadata: file.metadata()?,
                })?;
            } else if options.task == Task::Delete || !selection.add(name)? {
                // A name that no file has is a pattern for the entries.
                let mut matching =
                    entries.iter().filter(|entry| names_entry(name, entry)).peekable();
                if matching.peek().is_none() && !is_implied {
                    self.tell(&format!("\tzip warning: name not matched: {name}"));
                }
                for entry in matching.filter(|_| options.task != Task::Delete) {
                    selection.add(&entry.name)?;
                }
            }
        }
        Ok((selection, stdin))
    }

    fn plan<'a>(&self, entries: &'a [Entry], selection: &'a Selection) -> Vec<Step<'a>> {
        let (options, mut steps) = (&self.options, Vec::new());
        let mut is_new = vec![options.task != Task::Freshen; selection.sources.len()];
        for entry in entries {
            let source = selection.by_name.get(&entry.name).map(|index| {
                is_new[*index] = false;
                &selection.sources[*index]
            });
            let modified = source.map_or(0, |source| files::modified(&source.metadata));
            let is_named = || {
                options.names.iter().any(|name| names_entry(name, entry))
                    && is_wanted(options, &entry.name)
            };
            let is_same = |source: &Source| {
                modified == entry.modified
                    && (entry.is_folder() || source.metadata.len() == entry.size)
            };
            steps.push(match (options.task, source) {
                (Task::Delete, _) if is_named() => Step::Delete(entry),
                (Task::Sync, None) => Step::Delete(entry),
                (Task::Sync, Some(source)) if !is_same(source) => Step::Write("updating", source),
                (Task::Add, Some(source)) => Step::Write("updating", source),
                (Task::Update, Some(source)) if modified > entry.modified => {
                    Step::Write("updating", source)
                }
                (Task::Freshen, Some(source)) if modified > entry.modified => {
                    Step::Write("freshening", source)
                }
                _ => Step::Keep(entry),
            });
        }
        let new = selection.sources.iter().zip(is_new).filter(|(_, is_new)| *is_new);
        steps.extend(new.map(|(source, _)| Step::Write("  adding", source)));
        steps
    }

    fn write(&self, old: Option<&Zip>, steps: &[Step]) -> io::Result<Status> {
        let folder =
            if self.to_stdout() { posix::env::temp_dir() } else { self.archive.with_file_name("") };
        let (temporary, file) = Temporary::new(&folder)?;
        let (mut writer, mut status) = (Writer::new(file), 0);
        for step in steps {
            match *step {
                Step::Keep(entry) => {
                    writer.keep(entry, &mut old.ok_or(ErrorKind::NotFound)?.raw(entry)?)?
                }
                Step::Delete(entry) => self.tell(&format!("deleting: {}", entry.name)),
                Step::Write(doing, source) => match open(source) {
                    Ok(content) => self.add(&mut writer, doing, source, content)?,
                    Err(error) => {
                        warn!(
                            "\tzip warning: could not open for reading: {}: {}",
                            source.name,
                            reason(&error)
                        );
                        status = CANNOT_READ;
                    }
                },
            }
        }
        drop(writer.finish(old.map_or(&[], |old| &old.comment))?);
        if self.to_stdout() {
            copy(&mut File::open(&temporary.0)?, &mut Stdout)?;
        } else {
            fs::rename(&temporary.0, &self.archive)?;
        }
        Ok(status)
    }

    fn add(
        &self,
        writer: &mut Writer,
        doing: &str,
        source: &Source,
        mut content: Box<dyn Content>,
    ) -> io::Result<()> {
        let mut start = Vec::new();
        content.by_ref().take(4096).read_to_end(&mut start)?;
        content.rewind()?;
        let mut entry = describe(source, &self.options, &start);
        writer.add(
            &mut entry,
            &mut content,
            self.options.level,
            self.options.password.as_deref(),
        )?;
        let method = match entry.method {
            DEFLATED => "deflated",
            BZIP2 => "bzipped",
            _ => "stored",
        };
        let percent = (super::saving(entry.size, entry.payload()) + 5) / 10;
        self.tell(&format!("{doing}: {} ({method} {percent}%)", entry.name));
        Ok(())
    }
}

fn names_entry(name: &str, entry: &Entry) -> bool {
    pattern::matches(entry_name(name).as_bytes(), entry.name.as_bytes(), 0)
}

fn show(entries: &[Entry], sources: &[Source], of_archive: bool) {
    let size = |source: &Source| if source.metadata.is_dir() { 0 } else { source.metadata.len() };
    let rows: Vec<(&str, u64)> = match of_archive {
        true => entries.iter().map(|entry| (&*entry.name, entry.size)).collect(),
        false => sources.iter().map(|source| (&*source.name, size(source))).collect(),
    };
    say!("{}", if of_archive { "Archive contains:" } else { "Would Add/Update:" });
    rows.iter().for_each(|(name, _)| say!("  {name}"));
    say!(
        "Total {} entries ({} bytes)",
        rows.len(),
        rows.iter().map(|(_, size)| u128::from(*size)).sum::<u128>()
    );
}
