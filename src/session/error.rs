//! Why a call was not carried out.
//!
//! An error carries its data, and displays as a sentence on its cause. What to do about it depends
//! on who is asking, so each face adds its own remedy.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use super::conversations::MAX_NAME;
use super::editing::EditError;
use super::snapshots::MAX_LABEL;
use crate::kernel::KernelError;
use crate::packages::InstallError;
use crate::sandbox::Reason;
use crate::store::{AiSessionId, StoreError};
use crate::workspace::{Errno, Exceeded, FileError, PathError};

/// A `String` that names something is as the client wrote it, and may be of any length.
#[derive(Debug, thiserror::Error)]
pub(crate) enum SessionError {
    // Waiting.
    #[error("{limit} calls are already waiting (the limit `waiting_cells`).")]
    TooManyWaiting { limit: u64 },
    #[error("The session stayed busy with other work, so nothing was done.")]
    Busy,
    #[error("The call was cancelled, or its session or server stopped, before anything was done.")]
    Cancelled,
    #[error("No thread could be started for the cell: {0}.")]
    NoThread(io::Error),
    #[error("The call failed on a fault in cellkeep itself.")]
    Panicked,

    // Jobs.
    #[error("There is no language {}.", quoted(name))]
    UnknownLanguage { name: String, nearest: &'static str },
    #[error("{language} code cannot run here: there is no runtime for it.")]
    NoRuntime { language: &'static str, runnable: Vec<&'static str> },
    #[error("The code is {bytes} bytes, and a cell may be {limit_kb} KiB (the limit `code_kb`).")]
    CodeTooLarge { bytes: usize, limit_kb: u64 },
    #[error(
        "`timeout` is {asked}, but must be above 0 and at most {longest} seconds (the limit \
         `max_timeout_seconds`)."
    )]
    BadTimeout { asked: f64, longest: u64, default: u64 },
    #[error("`{option}` is {asked}, but may be at most {most} (the limit `{limit}`).")]
    OptionTooLarge {
        option: &'static str,
        asked: u64,
        default: u64,
        limit: &'static str,
        most: u64,
    },
    #[error(transparent)]
    Kernel(KernelError),
    /// An inspection failed after it had found lost cells in other languages. A loss is reported
    /// only once, so their notices go with the error.
    #[error("{cause}{}", describe_losses(losses))]
    AfterLosses { cause: Box<SessionError>, losses: Vec<Loss> },

    // Sessions.
    /// Another conversation's session gives the same error, which hides that it exists.
    #[error("There is no session {} in this conversation.", quoted(.0))]
    UnknownSession(String),
    #[error("{} is not a session id.", quoted(.0))]
    NotASessionId(String),
    #[error(
        "`session_id` is missing, and this call belongs to no AI session that could supply one."
    )]
    NoSessionNamed,
    #[error("There are {limit} sessions already (the limit `sessions`).")]
    TooManySessions { limit: u64 },
    /// The damaged record has been removed, so this is reported once.
    #[error(
        "This conversation's default session cannot be found, and this call was not carried out: {0}."
    )]
    DefaultSessionLost(StoreError),

    // AI sessions.
    #[error("There is no AI session {}.", quoted(.0))]
    UnknownAiSession(String),
    #[error("The AI session \"{0}\" has ended.")]
    AiSessionEnded(AiSessionId),
    #[error("This call belongs to no AI session.")]
    NoAiSession,
    #[error("There are {limit} AI sessions already (the limit `ai_sessions`).")]
    TooManyAiSessions { limit: u64 },
    #[error("`{argument}` {} is longer than {MAX_NAME} bytes.", quoted(text))]
    NameTooLong { argument: &'static str, text: String },
    /// The damaged record has been removed, so this is reported once.
    #[error(
        "This conversation's AI session cannot be found, and this call was not carried out: {0}."
    )]
    AiSessionLost(StoreError),

    // Snapshots.
    #[error("This session has no snapshot {}.", quoted(.0))]
    UnknownSnapshot(String),
    #[error("The label {} is longer than {MAX_LABEL} characters.", quoted(.0))]
    LabelTooLong(String),
    #[error("The session has {limit} snapshots already (the limit `snapshots`).")]
    TooManySnapshots { limit: u64 },

    // History.
    #[error("The extension of {} names no format. A notebook ends in .ipynb, and a script in one of {}.", quoted(path), scripts.join(", "))]
    UnknownExportFormat { path: String, scripts: Vec<String> },
    #[error("The session's history has no cells, so nothing was exported.")]
    EmptyHistory,
    #[error("No history has that figure.")]
    UnknownFigure,

    // Background runs.
    #[error("There is no run {} in this conversation.", quoted(id))]
    UnknownRun { id: String, keep_seconds: u64 },
    #[error("This server holds {limit} runs already (the limit `runs`).")]
    TooManyRuns { limit: u64 },
    #[error("This server holds {limit_mb} MiB of runs' results already (the limit `runs_mb`).")]
    RunResultsTooLarge { limit_mb: u64 },
    #[error("The run has been asked to stop, but has not yet done so.")]
    RunNotStopped,

    // Files.
    #[error("The path {} {why}.", quoted(path))]
    BadPath { path: String, why: PathError },
    #[error("The path {} leads out of the workspace.", quoted(.0))]
    OutsideWorkspace(String),
    #[error("{} {problem}.", quoted(path))]
    File { path: String, problem: FileProblem },
    #[error("The name {} is not UTF-8, so the file cannot be run.", quoted(.0))]
    ScriptNameNotUtf8(String),
    #[error("No workspace has that token.")]
    UnknownToken,
    #[error("{}", error.describe(path))]
    Edit { path: String, error: EditError },
    #[error("Nothing was written: {0}.")]
    Quota(Exceeded),

    // Packages.
    #[error("{} was not installed: this server does not allow installing packages.", quoted(.0))]
    InstallNotAllowed(String),
    /// The face that installs packages words the details.
    #[error("The package was not installed.")]
    Install(InstallError),

    // The state folder.
    #[error("The disk that holds the state folder is full: {0}.")]
    DiskFull(io::Error),
    #[error("The state folder could not be used: {0}.")]
    Io(io::Error),
    #[error("Nothing was done: {0}.")]
    LockStuck(StoreError),
    #[error("{0}.")]
    NewerFormat(StoreError),
    #[error("{0}.")]
    DamagedRecord(StoreError),
}

