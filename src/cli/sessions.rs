//! `cellkeep sessions`.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use indicatif::HumanBytes;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};
use serde_json::json;

use super::{CommandError, print, table};
use crate::api::{LookupError, Removal, RemovalError, Scope, StateFolder};
use crate::session::{Export, ItemStatus, RemovalMode, StoredItem, quoted};

#[derive(clap::Args)]
pub(super) struct Sessions {
    #[command(subcommand)]
    action: Option<Action>,
    /// Act only on kept workspaces: the files of stopped sessions, and of `cellkeep run`
    #[arg(long, global = true)]
    kept: bool,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the sessions of all conversations, and the kept workspaces. This is the default
    List,
    /// Print the folder that holds a session's files
    Path {
        /// A session, a kept workspace, or an AI session's id or name
        id: String,
    },
    /// Write a session's cells as a Jupyter notebook or a script
    Export {
        /// A session, or an AI session's id or name
        id: String,
        /// Its extension chooses the format: .ipynb, or a language's, such as .py
        file: PathBuf,
    },
    /// Delete sessions or kept workspaces, with their variables, files and snapshots
    Remove {
        /// As `list` shows it
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Delete the sessions that have long been unused and end their AI sessions, or with --kept
    /// delete the kept workspaces
    Prune {
        /// How long, as in 30d, 12h or 2w
        #[arg(long, value_name = "AGE", value_parser = age)]
        older_than: SignedDuration,
        /// Show what would be deleted, and delete nothing
        #[arg(long, short = 'n')]
        dry_run: bool,
    },
}

fn age(text: &str) -> Result<SignedDuration, &'static str> {
    let age =
        text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    age.ok()
        .filter(|age| !age.is_negative())
        .ok_or("write a number and a unit of s, m, h, d or w, as in 30d")
}

impl Sessions {
    pub(super) fn run(self) -> Result<ExitCode, CommandError> {
        let state = &StateFolder::open()?;
        match self.action.as_ref().unwrap_or(&Action::List) {
            Action::List => self.list(state),
            Action::Path { id } => self.path(state, id),
            Action::Export { id, file } => self.export(state, id, file),
            Action::Remove { ids } => self.remove(state, ids),
            Action::Prune { older_than, dry_run } => {
                let mode = if *dry_run { RemovalMode::DryRun } else { RemovalMode::Remove };
                self.prune(state, *older_than, mode)
            }
        }?;
        Ok(ExitCode::SUCCESS)
    }

    /// The scope that `--kept` asks for, or else `usual`.
    fn scope_or(&self, usual: Scope) -> Scope {
        if self.kept { Scope::KeptWorkspaces } else { usual }
    }

    fn list(&self, state: &StateFolder) -> Result<(), CommandError> {
        let mut all = state.list(self.scope_or(Scope::Both))?;
        all.sort_by_key(|item| item.last_used);
        if self.json {
            return print(&format!("{:#}\n", json!({"sessions": serde_json::to_value(&all)?})));
        }
        let heading = ["ID", "STATUS", "LAST USED", "SIZE", "AI SESSION"].map(String::from);
        print(&table(std::iter::once(heading).chain(all.iter().map(row))))
    }

    fn path(&self, state: &StateFolder, id: &str) -> Result<(), CommandError> {
        let found = state.workspace(id, self.scope_or(Scope::Both));
        let folder = found.map_err(|error| self.explain(state, id, error))?;
        if self.json {
            return print(&format!("{:#}\n", json!({"workspace": serde_json::to_value(&folder)?})));
        }
        print(&format!("{}\n", folder.display()))
    }

    fn export(&self, state: &StateFolder, id: &str, file: &Path) -> Result<(), CommandError> {
        let found = if self.kept { None } else { state.export(id, file)? };
        let Some(Export { text, notices }) = found else {
            return Err(match state.find(id, self.scope_or(Scope::Both)) {
                Ok(_) => format!("{id} is not a live session, so it has no history").into(),
                Err(error) => self.explain(state, id, error),
            });
        };
        std::fs::write(file, text)
            .map_err(|error| format!("cannot write {}: {error}", file.display()))?;
        if self.json {
            let report = json!({"file": serde_json::to_value(file)?, "notices": notices});
            return print(&format!("{report:#}\n"));
        }
        let notices: String = notices.into_iter().map(|notice| notice + "\n").collect();
        print(&format!("{notices}Wrote {}.\n", file.display()))
    }

