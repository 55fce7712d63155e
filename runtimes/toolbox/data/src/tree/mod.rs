//! `tree`: draws folders and what they hold.

mod options;

use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::PathBuf;

use posix::os::unix::fs::PermissionsExt;

use self::options::{Options, Order};
use crate::Outcome;
use crate::files::{self, Output};

struct Entry {
    path: PathBuf,
    about: Metadata,
    /// Where a symbolic link points.
    target: Option<PathBuf>,
    is_folder: bool,
    is_unreadable: bool,
    /// With `--du`, that of the children too.
    size: u64,
    children: Vec<Entry>,
}

#[derive(Default)]
struct Totals {
    folders: usize,
    files: usize,
    bytes: u64,
    has_failed: bool,
}

pub fn run(arguments: lexopt::Parser, output: &mut Output) -> Outcome {
    let Some(options) = Options::parse(arguments)? else {
        return files::help(output, options::USAGE);
    };
    if let Some(name) = &options.output {
        *output =
            files::output(fs::File::create(name).map_err(|error| files::about(name, &error))?);
    }
    let mut totals = Totals::default();
    for path in &options.roots {
        let Ok(about) = fs::metadata(path) else {
            writeln!(output, "{}  [error opening dir]", path.display())?;
            totals.has_failed = true;
            continue;
        };
        let mut root = Entry::new(path.clone(), about);
        root.read(1, &options);
        root.is_unreadable |= !root.is_folder;
        root.write(path.as_os_str(), &mut String::new(), &options, &mut totals, output)?;
        // tree does not count a root that shows nothing.
        totals.folders -= usize::from(root.is_folder && root.children.is_empty());
        totals.bytes += root.size;
    }
    if !options.no_report {
        writeln!(output, "\n{}", totals.report(&options))?;
    }
    Ok(if totals.has_failed { 2 } else { 0 })
}

impl Entry {
    fn new(path: PathBuf, about: Metadata) -> Self {
        let target = about.is_symlink().then(|| fs::read_link(&path).unwrap_or_default());
        let is_folder = if about.is_symlink() { path.is_dir() } else { about.is_dir() };
        let (size, children) = (about.len(), Vec::new());
        Self { path, about, target, is_folder, is_unreadable: false, size, children }
    }

    fn name(&self) -> &OsStr {
        self.path.file_name().unwrap_or_default()
    }

    /// Finds the children, which are `depth` levels below the root.
    fn read(&mut self, depth: usize, options: &Options) {
        // The size of a folder includes the levels that are not shown.
        let is_shown = depth <= options.levels.unwrap_or(usize::MAX);
        if !self.about.is_dir() || !(is_shown || options.sum_sizes) {
            return;
        }
        let Ok(listing) = fs::read_dir(&self.path) else {
            self.is_unreadable = true;
            return;
        };
        for found in listing {
            let Ok((about, path)) = found.and_then(|it| Ok((it.metadata()?, it.path()))) else {
                self.is_unreadable = true;
                continue;
            };
            let mut child = Self::new(path, about);
            if !options.shows(&child.path, child.is_folder) {
                continue;
            }
            child.read(depth + 1, options);
            if options.prune && child.about.is_dir() && child.children.is_empty() {
                continue;
            }
            self.size += if options.sum_sizes { child.size } else { 0 };
            self.children.extend(is_shown.then_some(child));
        }
        self.children.sort_by(|a, b| {
            let order = match options.order {
                Order::Name => a.name().cmp(b.name()),
                Order::Size => b.size.cmp(&a.size),
                Order::Time => a.about.modified().ok().cmp(&b.about.modified().ok()),
                Order::Version => by_version(a.name()).cmp(&by_version(b.name())),
            };
            let order = order.then_with(|| a.name().cmp(b.name()));
            let is_late = |entry: &Self| options.folders_first == Some(!entry.is_folder);
            is_late(a).cmp(&is_late(b)).then(if options.reverse { order.reverse() } else { order })
        });
    }

