//! GNU's patch, as it behaves with no terminal to ask.

mod apply;
mod body;
mod files;
mod header;
mod hunk;
mod options;

use std::fs;
use std::io::Write;
use std::path::Path;

use posix::os::unix::fs::MetadataExt;
use support::error::complain;
use support::quote;
use support::stdio::{self, Stdout};

use crate::Result;
use apply::{Outcome, Patch};
use body::Reader;
use files::{Collected, Paths, with_suffix};
use header::Header;
use options::Options;

const LINK_MODE: u32 = 0o120_000;

struct Patcher {
    options: Options,
    collected: Collected,
    /// With `-o -`, the real standard output. Messages then go to standard error.
    result: Option<fs::File>,
}

pub fn main() -> Result<i32> {
    let options = Options::parse()?;
    let mut result = None;
    if options.output.as_deref() == Some("-".as_ref()) {
        result = Some(posix::host::dup(1)?.into());
        stdio::send_stdout_to_stderr();
    }
    let mut patcher = Patcher { options, collected: Collected::default(), result };
    patcher.run().map_err(|error| format!("**** {error}").into())
}

impl Patcher {
    fn run(&mut self) -> Result<i32> {
        let path = self.options.patch.as_deref().unwrap_or("-".as_ref());
        let text = stdio::read(path)
            .map_err(|error| format!("Can't open patch file {} : {error}", path.display()))?;
        let lines = Vec::from_iter(text.split_inclusive(|byte| *byte == b'\n'));
        if lines.last().is_some_and(|last| !last.ends_with(b"\n") && !last.starts_with(b"\\")) {
            return Err("patch unexpectedly ends in middle of line: add a newline".into());
        }
        let (mut reader, mut status) = (Reader { lines, next: 0, strips_cr: false }, None);
        while let Some(header) = Header::read(&mut reader, self.options.strip) {
            // GNU's patch takes such a hunk for prose. It follows one whose counts were too low.
            if !header.has_names && self.options.file.is_none() {
                reader.next += 1;
                complain(format_args!("ignoring the hunk at line {}: it has no file", reader.next));
                continue;
            }
            reader.strips_cr = header.has_cr && !self.options.binary;
            if reader.strips_cr && !self.options.silent {
                writeln!(Stdout, "(Stripping trailing CRs from patch; use --binary to disable.)")?;
            }
            let (mut hunks, mut fault) = (Vec::new(), None);
            while let Some(format) = reader.format().filter(|f| Some(*f) == header.format)
                && fault.is_none()
            {
                match reader.hunk(format) {
                    Ok(hunk) => hunks.push(hunk),
                    Err(error) => fault = Some(error),
                }
            }
            let mut patch = Patch { header, hunks, is_reversed: false, is_skipped: false };
            if self.options.reverse {
                patch.reverse();
            }
            let has_worked = match files::choose(&patch, &self.options)? {
                Some(paths) => self.patch_file(&mut patch, &paths, fault.map_or(Ok(()), Err))?,
                None => {
                    self.report_no_file(&patch, &reader)?;
                    fault.map_or(Ok(false), Err)?
                }
            };
            status = status.max(Some(i32::from(!has_worked)));
        }
        let status = status.or(text.is_empty().then_some(0));
        Ok(status.ok_or("Only garbage was found in the patch input.")?)
    }

    fn report_no_file(&self, patch: &Patch, reader: &Reader) -> Result<()> {
        let (options, lines) = (&self.options, patch.header.lines.clone());
        if !options.silent {
            let line = lines.end + usize::from(patch.header.format.is_some());
            writeln!(Stdout, "can't find file to patch at input line {line}")?;
            if patch.header.format != Some(body::Format::Normal) {
                let did =
                    if options.strip.is_some() { "used the wrong" } else { "should have used the" };
                writeln!(Stdout, "Perhaps you {did} -p or --strip option?")?;
            }
        }
        if !lines.is_empty() {
            let rule = "-".repeat(26);
            writeln!(Stdout, "The text leading up to this was:\n{rule}")?;
            reader.lines[lines].iter().try_for_each(|l| Stdout.write_all(&[b"|", *l].concat()))?;
            writeln!(Stdout, "{rule}")?;
        }
        if options.force || options.batch {
            writeln!(Stdout, "No file to patch.  Skipping patch.")?;
        } else {
            let last = if options.silent { "" } else { "\nSkipping patch." };
            writeln!(Stdout, "File to patch: \nSkip this patch? [y] {last}")?;
        }
        if !patch.hunks.is_empty() {
            writeln!(Stdout, "{} ignored", tally(patch.hunks.len(), patch))?;
        }
        Ok(())
    }

