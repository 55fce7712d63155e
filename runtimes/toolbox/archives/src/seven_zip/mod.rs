//! 7z, for reading: `x`, `e`, `l` and `t`.

mod source;

use std::io;
use std::path::{Path, PathBuf};

use source::{Item, Source, Unpack};

use crate::console::{Stdout, ask, reason};
use crate::files::{self, Attributes, Folders, NO_LINKS};
use crate::pattern::{self, LEADING_FOLDER, WITHIN_COMPONENTS};
use crate::{Status, time};

const FAILED: Status = 2;
const BAD_OPTIONS: Status = 7;
const STOPPED: Status = 255;
const USAGE: &str = "\
Usage: 7z {x|e|l|t} [-oDIR] [-pPASSWORD] [-y|-aoa|-aos] [-r] [-x!NAME] [-xr!NAME] [-so] [-ba] [-bso0] ARCHIVE [NAME...]
It reads 7z and zip archives. To make an archive, use zip or tar.";
const RULE: &str = "------------------- ----- ------------ ------------  ------------------------";

#[derive(Default)]
struct Options {
    /// The command, the archive, and the names that are wanted.
    words: Vec<String>,
    /// Each with whether it applies at any depth.
    excluded: Vec<(String, bool)>,
    folder: PathBuf,
    password: Option<String>,
    overwrite: Option<bool>,
    recursive: bool,
    to_stdout: bool,
    bare: bool,
    silent: bool,
}

impl Options {
    fn parse() -> Result<Self, String> {
        let (mut options, mut ended) = (Self::default(), false);
        for argument in std::env::args_os().skip(1) {
            let argument = argument.to_string_lossy();
            let Some(switch) = argument.strip_prefix('-').filter(|_| !ended) else {
                options.words.push(argument.into());
                continue;
            };
            match (switch, switch.split_at_checked(1), switch.split_once('!')) {
                ("-", ..) => ended = true,
                ("h" | "-help", ..) => return Ok(Self::default()),
                ("y", ..) => options.overwrite = options.overwrite.or(Some(true)),
                ("aoa" | "aos", ..) => options.overwrite = Some(switch == "aoa"),
                ("r", ..) => options.recursive = true,
                ("so", ..) => (options.to_stdout, options.silent) = (true, true),
                ("ba", ..) => options.bare = true,
                ("bso0", ..) => options.silent = true,
                // No progress is shown, and no name is logged, in any case.
                ("bd" | "bsp0" | "bb0", ..) => {}
                (_, Some(("o", folder)), _) => options.folder = folder.into(),
                (_, Some(("p", password)), _) => options.password = Some(password.into()),
                (.., Some((kind @ ("x" | "xr"), name))) => {
                    options.excluded.push((name.into(), kind == "xr"))
                }
                _ => return Err(format!("Unknown switch:\n{argument}")),
            }
        }
        Ok(options)
    }

    fn wants(&self, item: &Item) -> bool {
        let is = |text: &str, anywhere: bool| {
            let starts = item.name.match_indices('/').map(|(at, _)| at + 1).filter(|_| anywhere);
            let text = text.trim_end_matches('/').replace('[', "\\[");
            let flags = LEADING_FOLDER | WITHIN_COMPONENTS;
            starts.chain([0]).any(|start| {
                pattern::matches(text.as_bytes(), &item.name.as_bytes()[start..], flags)
            })
        };
        let names = &self.words[2..];
        (names.is_empty() || names.iter().any(|name| is(name, self.recursive)))
            && !self.excluded.iter().any(|(name, anywhere)| is(name, *anywhere || self.recursive))
    }

    fn tell(&self, words: &str) {
        if !self.silent && !self.bare {
            say!("{words}");
        }
    }
}

pub fn run() -> Status {
    let misused = |words: &str| {
        warn!("Command Line Error:\n{words}\n{USAGE}");
        BAD_OPTIONS
    };
    let options = match Options::parse() {
        Ok(options) => options,
        Err(words) => return misused(&words),
    };
    let (doing, archive) = match Vec::from_iter(options.words.iter().map(String::as_str))[..] {
        ["x" | "e", archive, ..] => ("Extracting", archive),
        ["l", archive, ..] => ("Listing", archive),
        ["t", archive, ..] => ("Testing", archive),
        ["x" | "e" | "l" | "t"] => return misused("Cannot find archive name"),
        [other, ..] => return misused(&format!("Unsupported command:\n{other}")),
        [] => {
            say!("{USAGE}");
            return 0;
        }
    };
    handle(&options, doing, archive).unwrap_or_else(|error| {
        warn!("ERROR: {archive}: {}", reason(&error));
        FAILED
    })
}

