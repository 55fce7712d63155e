//! GNU's diff: pairs the files of two trees, and compares each pair.

mod changes;
mod columns;
mod custom;
mod files;
mod hunks;
mod myers;
mod options;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use support::error::complain;
use support::stdio::{self, Stdout};

use crate::Result;
use files::Side;
use options::Options;

struct Diff {
    options: Options,
    /// The command without its operands, which heads the differences of files in folders.
    command: String,
}

pub fn main() -> Result<i32> {
    let options = Options::parse()?;
    let mut paths = match &options.operands[..] {
        [old, new] => [old, new].map(PathBuf::from),
        [_, _, extra, ..] => return Err(format!("extra operand '{}'", extra.display()).into()),
        _ => return Err("missing operand\nTry 'diff --help' for more information.".into()),
    };
    if paths.iter().all(|path| path.as_os_str() == "-") {
        return Ok(0);
    }
    // A file is compared with its namesake in a folder.
    for (folder, file) in [(0, 1), (1, 0)] {
        if paths[folder].is_dir() && !paths[file].is_dir() && paths[file].exists() {
            paths[folder] = paths[folder].join(paths[file].file_name().unwrap_or_default());
            break;
        }
    }
    let command = command(&options.operands);
    Ok(Diff { options, command }.status(paths, true))
}

fn command(operands: &[OsString]) -> String {
    let mut words = Vec::from_iter(std::env::args_os().skip(1));
    for operand in operands {
        if let Some(index) = words.iter().rposition(|word| word == operand) {
            words.remove(index);
        }
    }
    words.iter().fold("diff".into(), |line, word| line + " " + &support::quote(word))
}

impl Diff {
    fn status(&self, paths: [PathBuf; 2], are_operands: bool) -> i32 {
        self.compare(paths, are_operands).unwrap_or_else(|error| {
            complain(error);
            2
        })
    }

    fn about(&self, path: &Path) -> io::Result<Metadata> {
        match path {
            _ if path.as_os_str() == "-" => stdio::standard(0).metadata(),
            _ if self.options.no_dereference => fs::symlink_metadata(path),
            _ => fs::metadata(path),
        }
    }

    fn compare(&self, paths: [PathBuf; 2], are_operands: bool) -> Result<i32> {
        let found = paths.each_ref().map(|path| self.about(path));
        let mut has_failed = false;
        for (side, result) in found.iter().enumerate() {
            let may_be_absent = self.options.absent_is_empty[side] && found[1 - side].is_ok();
            if let Err(error) = result
                && !(may_be_absent && error.kind() == io::ErrorKind::NotFound)
            {
                complain(format_args!("{}: {error}", paths[side].display()));
                has_failed = true;
            }
        }
        if has_failed {
            return Ok(2);
        }
        let ([a, b], [old, new]) = (found.map(io::Result::ok), paths);
        let sides = [Side { path: old, about: a }, Side { path: new, about: b }];
        let [old, new] = sides.each_ref().map(|side| side.path.display());
        let all = |is: fn(&Metadata) -> bool| sides.iter().flat_map(|side| &side.about).all(is);
        if all(Metadata::is_dir) && (are_operands || self.options.recursive) {
            self.compare_folders(&sides)
        } else if all(Metadata::is_dir) {
            writeln!(Stdout, "Common subdirectories: {old} and {new}")?;
            Ok(0)
        } else if all(Metadata::is_symlink) {
            let differ = fs::read_link(&sides[0].path).ok() != fs::read_link(&sides[1].path).ok();
            if differ {
                writeln!(Stdout, "Symbolic links {old} and {new} differ")?;
            }
            Ok(differ.into())
        } else if all(Metadata::is_file) || are_operands && all(|about| !about.is_symlink()) {
            let command = (!are_operands).then_some(&*self.command);
            Ok(files::compare(&sides, &self.options, command)?.into())
        } else {
            let [a, b] = sides.each_ref().map(|side| side.about.as_ref().map_or("", kind));
            writeln!(Stdout, "File {old} is a {a} while file {new} is a {b}")?;
            Ok(1)
        }
    }

    fn compare_folders(&self, sides: &[Side; 2]) -> Result<i32> {
        let mut names = BTreeMap::<OsString, [bool; 2]>::new();
        for (index, side) in sides.iter().enumerate().filter(|(_, side)| side.about.is_some()) {
            let failed = |error| format!("{}: {error}", side.path.display());
            for entry in fs::read_dir(&side.path).map_err(failed)? {
                names.entry(entry.map_err(failed)?.file_name()).or_default()[index] = true;
            }
        }
        let (excluded, mut status) = (&self.options.excluded, 0);
        names.retain(|name, _| !excluded.iter().any(|glob| glob.matches(name.as_encoded_bytes())));
        for (name, is_present) in names {
            let paths = sides.each_ref().map(|side| side.path.join(&name));
            let may_be_absent = self.options.absent_is_empty;
            match (0..2).find(|side| !is_present[*side] && !may_be_absent[*side]) {
                Some(absent) => {
                    let folder = sides[1 - absent].path.display();
                    writeln!(Stdout, "Only in {folder}: {}", name.display())?;
                    status = status.max(1);
                }
                None => status = status.max(self.status(paths, false)),
            }
        }
        Ok(status)
    }
}

fn kind(about: &Metadata) -> &'static str {
    match about {
        _ if about.is_dir() => "directory",
        _ if about.is_symlink() => "symbolic link",
        _ if !about.is_file() => "special file",
        _ if about.len() == 0 => "regular empty file",
        _ => "regular file",
    }
}
