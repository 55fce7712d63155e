//! `cellkeep run`.

mod program;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use self::program::{CopyTo, Script};
use super::console::{Streams, Wait};
use super::flags::Attended;
use super::signals::Signals;
use super::{CommandError, plain};
use crate::api::{Notebook, Outcome, Session, Verdict};
use crate::bundle::Task;
use crate::workspace::{MountSpec, files_below};

/// The status when cellkeep itself fails, as with `env` and `timeout`. Programs rarely use it.
pub(super) const NOT_RUN: u8 = 125;
/// As with `timeout`.
const TIMED_OUT: u8 = 124;

#[derive(clap::Args)]
#[command(
    override_usage = "cellkeep run [OPTIONS] FILE [ARGS]...\n       cellkeep run [OPTIONS] -c CODE [ARGS]..."
)]
pub(super) struct Run {
    /// The file to run, or `-` to read it from standard input, and then the program's arguments
    #[arg(value_name = "FILE", trailing_var_arg = true, required_unless_present = "code")]
    words: Vec<OsString>,
    /// Run this code, in place of a file
    #[arg(short, value_name = "CODE", allow_hyphen_values = true)]
    code: Option<String>,
    /// With --session: run in a new interpreter, which sees the session's files but not its variables
    #[arg(long, requires = "session")]
    fresh: bool,
    /// Let the code read and write this folder as its working folder
    #[arg(long, value_name = "DIR", conflicts_with = "session")]
    workspace: Option<PathBuf>,
    #[command(flatten)]
    attended: Attended,
}

impl Run {
    pub(super) fn run(
        self,
        listen: impl FnOnce() -> Result<Signals, CommandError>,
    ) -> Result<ExitCode, CommandError> {
        // Until there is something to tidy, a signal may end the process: this can wait on a terminal.
        let program = Script::read(self.code.as_deref(), &self.words)?;
        let signals = listen()?;
        let mut config = self.attended.config()?;
        config.mounts.extend(self.workspace.clone().map(MountSpec::workspace));
        let mut settings = config.settings()?;
        let Some(id) = &self.attended.session else {
            let language = program.language(self.attended.language, None)?;
            let copy_to = if self.workspace.is_some() { CopyTo::Mount } else { CopyTo::Workspace };
            let placed = program.place(language, &config.mounts, copy_to, &mut settings)?;
            let session = Notebook::with(settings)?.start_session_in(language)?;
            let streams = Streams::new(self.workspace.clone(), signals)?;
            let ran = placed
                .task(&program, &session)
                .and_then(|task| streams.run(&session, language, task, self.attended.timeout));
            let kept = keep_what_was_made(session, placed.name_in_workspace(), &program, &streams);
            return finish(ran.and_then(|outcome| kept.map(|()| outcome)), &streams);
        };
        let own = Notebook::with(settings.clone())?.session(id)?;
        let language = program.language(self.attended.language, Some(own.language()))?;
        let streams = Streams::new(Some(own.workspace()), signals)?;
        if !self.fresh {
            let task = Task::Cell { code: program.as_cell()? };
            return finish(streams.run(&own, language, task, self.attended.timeout), &streams);
        }
        let placed = program.place(language, &config.mounts, CopyTo::Mount, &mut settings)?;
        // Opened again, since the program may have added a mount.
        let session = Notebook::with(settings)?.session(own.id())?;
        finish(
            streams.run(
                &session,
                language,
                placed.task(&program, &session)?,
                self.attended.timeout,
            ),
            &streams,
        )
    }
}

/// Ends a session that served one run. If the code left files, they stay as a kept workspace.
fn keep_what_was_made(
    session: Session,
    script: Option<&str>,
    program: &Script,
    streams: &Streams,
) -> Result<(), CommandError> {
    const MOST_NAMED: usize = 10;
    let mut made = files_below(&session.workspace())?;
    let is_unchanged = |name: &str| {
        std::fs::read(session.workspace().join(name)).is_ok_and(|now| now == program.source)
    };
    made.retain(|name| !(Some(&**name) == script && is_unchanged(name)));
    if made.is_empty() {
        session.remove()?;
    } else if let Some(folder) = session.remove_keeping_files()? {
        for name in made.iter().take(MOST_NAMED) {
            streams.say(format_args!("kept {}", folder.join(plain(name)).display()));
        }
        if let Some(more @ 1..) = made.len().checked_sub(MOST_NAMED) {
            streams.say(format_args!("kept {more} more files in {}", folder.display()));
        }
    }
    Ok(())
}

/// Writes out what is left, and gives the status of the process.
fn finish(ran: Result<Outcome, CommandError>, streams: &Streams) -> Result<ExitCode, CommandError> {
    let timed_out = ran.as_ref().is_ok_and(|outcome| outcome.verdict == Verdict::TimedOut);
    let flushed = streams.flush(if timed_out { Wait::Briefly } else { Wait::UntilSignalled });
    if let Some(status) = streams.signals.status() {
        return Ok(status.into());
    }
    let outcome = ran?;
    flushed?;
    Ok(if timed_out { TIMED_OUT } else { outcome.exit_code.to_le_bytes()[0] }.into())
}
