//! `cellkeep repl`.

mod entry;
mod ipython;
mod piped;
mod shell;
mod skeleton;
mod typed;

use std::io::IsTerminal;
use std::process::ExitCode;
use std::sync::Arc;

use indicatif::HumanBytes;

use super::console::{Stdout, Streams, Wait};
use super::flags::Attended;
use super::signals::Signals;
use super::{CommandError, table};
use crate::api::{Notebook, Session, Verdict, runnable_language};
use crate::bundle::Task;
use crate::language::Language;
use crate::workspace::{files_below, sized_files};

const HELP: &str = "\
%vars           List the session's variables
%files          List its files, and say where they are
%language NAME  Go on in another language, on the same files
%exit           Leave, as Ctrl-D does. The session stays stored

In Python, other lines that begin with % or ! are IPython's; %lsmagic lists them.
Ctrl-C stops a cell, or drops what you were typing. An empty line ends a Python
block, and two end any entry. Figures are saved among the session's files.";

#[derive(clap::Args)]
pub(super) struct Repl {
    #[command(flatten)]
    attended: Attended,
}

/// Where code comes from.
trait EntrySource {
    /// The next cell or command, or `None` at the end.
    fn next(&mut self, language: &Language) -> Result<Option<String>, CommandError>;
}

/// How an entry ended, or a series of them. As a number it is the status of the process.
#[derive(Clone, Copy, PartialEq, Eq)]
enum EntryStatus {
    Succeeded = 0,
    Failed = 1,
}

struct Prompt {
    session: Session,
    language: &'static Language,
    timeout: Option<f64>,
    streams: Arc<Streams>,
    has_run_code: bool,
}

impl Repl {
    pub(super) fn run(self, signals: Signals) -> Result<ExitCode, CommandError> {
        let Attended { session: stored, language, timeout, .. } = &self.attended;
        let notebook = Notebook::with(self.attended.config()?.settings()?)?;
        let session = match stored {
            Some(id) => notebook.session(id)?,
            None => notebook.start_session_in(language.unwrap_or(Language::default()))?,
        };
        let streams = Streams::new(Some(session.workspace()), signals)?;
        let language = language.unwrap_or(session.language());
        let mut prompt = Prompt {
            session,
            language,
            timeout: *timeout,
            streams: streams.clone(),
            has_run_code: false,
        };
        let status = if std::io::stdin().is_terminal() {
            streams.say(format_args!(
                "session {}, in {}. %help lists the commands.",
                prompt.session.id(),
                language.name
            ));
            typed::Typed::new(notebook.history_file())
                .and_then(|mut typed| prompt.serve(&mut typed))
                .map(|_| 0)
        } else {
            let served = prompt.serve(&mut piped::Piped::new(streams.clone()));
            served.map(|overall| streams.signals.status().unwrap_or(overall as u8))
        };
        if stored.is_none() {
            prompt.leave_new_session()?;
        }
        streams.flush(Wait::UntilSignalled)?;
        Ok(status?.into())
    }
}

/// Whether a word that begins with `%` is Python's, and not one of the prompt's commands.
fn is_magic(language: &Language, word: &str) -> bool {
    language.name == "python3"
        && !["%exit", "%files", "%help", "%language", "%vars"].contains(&word)
}

impl Prompt {
    /// Serves entries until there are no more. The series has failed if any of them did.
    fn serve(&mut self, source: &mut dyn EntrySource) -> Result<EntryStatus, CommandError> {
        let mut overall = EntryStatus::Succeeded;
        while self.streams.flush(Wait::UntilSignalled)? == Stdout::Open {
            self.streams.signals.forget();
            let Some(entry) = source.next(self.language)? else { break };
            let done = match entry.split_whitespace().collect::<Vec<_>>()[..] {
                [] => continue,
                ["%exit" | "exit" | "exit()" | "quit" | "quit()" | ".exit" | ".quit"] => break,
                ["%help"] => self.print(HELP),
                ["%vars"] => self.list_variables(),
                ["%files"] => self.list_files(),
                ["%language", name] => self.change_language(name),
                [word, ..] if word.starts_with('%') && is_magic(self.language, word) => {
                    // The empty lines that ended a cell magic are no part of its body.
                    self.run_cell(entry.trim_end().into())
                }
                // In Ruby such a word may begin a literal.
                [word, ..] if word.starts_with('%') && self.language.name != "ruby" => {
                    Err(format!("{:?} is not a command; %help lists them", entry.trim()).into())
                }
                _ => self.run_cell(entry),
            };
            if !matches!(
                done.inspect_err(|error| self.streams.say(error)),
                Ok(EntryStatus::Succeeded)
            ) {
                overall = EntryStatus::Failed;
            }
            self.streams.end_line();
        }
        Ok(overall)
    }

    fn run_cell(&mut self, code: String) -> Result<EntryStatus, CommandError> {
        self.has_run_code = true;
        let outcome =
            self.streams.run(&self.session, self.language, Task::Cell { code }, self.timeout)?;
        if let Some(result) = outcome.result {
            self.streams.end_line();
            self.streams.print(result);
        }
        Ok(match outcome.verdict {
            Verdict::Finished => EntryStatus::Succeeded,
            _ => EntryStatus::Failed,
        })
    }

    fn change_language(&mut self, name: &str) -> Result<EntryStatus, CommandError> {
        self.language = runnable_language(name)?;
        Ok(EntryStatus::Succeeded)
    }

    fn list_variables(&self) -> Result<EntryStatus, CommandError> {
        self.streams.await_turn(&self.session);
        let variables = self.session.variables()?.into_iter();
        self.session.take_untold().iter().for_each(|notice| self.streams.say(notice));
        let listed =
            table(variables.map(|each| [each.language, each.name, each.type_name, each.summary]));
        self.print(if listed.is_empty() { "There are no variables." } else { &listed })
    }

    fn list_files(&self) -> Result<EntryStatus, CommandError> {
        let folder = self.session.workspace();
        let sized = sized_files(&folder)?
            .into_iter()
            .map(|(name, size)| [name, HumanBytes(size).to_string()]);
        self.print(&format!("{}\n{}", folder.display(), table(sized)))
    }

    fn print(&self, text: &str) -> Result<EntryStatus, CommandError> {
        self.streams.print(text.trim_end());
        Ok(EntryStatus::Succeeded)
    }

    fn leave_new_session(self) -> Result<(), CommandError> {
        let id = self.session.id();
        if self.has_run_code {
            self.streams.say(format_args!("to go on later: cellkeep repl --session {id}"));
        } else if self.session.variables()?.is_empty()
            && files_below(&self.session.workspace())?.is_empty()
        {
            self.session.remove()?;
        }
        Ok(())
    }
}
