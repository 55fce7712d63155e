//! unzip and zipinfo.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::listing::{self, Detail, padded, shown};
use super::reader::{BZIP2, Entry, Fault, STORED, Zip};
use super::unzip_options::{Options, Task, USAGE};
use crate::console::{self, Stdout, ask, plural, reason};
use crate::files::{self, Attributes, Folders, NO_LINKS};
use crate::{Status, pattern};

const WARNING: Status = 1;
const DAMAGED: Status = 2;
const NO_PASSWORD: Status = 5;
const NOT_FOUND: Status = 9;
const BAD_OPTIONS: Status = 10;
const NO_MATCH: Status = 11;
const CANNOT_WRITE: Status = 50;
const UNSUPPORTED: Status = 81;
const WRONG_PASSWORD: Status = 82;

struct Unzip<'a> {
    options: &'a Options,
    zip: &'a Zip,
    overwrite: Option<bool>,
    folders: Folders,
    wrong_passwords: usize,
    status: Status,
}

pub fn run(is_zipinfo: bool) -> Status {
    let options = match Options::parse(is_zipinfo) {
        Ok(options) => options,
        Err(error) => {
            warn!("unzip: {error}\n{USAGE}");
            return BAD_OPTIONS;
        }
    };
    let Some(given) = &options.archive else {
        say!("{USAGE}");
        return 0;
    };
    let archives = find(given);
    if archives.is_empty() {
        warn!("unzip:  cannot find or open {given}, {given}.zip or {given}.ZIP.");
    }
    let handle = |(index, name): (usize, &String)| {
        if index > 0 && options.quiet == 0 && options.detail != Some(Detail::Name) {
            say!("");
        }
        handle(name, &options)
    };
    let statuses: Vec<_> = archives.iter().enumerate().map(handle).collect();
    if let count @ 2.. = statuses.iter().filter(|status| **status == 0).count() {
        let words = format!("\n{count} archives were successfully processed.");
        if options.task == Task::Test { say!("{words}") } else { warn!("{words}") }
    }
    statuses.into_iter().max().unwrap_or(NOT_FOUND)
}

/// The archives that a name means. It may lack its ending, or have wildcards.
fn find(given: &str) -> Vec<String> {
    let exact = ["", ".zip", ".ZIP"].map(|ending| format!("{given}{ending}"));
    if let Some(name) =
        exact.into_iter().find(|name| fs::metadata(name).is_ok_and(|found| !found.is_dir()))
    {
        return vec![name];
    }
    let (folder, wanted) = given.split_at(given.rfind('/').map_or(0, |slash| slash + 1));
    let names = files::names_in(&Path::new(".").join(folder)).unwrap_or_default();
    let names = names.iter().filter_map(|name| name.to_str());
    let matching = names.filter(|name| pattern::matches(wanted.as_bytes(), name.as_bytes(), 0));
    matching
        .map(|name| format!("{folder}{name}"))
        .filter(|name| Path::new(name).is_file())
        .collect()
}