    /// Gives whether all of it worked. `soundness` is the fault in the patch's text, if any.
    fn patch_file(
        &mut self,
        patch: &mut Patch,
        paths: &Paths,
        soundness: Result<()>,
    ) -> Result<bool> {
        let about = fs::symlink_metadata(&paths.source).ok();
        let (name, options) = (quote(&paths.source), &self.options);
        let is_link = patch.header.sides.iter().any(|side| side.mode == Some(LINK_MODE));
        if patch.header.is_binary {
            writeln!(Stdout, "File {name}: git binary diffs are not supported.")?;
            return Ok(false);
        } else if is_link || about.as_ref().is_some_and(|about| !about.is_file()) {
            writeln!(Stdout, "File {name} is not a regular file -- refusing to patch")?;
            return Ok(false);
        }
        let text = files::read(&paths.source)?;
        let is_void = |side| patch.hunks.first().is_some_and(|hunk| hunk.is_void(side));
        let surprise = match &patch.header.sides {
            [old, _] if old.is_absent && !text.is_empty() => Some(("create", "already exists")),
            [_, new] if (new.is_absent || is_void(1)) && about.is_none() => {
                Some(("delete", "does not exist"))
            }
            _ if is_void(1) && text.is_empty() => Some(("empty out", "is already empty")),
            _ => None,
        };
        if let Some((action, state)) = surprise {
            let when = if patch.is_reversed { ", when reversed," } else { "" };
            let reason =
                format!("The next patch{when} would {action} the file {name},\nwhich {state}!");
            patch.doubt(&reason, options)?;
        }
        if patch.is_skipped {
            if !patch.hunks.is_empty() {
                writeln!(Stdout, "{} ignored", tally(patch.hunks.len(), patch))?;
            }
            return soundness.map(|()| false);
        }
        let target = options.output.clone().unwrap_or(paths.target.clone());
        self.announce(patch, &paths.source, &target)?;
        let outcome = patch.apply(&text, options)?;
        soundness?;
        if about.is_none() && outcome.failures > 0 && !patch.is_skipped && !options.dry_run {
            return Err(format!("Can't reopen file {name} : No such file or directory").into());
        }

        let is_deleted = patch.header.sides[1].is_absent && !patch.is_skipped;
        let is_left = is_deleted && !outcome.text.is_empty() && options.output.is_none();
        if is_left {
            writeln!(Stdout, "Not deleting file {name} as content differs from patch")?;
        }
        if !options.dry_run && !patch.is_skipped {
            self.save(patch, paths, &text, &outcome, about.map(|about| about.mode()))?;
        }
        if outcome.failures > 0 {
            self.reject(patch, &target, &outcome)?;
        }
        Ok(outcome.failures == 0 && !is_left)
    }

    fn announce(&self, patch: &Patch, source: &Path, target: &Path) -> Result<()> {
        let verb = if self.options.dry_run { "checking" } else { "patching" };
        let origin = match &patch.header {
            _ if source == target => String::new(),
            Header { is_rename: true, .. } => format!(" (renamed from {})", source.display()),
            Header { is_copy: true, .. } => format!(" (copied from {})", source.display()),
            _ => format!(" (read from {})", source.display()),
        };
        if !self.options.silent {
            writeln!(Stdout, "{verb} file {}{origin}", quote(target))?;
        }
        Ok(())
    }

    fn save(
        &mut self,
        patch: &Patch,
        Paths { source, target }: &Paths,
        old_text: &[u8],
        outcome: &Outcome,
        old_mode: Option<u32>,
    ) -> Result<()> {
        let (options, new) = (&self.options, &patch.header.sides[1]);
        if let Some(result) = &mut self.result {
            return Ok(result.write_all(&outcome.text)?);
        } else if let Some(output) = &options.output {
            return self.collected.append(output, &outcome.text);
        }
        let backup = with_suffix(target, &options.suffix);
        let wants_backup = options.backup || options.backup_if_mismatch && outcome.is_inexact;
        if self.collected.claim(&backup) && wants_backup {
            files::replace(&backup, old_text, old_mode)?;
        }
        if outcome.text.is_empty() && (new.is_absent || options.remove_empty) {
            return files::remove(source);
        }
        files::replace(target, &outcome.text, new.mode.or(old_mode))?;
        if patch.header.is_rename && source != target { files::remove(source) } else { Ok(()) }
    }

    fn reject(&mut self, patch: &Patch, target: &Path, outcome: &Outcome) -> Result<()> {
        let fate = if patch.is_skipped { "ignored" } else { "FAILED" };
        write!(Stdout, "{} {fate}", tally(outcome.failures, patch))?;
        let path = self.options.rejects.clone().unwrap_or(with_suffix(target, ".rej"));
        if !self.options.dry_run && path.as_os_str() != "-" {
            write!(Stdout, " -- saving rejects to file {}", quote(&path))?;
            if patch.header.format != Some(body::Format::Unified) {
                complain("the rejects are in the unified format, unlike the patch");
            }
            let mut text = Vec::new();
            for (mark, side) in [b"--- ", b"+++ "].into_iter().zip(&patch.header.sides) {
                let name = side.path.as_deref().unwrap_or("/dev/null".as_ref()).as_os_str();
                text.extend([mark, name.as_encoded_bytes(), &side.time, b"\n"].concat());
            }
            self.collected.append(&path, &[&text[..], &outcome.rejects].concat())?;
        }
        Ok(writeln!(Stdout)?)
    }
}

fn tally(count: usize, patch: &Patch) -> String {
    let total = patch.hunks.len();
    format!("{count} out of {total} hunk{}", if total == 1 { "" } else { "s" })
}
