//! Entries that a person types, with line editing and history.

use std::path::PathBuf;

use rustyline::completion::Completer;
use rustyline::config::Behavior;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{Config, Context, Editor};

use super::EntrySource;
use super::entry::Entry;
use crate::cli::CommandError;
use crate::language::Language;

const HISTORY_ENTRIES: usize = 1000;

pub(super) struct Typed {
    editor: Editor<Indenter, FileHistory>,
    history: PathBuf,
}

impl Typed {
    pub(super) fn new(history: PathBuf) -> Result<Self, CommandError> {
        // The prompt stays on the terminal when standard output is sent elsewhere.
        let config = Config::builder()
            .max_history_size(HISTORY_ENTRIES)?
            .behavior(Behavior::PreferTerm)
            .history_ignore_space(true)
            .completion_type(rustyline::CompletionType::List);
        let mut editor = Editor::with_config(config.build())?;
        editor.set_helper(Some(Indenter));
        if history.exists()
            && let Err(error) = editor.load_history(&history)
        {
            tracing::warn!("cannot read the history {}: {error}", history.display());
        }
        Ok(Self { editor, history })
    }

    /// Saved at once, since the terminal may be closed. rustyline keeps the file from other users.
    fn remember(&mut self, entry: &str) {
        let added = self.editor.add_history_entry(entry.trim_end());
        if let Err(error) = added.and_then(|_| self.editor.append_history(&self.history)) {
            tracing::warn!("cannot write the history {}: {error}", self.history.display());
        }
    }
}

impl EntrySource for Typed {
    fn next(&mut self, language: &Language) -> Result<Option<String>, CommandError> {
        let first = format!("{}> ", language.extensions.first().unwrap_or(&language.name));
        let further = format!("{} ", ".".repeat(first.len() - 1));
        let (mut text, mut empty_lines) = (String::new(), 0);
        loop {
            match self.editor.readline(if text.is_empty() { &first } else { &further }) {
                Ok(line) => {
                    empty_lines = if line.trim().is_empty() { empty_lines + 1 } else { 0 };
                    text = text + &line + "\n";
                }
                Err(ReadlineError::Eof) if text.is_empty() => return Ok(None),
                Err(ReadlineError::Interrupted | ReadlineError::Eof) => {
                    return Ok(Some(String::new()));
                }
                Err(error) => return Err(format!("cannot read the terminal: {error}").into()),
            }
            let needed = match Entry::of(language, &text) {
                Entry::Whole => 0,
                Entry::Block => 1,
                Entry::Open => 2,
            };
            if empty_lines >= needed {
                self.remember(&text);
                return Ok(Some(text));
            }
        }
    }
}

/// Makes Tab indent.
struct Indenter;

impl Completer for Indenter {
    type Candidate = &'static str;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<&'static str>)> {
        let before =
            line.get(..at).and_then(|before| before.rsplit('\n').next()).unwrap_or_default();
        Ok((at, before.trim().is_empty().then_some("    ").into_iter().collect()))
    }
}

impl rustyline::hint::Hinter for Indenter {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Indenter {}
impl rustyline::validate::Validator for Indenter {}
impl rustyline::Helper for Indenter {}