fn handle(name: &str, options: &Options) -> Status {
    if options.quiet == 0 && options.task != Task::Info {
        say!("Archive:  {name}");
    }
    let zip = match File::open(name).and_then(Zip::open) {
        Ok(zip) => zip,
        Err(error) => {
            warn!(
                "unzip:  cannot find zipfile directory in {name}: it is not a zipfile, or is damaged ({})",
                reason(&error)
            );
            return NOT_FOUND;
        }
    };
    if options.task == Task::Comment || (options.quiet == 0 && options.task != Task::Info) {
        listing::comment(&zip.comment);
    }
    if zip.entries.is_empty() && options.task != Task::Comment {
        warn!("warning [{name}]:  zipfile is empty");
        return WARNING;
    }
    let case = if options.ignore_case { pattern::IGNORE_CASE } else { 0 };
    let is = |text: &String, entry: &Entry| {
        pattern::matches(text.as_bytes(), entry.name.as_bytes(), case)
    };
    let is_named = |entry: &&Entry| {
        options.names.is_empty() || options.names.iter().any(|text| is(text, entry))
    };
    let named = zip.entries.iter().filter(is_named);
    let chosen: Vec<_> =
        named.filter(|entry| !options.excluded.iter().any(|text| is(text, entry))).collect();
    let mut unzip = Unzip {
        options,
        zip: &zip,
        overwrite: options.overwrite,
        folders: Folders::default(),
        wrong_passwords: 0,
        status: 0,
    };
    match options.task {
        Task::Comment => return 0,
        Task::List => listing::table(&chosen, options.verbose, options.quiet),
        Task::Info => listing::info(&zip, options, name, &chosen),
        Task::Extract | Task::Print | Task::Test => unzip.read_all(&chosen),
    }
    let is_unmatched = |text: &&String| {
        options.task != Task::List && !zip.entries.iter().any(|entry| is(text, entry))
    };
    for text in options.names.iter().filter(is_unmatched) {
        unzip.caution(NO_MATCH, &format!("caution: filename not matched:  {text}"));
    }
    for text in options.excluded.iter().filter(is_unmatched) {
        unzip.caution(0, &format!("caution: excluded filename not matched:  {text}"));
    }
    if options.task == Task::Test {
        unzip.sum_up_test(name, chosen.len());
    }
    match unzip.status {
        0 if chosen.is_empty() => NO_MATCH,
        0 if unzip.wrong_passwords == chosen.len() => WRONG_PASSWORD,
        0 if unzip.wrong_passwords > 0 => WARNING,
        status => status,
    }
}