fn handle(options: &Options, doing: &str, archive: &str) -> io::Result<Status> {
    let length = std::fs::metadata(archive)?.len();
    let mut source = Source::open(archive, options.password.as_deref())?;
    options.tell(&format!("\n7z (cellkeep)\n\n{doing} archive: {archive}\n--\nPath = {archive}"));
    options.tell(&format!("Type = {}\nPhysical Size = {length}\n", source.kind()));
    let items: Vec<_> = source.items().into_iter().filter(|item| options.wants(item)).collect();
    let folders = items.iter().filter(|item| item.is_folder).count();
    let size = items.iter().fold(0, |sum: u64, item| sum.saturating_add(item.size));
    if options.words[0] == "l" {
        list(options, &items, folders, size);
        return Ok(0);
    }
    let mut extractor =
        Extractor { options, overwrite: options.overwrite, folders: Folders::default(), status: 0 };
    source.visit(&mut |item, unpack| {
        if options.wants(item)
            && extractor.status != STOPPED
            && let Err(error) = extractor.extract(item, unpack)
        {
            warn!("ERROR: {} : {}", reason(&error), item.name);
            extractor.status = extractor.status.max(FAILED);
        }
    })?;
    if let Some((_, error)) = extractor.folders.finish().pop() {
        return Err(error);
    }
    if extractor.status == 0 {
        options.tell(if items.is_empty() {
            "\nNo files to process\nEverything is Ok\n"
        } else {
            "Everything is Ok\n"
        });
        if folders > 0 {
            options.tell(&format!("Folders: {folders}"));
        }
        if items.len() != 1 || folders > 0 {
            options.tell(&format!("Files: {}", items.len() - folders));
        }
        options.tell(&format!("Size:       {size}\nCompressed: {length}"));
    }
    Ok(extractor.status)
}

fn list(options: &Options, items: &[Item], folders: usize, size: u64) {
    let date = |time: Option<time::Seconds>| time.map(time::to_the_second).unwrap_or_default();
    options.tell(&format!("   Date      Time    Attr         Size   Compressed  Name\n{RULE}"));
    for item in items {
        let letters = [(16, 'D'), (1, 'R'), (2, 'H'), (4, 'S'), (32, 'A')];
        let letters = String::from_iter(
            letters.map(|(bit, letter)| if item.attributes & bit == 0 { '.' } else { letter }),
        );
        let packed = item.packed.map(|packed| packed.to_string()).unwrap_or_default();
        say!("{:19} {letters} {:12} {packed:>12}  {}", date(item.modified), item.size, item.name);
    }
    let latest = date(items.iter().filter_map(|item| item.modified).max());
    let packed = items.iter().filter_map(|item| item.packed).fold(0, u64::saturating_add);
    let more = if folders > 0 { format!(", {folders} folders") } else { String::new() };
    options.tell(&format!(
        "{RULE}\n{latest:25} {size:12} {packed:12}  {} files{more}",
        items.len() - folders
    ));
}

struct Extractor<'a> {
    options: &'a Options,
    overwrite: Option<bool>,
    folders: Folders,
    status: Status,
}

impl Extractor<'_> {
    fn extract(&mut self, item: &Item, unpack: Unpack) -> io::Result<()> {
        let Options { words, folder, to_stdout, .. } = self.options;
        if words[0] == "t" {
            return unpack(&mut io::sink());
        } else if *to_stdout {
            return unpack(&mut Stdout);
        }
        let name = match files::confined(&item.name) {
            // An archive made from standard input has a file without a name.
            name if name.is_empty() && !item.is_folder => {
                Path::new(&words[1]).file_stem().unwrap_or_default().into()
            }
            name if words[0] == "e" => Path::new(&name).file_name().unwrap_or_default().into(),
            name => PathBuf::from(name),
        };
        let path = folder.join(name);
        let attributes = Attributes {
            mode: item.mode.map(|mode| mode & 0o777 & !posix::fs::UMASK),
            modified: item.modified,
        };
        if item.is_folder {
            return self.folders.make(&path, attributes);
        } else if item.mode.is_some_and(|mode| mode & files::TYPE_BITS == files::SYMLINK) {
            return Err(io::Error::other(NO_LINKS));
        } else if path.symlink_metadata().is_ok() && !self.may_replace(&path)? {
            return Ok(());
        }
        unpack(&mut files::replace(&path)?)?;
        attributes.apply(&path)
    }

    fn may_replace(&mut self, path: &Path) -> io::Result<bool> {
        if let Some(overwrite) = self.overwrite {
            return Ok(overwrite);
        }
        let question =
            format!("Replace {}? (Y)es / (N)o / (A)lways / (S)kip all / (Q)uit? ", path.display());
        match ask(&question).map(|answer| answer.to_lowercase()).as_deref() {
            Some(answer @ ("y" | "n")) => Ok(answer == "y"),
            Some(answer @ ("a" | "s")) => Ok(*self.overwrite.insert(answer == "a")),
            _ => {
                self.status = STOPPED;
                Err(io::Error::other("Break signaled (-y replaces files without asking)"))
            }
        }
    }
}
