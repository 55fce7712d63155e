//! `cellkeep sessions`.

use std::process::ExitCode;

use indicatif::HumanBytes;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};
use serde_json::json;

use super::{CommandError, folders, print, table};
use crate::session::{Inventory, ItemStatus, RemovalMode, StoredItem, open_store, quoted};
use crate::store::{Store, StoreError};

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
        let store = &open_store(&folders::state()?)?;
        match self.action.as_ref().unwrap_or(&Action::List) {
            Action::List => self.list(store),
            Action::Path { id } => self.path(store, id),
            Action::Remove { ids } => {
                // All are found first, so that a mistyped id deletes nothing.
                let found = ids.iter().map(|id| self.find(store, id)).collect::<Result<_, _>>()?;
                self.remove(store, found, None, RemovalMode::Remove)
            }
            Action::Prune { older_than, dry_run } => {
                let cutoff = Timestamp::now().checked_sub(*older_than).unwrap_or(Timestamp::MIN);
                let mut old = if self.kept {
                    Inventory(store).all_kept()?
                } else {
                    Inventory(store).all_sessions()?
                };
                old.retain(|item| item.last_used <= cutoff);
                let mode = if *dry_run { RemovalMode::DryRun } else { RemovalMode::Remove };
                self.remove(store, old, Some(cutoff), mode)
            }
        }?;
        Ok(ExitCode::SUCCESS)
    }

    fn list(&self, store: &Store) -> Result<(), CommandError> {
        let mut all = if self.kept { Vec::new() } else { Inventory(store).all_sessions()? };
        all.extend(Inventory(store).all_kept()?);
        all.sort_by_key(|item| item.last_used);
        if self.json {
            return print(&format!(
                "{:#}\n",
                serde_json::to_value(&all).map(|all| json!({"sessions": all}))?
            ));
        }
        let heading = ["ID", "STATUS", "LAST USED", "SIZE", "AI SESSION"].map(String::from);
        print(&table(std::iter::once(heading).chain(all.iter().map(row))))
    }

    fn path(&self, store: &Store, id: &str) -> Result<(), CommandError> {
        let live = if self.kept { None } else { store.session_called(id).ok().flatten() };
        let folder = match live {
            Some(record) => store.workspace(&record.id),
            None => match Inventory(store).kept_workspace(id)? {
                Some(kept) => kept.workspace,
                None => self.find(store, id)?.workspace,
            }
            .ok_or_else(|| format!("{id} was stopped, and its files were not kept"))?,
        };
        if self.json {
            return print(&format!("{:#}\n", json!({"workspace": serde_json::to_value(&folder)?})));
        }
        print(&format!("{}\n", folder.display()))
    }

    fn find(&self, store: &Store, id: &str) -> Result<StoredItem, CommandError> {
        let session = if self.kept { None } else { Inventory(store).session(id)? };
        let found =
            if session.is_some() { session } else { Inventory(store).kept_workspace(id)? };
        let what = if self.kept { "kept workspace" } else { "session" };
        found.ok_or_else(|| {
            let folder = store.root().display();
            format!("there is no {what} {} in {folder}; `cellkeep sessions list` shows those that exist", quoted(id)).into()
        })
    }

    /// With a `cutoff`, a session that is in use is only passed over. Without, that is a failure.
    fn remove(
        &self,
        store: &Store,
        chosen: Vec<StoredItem>,
        cutoff: Option<Timestamp>,
        mode: RemovalMode,
    ) -> Result<(), CommandError> {
        let dry_run = mode == RemovalMode::DryRun;
        let (mut removed, mut busy, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        for item in chosen {
            match Inventory(store).remove(&item, cutoff.unwrap_or(Timestamp::MAX), mode) {
                Ok(true) => removed.push(item),
                Ok(false) => {}
                Err(StoreError::Busy(_)) if cutoff.is_some() => busy.push(item.id),
                Err(StoreError::Busy(_)) => {
                    failures.push(format!("{} was not removed: a cell is running in it", item.id))
                }
                Err(error) => failures.push(format!("{} was not removed: {error}", item.id)),
            }
        }
        let mut ended = 0;
        if let Some(cutoff) = cutoff.filter(|_| !self.kept) {
            if !dry_run {
                Inventory(store).forget_ended_conversations(cutoff)?;
            }
            ended = Inventory(store).end_unused_conversations(cutoff, &removed, mode)?;
        }
        let bytes = removed.iter().map(|item| item.bytes).sum();
        if self.json {
            let removed = serde_json::to_value(&removed)?;
            let report = json!({"dry_run": dry_run, "removed": removed, "bytes": bytes, "busy": busy, "ai_sessions_ended": ended});
            print(&format!("{report:#}\n"))?;
        } else {
            let verb = if dry_run { "Would remove" } else { "Removed" };
            let busy: String = busy
                .iter()
                .map(|id| format!("Passed over {id}: a cell is running in it.\n"))
                .collect();
            let ended = match (ended, dry_run) {
                (0, _) => String::new(),
                (_, true) => format!("Would end {ended} unused AI sessions.\n"),
                (_, false) => format!("Ended {ended} unused AI sessions.\n"),
            };
            print(&format!(
                "{}{busy}{ended}{verb} {} ({}).\n",
                table(removed.iter().map(row)),
                removed.len(),
                HumanBytes(bytes)
            ))?;
        }
        if failures.is_empty() { Ok(()) } else { Err(failures.join("; ").into()) }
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