impl Unzip<'_> {
    /// A test reports on standard output.
    fn caution(&mut self, status: Status, words: &str) {
        if self.options.task == Task::Test {
            say!("{words}")
        } else {
            warn!("{words}")
        }
        self.status = self.status.max(status);
    }

    fn tell(&self, words: std::fmt::Arguments) {
        if self.options.quiet == 0 {
            console::print(words);
        }
    }

    fn sum_up_test(&self, name: &str, count: usize) {
        let (skipped, tested) = (self.wrong_passwords, count - self.wrong_passwords);
        match self.status {
            0 if self.options.quiet > 1 => return,
            0 if tested == 0 => say!("Caution:  zero files tested in {name}."),
            0 if tested == self.zip.entries.len() && self.options.names.is_empty() => {
                say!("No errors detected in compressed data of {name}.");
            }
            0 => {
                say!("No errors detected in {name} for the {tested} file{} tested.", plural(tested))
            }
            _ => say!("At least one error was detected in {name}."),
        }
        if skipped > 0 {
            say!("{skipped} file{} skipped because of incorrect password.", plural(skipped));
        }
    }

    fn read_all(&mut self, chosen: &[&Entry]) {
        if let (Some(folder), Task::Extract) = (&self.options.folder, self.options.task)
            && !Path::new(folder).is_dir()
            && let Err(error) = fs::create_dir(folder)
        {
            let words = format!(
                "checkdir:  cannot create extraction directory: {folder}\n{:11}{}",
                "",
                reason(&error)
            );
            return self.caution(DAMAGED, &words);
        }
        for entry in chosen {
            if let Err(fault) = self.read(entry) {
                self.report(entry, fault);
            }
        }
        for (path, error) in self.folders.finish() {
            self.caution(
                WARNING,
                &format!(
                    "warning:  set times/attribs failed for {}: {}",
                    path.display(),
                    reason(&error)
                ),
            );
        }
    }

    fn report(&mut self, entry: &Entry, fault: Fault) {
        let name = padded(&entry.name);
        let skipping = |why: &str| format!("   skipping: {name}  {why}");
        let (status, words) = match fault {
            Fault::Method(99) => (UNSUPPORTED, skipping("AES encryption is not supported")),
            Fault::Method(method) => {
                (UNSUPPORTED, skipping(&format!("unsupported compression method {method}")))
            }
            Fault::NoPassword => (NO_PASSWORD, skipping("unable to get password")),
            Fault::WrongPassword => {
                self.wrong_passwords += 1;
                (0, skipping("incorrect password"))
            }
            Fault::Checksum(found) => {
                let has_name = self.options.quiet == 0 && self.options.task == Task::Test;
                let name = if has_name { String::new() } else { format!("{name} ") };
                (DAMAGED, format!("{name} bad CRC {found:08x}  (should be {:08x})", entry.crc))
            }
            Fault::Io(error) if error.raw_os_error().is_some() => {
                (CANNOT_WRITE, format!("error:  cannot create {}: {}", entry.name, reason(&error)))
            }
            Fault::Io(error) => {
                (DAMAGED, format!("error:  invalid compressed data in {}: {error}", entry.name))
            }
        };
        self.caution(status, &words);
    }

    fn read(&mut self, entry: &Entry) -> Result<(), Fault> {
        let content = self.zip.content(entry, self.options.password.as_deref())?;
        let doing = match entry.method {
            STORED => " extracting",
            BZIP2 => " bunzipping",
            _ => "  inflating",
        };
        if self.options.task == Task::Test {
            self.tell(format_args!("    testing: {}  ", padded(&entry.name)));
            content.write_to(&mut io::sink())?;
            self.tell(format_args!(" OK\n"));
        } else if self.options.task == Task::Print {
            self.tell(format_args!("{doing}: {}  \n", padded(&entry.name)));
            content.write_to(&mut Stdout)?;
            self.tell(format_args!("\n"));
        } else if let Some(path) = self.target(entry) {
            let needed = u8::from(!entry.is_folder());
            let modified = (self.options.skip_times <= needed).then_some(entry.modified);
            let attributes = Attributes { mode: Some(entry.mode() & 0o777), modified };
            let name = path.to_string_lossy();
            if entry.is_folder() {
                self.folders.make(&path, attributes)?;
                self.tell(format_args!("   creating: {}/\n", shown(&name)));
            } else if entry.is_symlink() {
                self.caution(WARNING, &format!("symlink error: {name}: {NO_LINKS}"));
            } else {
                let mut file = files::replace(&path)?;
                self.tell(format_args!("{doing}: {}  ", padded(&name)));
                content.write_to(&mut file)?;
                self.tell(format_args!("\n"));
                attributes.apply(&path)?;
            }
        }
        Ok(())
    }

    /// Gives where an entry goes, unless it is to be left out.
    fn target(&mut self, entry: &Entry) -> Option<PathBuf> {
        let (options, name) = (self.options, entry.path());
        if name != entry.name && self.status == 0 {
            self.caution(
                WARNING,
                "warning:  the zipfile appears to use backslashes as path separators",
            );
        }
        if name.starts_with('/') {
            self.caution(WARNING, &format!("warning:  stripped absolute path spec from {name}"));
        }
        if name.split('/').any(|part| part == "..") && !options.junk_paths && options.quiet == 0 {
            say!("warning:  skipped \"../\" path component(s) in {name}");
            self.status = self.status.max(WARNING);
        }
        let name = files::confined(&name).replace(|c: char| c.is_ascii_control(), "");
        // Taking control characters out can have made a `..`.
        let name = files::confined(&name);
        let name = if options.junk_paths { name.rsplit('/').next()? } else { &name };
        if name.is_empty() || (entry.is_folder() && (options.junk_paths || options.only_existing)) {
            return None;
        }
        let path = Path::new(options.folder.as_deref().unwrap_or_default()).join(name);
        let is_wanted = match path.symlink_metadata() {
            Err(_) => !options.only_existing,
            Ok(_) if entry.is_folder() => !path.is_dir(),
            Ok(old) if options.only_newer && files::modified(&old) >= entry.modified => false,
            Ok(_) => self.may_replace(&path),
        };
        is_wanted.then_some(path)
    }

    fn may_replace(&mut self, path: &Path) -> bool {
        loop {
            if let Some(overwrite) = self.overwrite {
                return overwrite;
            }
            let answer = ask(&format!("replace {}? [y]es, [n]o, [A]ll, [N]one: ", path.display()));
            match answer.map(|answer| answer.chars().next()) {
                Some(Some(answer @ ('y' | 'Y' | 'n'))) => return answer != 'n',
                Some(Some(answer @ ('A' | 'N'))) => self.overwrite = Some(answer == 'A'),
                Some(_) => warn!("error:  invalid response"),
                None => {
                    self.caution(WARNING, " NULL\n(EOF or read error, treating as \"[N]one\" ...)");
                    self.overwrite = Some(false);
                }
            }
        }
    }
}