/// The notices of an inspection that found lost cells.
#[derive(Debug)]
pub(crate) struct Loss {
    pub(super) language: &'static str,
    pub(super) notices: Vec<String>,
}

fn describe_losses(losses: &[Loss]) -> String {
    let describe = |loss: &Loss| format!(" Also, in {}: {}", loss.language, loss.notices.join(" "));
    losses.iter().map(describe).collect()
}

/// What is wrong with a file that a client named. It displays as the words that follow the path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum FileProblem {
    #[error("leads out of the workspace, and into none of /tmp, /packages and the mounts")]
    Outside,
    #[error("does not exist")]
    NotFound,
    #[error("is a folder, not a file")]
    IsFolder,
    #[error("has a file where a folder is needed")]
    NotFolder,
    #[error("is too long, or is not a valid name on this system")]
    BadName,
    #[error("is in a read-only folder")]
    ReadOnly,
    #[error("is protected, is a special file, or is a link that leads out of its folder")]
    Protected,
    #[error("could not be written, because its disk is full")]
    DiskFull,
}

/// Why a state folder could not be opened.
#[derive(Debug, thiserror::Error)]
pub(crate) enum OpenError {
    #[error("cannot use the state folder {}: {error}", folder.display())]
    Folder { folder: PathBuf, error: io::Error },
    #[error(transparent)]
    Store(StoreError),
    #[error("cannot start the WebAssembly engine: {0:#}")]
    Engine(wasmtime::Error),
}

impl SessionError {
    /// For a call that was stopped while it was still waiting for its session.
    pub(super) fn gave_up(reason: Reason) -> Self {
        match reason {
            Reason::Timeout => Self::Busy,
            Reason::Cancelled => Self::Cancelled,
        }
    }

    /// For a file operation that failed. `path` is as the client wrote it.
    pub(super) fn file(path: &str, error: impl Into<FileError>) -> Self {
        let problem = match error.into() {
            FileError::Refused(limit) => return limit.into(),
            FileError::Outside => FileProblem::Outside,
            FileError::Failed(errno) => match errno {
                Errno::NotFound => FileProblem::NotFound,
                Errno::IsFolder => FileProblem::IsFolder,
                Errno::NotFolder | Errno::Exists => FileProblem::NotFolder,
                Errno::NameTooLong | Errno::Invalid => FileProblem::BadName,
                Errno::ReadOnly => FileProblem::ReadOnly,
                Errno::Access | Errno::NotPermitted | Errno::Loop => FileProblem::Protected,
                Errno::NoSpace | Errno::Quota | Errno::TooBig => FileProblem::DiskFull,
                _ => return Self::Io(io::Error::other(format!("{}: {errno}", quoted(path)))),
            },
        };
        Self::File { path: path.into(), problem }
    }
}

impl From<io::Error> for SessionError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                Self::DiskFull(error)
            }
            _ => Self::Io(error),
        }
    }
}

impl From<StoreError> for SessionError {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Io(error) => error.into(),
            StoreError::Busy(reason) => Self::gave_up(reason),
            StoreError::Stuck(_) => Self::LockStuck(error),
            StoreError::Newer { .. } => Self::NewerFormat(error),
            StoreError::Damaged { .. } => Self::DamagedRecord(error),
        }
    }
}

impl From<KernelError> for SessionError {
    fn from(error: KernelError) -> Self {
        match error {
            KernelError::Store(error) => error.into(),
            _ => Self::Kernel(error),
        }
    }
}

impl From<Exceeded> for SessionError {
    fn from(limit: Exceeded) -> Self {
        match limit {
            Exceeded::Unknown(error) => error.into(),
            _ => Self::Quota(limit),
        }
    }
}

impl From<InstallError> for SessionError {
    fn from(error: InstallError) -> Self {
        Self::Install(error)
    }
}

/// A client's text for a message: in quotes, and never long.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(120) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
