//! The code that `run` was given, and how it gets into the sandbox.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::api::{Session, runnable_language};
use crate::bundle::Task;
use crate::cli::CommandError;
use crate::language::Language;
use crate::session::Settings;
use crate::workspace::{GuestPath, Mount, MountSpec};

/// Where code sees a copy of the program, when the workspace is not ours to put it in.
const SCRIPT_FOLDER: &str = "/script";
const LARGEST: u64 = 256 << 20;

pub(super) struct Script {
    /// Absent for code from the command line or from standard input.
    file: Option<PathBuf>,
    pub(super) source: Vec<u8>,
    args: Vec<String>,
}

/// Where to copy a program that no mount shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CopyTo {
    /// The workspace, which was made for this run.
    Workspace,
    /// A mount of its own, since the workspace holds the user's files.
    Mount,
}

/// Where the guest finds the program.
pub(super) enum ScriptLocation {
    /// In a mount, which may be a folder that we made for it.
    Mounted { path: GuestPath, _copy: Option<TempDir> },
    /// In the workspace, under this name.
    Workspace(String),
}

impl Script {
    pub(super) fn read(code: Option<&str>, words: &[OsString]) -> Result<Self, CommandError> {
        let mut words = words.iter();
        let (file, source) = match code {
            Some(code) => (None, code.into()),
            None => match words.next().filter(|word| *word != "-").map(PathBuf::from) {
                None => (None, read_whole(Ok(std::io::stdin()), &"standard input")?),
                Some(file) => {
                    let source = read_whole(std::fs::File::open(&file), &file.display())?;
                    (Some(file), source)
                }
            },
        };
        let text = |word: &OsString| {
            word.clone().into_string().map_err(|word| format!("the argument {word:?} is not UTF-8"))
        };
        Ok(Self { file, source, args: words.map(text).collect::<Result<_, _>>()? })
    }

    /// The language that was asked for, or else the file's, or else the session's.
    pub(super) fn language(
        &self,
        asked: Option<&'static Language>,
        of_session: Option<&'static Language>,
    ) -> Result<&'static Language, CommandError> {
        let (None, Some(file)) = (asked, &self.file) else {
            return Ok(asked.or(of_session).unwrap_or(Language::default()));
        };
        let told = Language::of_file(&file.to_string_lossy())
            .or_else(|| self.shebang())
            .ok_or_else(|| {
                format!(
                    "the language of {} cannot be told from its name; put --language before it",
                    file.display()
                )
            })?;
        Ok(runnable_language(told.name)?)
    }

    fn shebang(&self) -> Option<&'static Language> {
        let source = self.source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.source);
        let line = source.strip_prefix(b"#!")?.split(|byte| *byte == b'\n').next()?;
        let mut programs = std::str::from_utf8(line)
            .ok()?
            .split_whitespace()
            .filter_map(|word| word.rsplit('/').next());
        programs.find_map(|name| {
            Language::named(name.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit())).ok()
        })
    }

    pub(super) fn as_cell(&self) -> Result<String, CommandError> {
        if let Some(first) = self.args.first() {
            return Err(format!(
                "a session's cell takes no arguments, such as {first:?}; add --fresh to run a program on the session's files, or put cellkeep's own flags first"
            )
            .into());
        }
        let text = std::str::from_utf8(&self.source)
            .map_err(|error| format!("a session's cell must be UTF-8: {error}"))?;
        Ok(text.into())
    }

    /// A file that a mount shows runs from there, among its neighbours. Any other is copied alone.
    pub(super) fn place(
        &self,
        language: &Language,
        mounts: &[MountSpec],
        copy_to: CopyTo,
        settings: &mut Settings,
    ) -> Result<ScriptLocation, CommandError> {
        let given = self
            .file
            .as_deref()
            .and_then(Path::file_name)
            .map_or("main".into(), |name| name.to_string_lossy());
        // The JavaScript runtime tells TypeScript by the extension.
        let is_well_named = given
            .rsplit_once('.')
            .is_some_and(|(_, extension)| language.extensions.contains(&extension));
        if is_well_named && let Some(path) = mounts.iter().find_map(|mount| self.path_in(mount)) {
            return Ok(ScriptLocation::Mounted { path, _copy: None });
        }
        let name = match language.extensions.first() {
            Some(extension) if !is_well_named => format!("{given}.{extension}"),
            _ => given.into(),
        };
        if copy_to == CopyTo::Workspace {
            return Ok(ScriptLocation::Workspace(name));
        }
        let (copy, at) = (tempfile::tempdir()?, GuestPath::root().join(SCRIPT_FOLDER)?);
        if mounts.iter().any(|mount| mount.guest.below(&at).is_some()) {
            return Err(format!(
                "the program is shown at {at}, so choose another path for the mount"
            )
            .into());
        }
        std::fs::write(copy.path().join(&name), &self.source)?;
        let path = at.join(&name)?;
        settings.mounts.push(Mount::read_only(copy.path(), at)?);
        Ok(ScriptLocation::Mounted { path, _copy: Some(copy) })
    }

    fn path_in(&self, mount: &MountSpec) -> Option<GuestPath> {
        let file = self.file.as_ref()?.canonicalize().ok().filter(|file| file.is_file())?;
        let mut parts = file.strip_prefix(mount.host.canonicalize().ok()?).ok()?.iter();
        parts.try_fold(mount.guest.clone(), |path, part| path.join(part.to_str()?).ok())
    }
}

impl ScriptLocation {
    pub(super) fn task(&self, program: &Script, session: &Session) -> Result<Task, CommandError> {
        let path = match self {
            Self::Mounted { path, .. } => path.clone(),
            Self::Workspace(name) => {
                session.write_file(name, &*program.source)?;
                GuestPath::workspace().join(name)?
            }
        };
        Ok(Task::File { path, args: program.args.clone() })
    }

    pub(super) fn name_in_workspace(&self) -> Option<&str> {
        if let Self::Workspace(name) = self { Some(name) } else { None }
    }
}

fn read_whole(
    from: std::io::Result<impl Read>,
    name: &dyn std::fmt::Display,
) -> Result<Vec<u8>, CommandError> {
    let mut bytes = Vec::new();
    from.and_then(|from| from.take(LARGEST + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot read {name}: {error}"))?;
    if bytes.len() as u64 > LARGEST {
        return Err(format!("{name} is too large for a program: over {} MiB", LARGEST >> 20).into());
    }
    Ok(bytes)
}