    fn write(
        &self,
        name: &OsStr,
        indent: &mut String,
        options: &Options,
        totals: &mut Totals,
        output: &mut Output,
    ) -> io::Result<()> {
        *(if self.is_folder { &mut totals.folders } else { &mut totals.files }) += 1;
        totals.has_failed |= self.is_unreadable && self.is_folder;
        writeln!(output, "{}", self.label(name, options))?;
        for (number, child) in (1..).zip(&self.children) {
            let [branch, below] = options.lines(number == self.children.len());
            write!(output, "{indent}{branch}")?;
            *indent += below;
            let name = if options.full_paths { child.path.as_os_str() } else { child.name() };
            child.write(name, indent, options, totals, output)?;
            indent.truncate(indent.len() - below.len());
        }
        Ok(())
    }

    fn label(&self, name: &OsStr, options: &Options) -> String {
        let mode = self.about.permissions().mode();
        let facts = [
            options.permissions.then(|| permissions(&self.about, mode)),
            options.sizes.then(|| size(self.size, options)),
            options.dates.then(|| date(&self.about, options).unwrap_or_default()),
        ];
        let facts = Vec::from_iter(facts.into_iter().flatten()).join(" ");
        let mut label = if facts.is_empty() { facts } else { format!("[{facts}]  ") };
        label += &readable(name, options);
        if let Some(target) = &self.target {
            label += &format!(" -> {}", readable(target.as_os_str(), options));
        }
        match (options.classify, self.is_folder) {
            (true, true) if !options.only_folders => label += "/",
            (true, false) if self.about.is_file() && mode & 0o111 != 0 => label += "*",
            _ => {}
        }
        if self.is_unreadable { label + "  [error opening dir]" } else { label }
    }
}

/// Cuts a name into pieces of text, each with the number that follows it.
fn by_version(name: &OsStr) -> Vec<(usize, &[u8])> {
    let pieces = name.as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    // Of two numbers the longer is the larger, and any number sorts where the digits do.
    pieces
        .flat_map(|it| {
            if it[0].is_ascii_digit() { [(0, &b"0"[..]), (it.len(), it)] } else { [(0, it); 2] }
        })
        .collect()
}

fn readable(name: &OsStr, options: &Options) -> String {
    let mut text = String::new();
    for chunk in name.as_encoded_bytes().utf8_chunks() {
        for c in chunk.valid().chars() {
            if c.is_control() { text += &format!("\\{:03o}", u32::from(c)) } else { text.push(c) }
        }
        text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:03o}")));
    }
    if options.quote { format!("\"{text}\"") } else { text }
}

fn permissions(about: &Metadata, mode: u32) -> String {
    let kind = [(about.is_dir(), 'd'), (about.is_symlink(), 'l'), (true, '-')];
    let kind = kind.into_iter().find_map(|(applies, letter)| applies.then_some(letter));
    let bits = "rwxrwxrwx".chars().zip((0..9).rev());
    kind.into_iter()
        .chain(bits.map(|(c, bit)| if mode >> bit & 1 == 1 { c } else { '-' }))
        .collect()
}

fn size(bytes: u64, options: &Options) -> String {
    let Some(step) = options.size_step else { return format!("{bytes:11}") };
    if bytes < step {
        return format!("{bytes:4}");
    }
    let (mut amount, mut units) = (bytes, if step == 1000 { "kMGTPE" } else { "KMGTPE" });
    while amount >= step * step {
        (amount, units) = (amount / step, &units[1..]);
    }
    let decimals = usize::from(amount / step < 10);
    format!("{:3.decimals$}{}", amount as f32 / step as f32, &units[..1])
}

fn date(about: &Metadata, options: &Options) -> Option<String> {
    use support::clock::{self, Zone};
    const HALF_A_YEAR: f64 = 6. * 31. * 24. * 3600.;
    let seconds = about.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?.as_secs();
    let is_recent = (0.0..HALF_A_YEAR).contains(&(clock::now() - seconds as f64));
    let usual = if is_recent { "%b %e %H:%M" } else { "%b %e  %Y" };
    clock::format(options.date_format.as_deref().unwrap_or(usual), seconds as i64, Zone::local())
}

impl Totals {
    fn report(&self, options: &Options) -> String {
        let Self { folders, files, bytes, .. } = *self;
        let mut report = String::new();
        if options.sum_sizes {
            let unit = if options.size_step.is_some() { "" } else { " bytes" };
            report = format!(" {}{unit} used in ", size(bytes, options));
        }
        report += &format!("{folders} director{}", if folders == 1 { "y" } else { "ies" });
        if !options.only_folders {
            report += &format!(", {files} file{}", if files == 1 { "" } else { "s" });
        }
        report
    }
}