    fn remove(&self, state: &StateFolder, ids: &[String]) -> Result<(), CommandError> {
        let find = |id: &String| {
            let found = state.find(id, self.scope_or(Scope::Both));
            found.map_err(|error| self.explain(state, id, error))
        };
        // All are found first, so that a mistyped id deletes nothing.
        let items = ids.iter().map(find).collect::<Result<_, _>>()?;
        self.report(&state.remove(items), &[], RemovalMode::Remove)
    }

    fn prune(
        &self,
        state: &StateFolder,
        older_than: SignedDuration,
        mode: RemovalMode,
    ) -> Result<(), CommandError> {
        let cutoff = Timestamp::now().checked_sub(older_than).unwrap_or(Timestamp::MIN);
        let mut removal = state.prune(self.scope_or(Scope::Sessions), cutoff, mode)?;
        // No one asked for these by name, so it is no failure that they are in use.
        let busy = removal.failed.extract_if(.., |(_, error)| matches!(error, RemovalError::Busy));
        let passed_over: Vec<String> = busy.map(|(id, _)| id).collect();
        self.report(&removal, &passed_over, mode)
    }

    /// Prints what was removed, and then fails if anything could not be.
    fn report(
        &self,
        removal: &Removal,
        passed_over: &[String],
        mode: RemovalMode,
    ) -> Result<(), CommandError> {
        let Removal { removed, failed, ai_sessions_ended: ended } = removal;
        let bytes = removed.iter().map(|item| item.bytes).sum();
        if self.json {
            let report = json!({
                "dry_run": mode == RemovalMode::DryRun,
                "removed": serde_json::to_value(removed)?,
                "bytes": bytes,
                "busy": passed_over,
                "ai_sessions_ended": ended,
            });
            print(&format!("{report:#}\n"))?;
        } else {
            let (remove, end) = match mode {
                RemovalMode::DryRun => ("Would remove", "Would end"),
                RemovalMode::Remove => ("Removed", "Ended"),
            };
            let mut text = table(removed.iter().map(row));
            for id in passed_over {
                writeln!(text, "Passed over {id}: a cell is running in it.")?;
            }
            if *ended > 0 {
                writeln!(text, "{end} {ended} unused AI sessions.")?;
            }
            writeln!(text, "{remove} {} ({}).", removed.len(), HumanBytes(bytes))?;
            print(&text)?;
        }
        let describe = |(id, error): &(String, RemovalError)| match error {
            RemovalError::Busy => format!("{id} was not removed: a cell is running in it"),
            RemovalError::Store(error) => format!("{id} was not removed: {error}"),
        };
        let failures: Vec<String> = failed.iter().map(describe).collect();
        if failures.is_empty() { Ok(()) } else { Err(failures.join("; ").into()) }
    }

    fn explain(&self, state: &StateFolder, id: &str, error: LookupError) -> CommandError {
        match error {
            LookupError::NotFound => format!(
                "there is no {} {} in {}; `cellkeep sessions list` shows those that exist",
                if self.kept { "kept workspace" } else { "session" },
                quoted(id),
                state.path().display()
            )
            .into(),
            LookupError::FilesNotKept => {
                format!("{id} was stopped, and its files were not kept").into()
            }
            LookupError::Store(error) => error.into(),
        }
    }
}

fn row(item: &StoredItem) -> [String; 5] {
    let status = match item.status {
        ItemStatus::Live => "live",
        ItemStatus::Stopped => "stopped",
        ItemStatus::Damaged => "damaged",
        ItemStatus::Kept => "kept",
    };
    let owner = match &item.ai_session_id {
        Some(owner) if item.default => format!("{owner} (default)"),
        Some(owner) => owner.to_string(),
        None => "-".into(),
    };
    let used = item.last_used.to_zoned_datetime(TimeZone::system()).strftime("%F %R").to_string();
    [item.id.clone(), status.into(), used, HumanBytes(item.bytes).to_string(), owner]
}
