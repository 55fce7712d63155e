//! Saving a session's variables and files, and bringing them back.

use std::sync::Arc;

use super::handle::{Handle, Need};
use super::lifecycle::unknown_session;
use super::{Caller, Keeper, Refusal, Result, SessionInfo, quoted};
use crate::language::Language;
use crate::store::{SessionId, SessionLock, Snapshot, SnapshotId, StoreError};
use crate::workspace::Usage;

const MAX_LABEL: usize = 200;

impl Keeper {
    /// Runs `work` with the session locked. Its snapshots may have outlived it.
    async fn with_snapshots<T: Send + 'static>(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        work: impl FnOnce(&Self, &Handle, &SessionLock) -> Result<T> + Send + 'static,
    ) -> Result<(SessionId, T)> {
        let session = self.resolve(caller, session_id, Language::default()).await?;
        let ticket = self.join(Some(&session), Need::Everything, caller)?;
        self.in_turn(ticket, move |keeper, stop| {
            let id = &session.record.id;
            let lock = session
                .lock(&keeper.store, stop)?
                .ok_or_else(|| unknown_session(&id.to_string()))?;
            Ok((id.clone(), work(keeper, &session, &lock)?))
        })
        .await
    }

    pub(crate) async fn save_snapshot(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        label: Option<String>,
    ) -> Result<(SessionId, Snapshot)> {
        if let Some(label) = label.as_ref().filter(|label| label.chars().count() > MAX_LABEL) {
            return Err(Refusal::invalid(
                format!("The label {} is longer than {MAX_LABEL} characters.", quoted(label)),
                "Shorten it.",
            ));
        }
        self.with_snapshots(caller, session_id, move |keeper, session, lock| {
            let (id, limit) = (&session.record.id, keeper.settings.limits.snapshots);
            if !keeper.store.is_live(id) {
                return Err(unknown_session(&id.to_string()));
            }
            if keeper.store.snapshots(lock)?.len() as u64 >= limit {
                return Err(Refusal::exhausted(
                    format!("The session has {limit} snapshots already (the limit `snapshots`)."),
                    "Delete one with action \"delete\".",
                ));
            }
            keeper.check_room_for_copy(&keeper.store.contents(id))?;
            keeper.save_session(id, lock)?;
            let Usage { bytes, files } = session.workspace.totals()?;
            let snapshot = Snapshot {
                snapshot_id: SnapshotId::random()?,
                label,
                created_at: keeper.now(),
                bytes,
                files,
            };
            keeper.store.save_snapshot(lock, &snapshot)?;
            Ok(snapshot)
        })
        .await
    }

    /// The session's snapshots, oldest first.
    pub(crate) async fn snapshots(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
    ) -> Result<(SessionId, Vec<Snapshot>)> {
        self.with_snapshots(caller, session_id, |keeper, _, lock| {
            let mut snapshots = Vec::new();
            for id in keeper.store.snapshots(lock)? {
                snapshots.extend(match keeper.store.snapshot(lock, &id) {
                    Err(StoreError::Damaged { .. }) => Some(damaged_snapshot(id)),
                    read => read?.map(|(snapshot, _)| snapshot),
                });
            }
            snapshots.sort_by_key(|snapshot| snapshot.created_at);
            Ok(snapshots)
        })
        .await
    }

    /// Restores a snapshot as a new session, or with `replace` over the session that it was taken of.
    pub(crate) async fn restore_snapshot(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        snapshot_id: &str,
        replace: bool,
    ) -> Result<(SessionInfo, Snapshot)> {
        let id = SnapshotId::parse(snapshot_id).ok_or_else(|| unknown_snapshot(snapshot_id))?;
        let restored = self.with_snapshots(caller, session_id, move |keeper, session, lock| {
            let (snapshot, source) = keeper
                .store
                .snapshot(lock, &id)?
                .ok_or_else(|| unknown_snapshot(&id.to_string()))?;
            let record = &session.record;
            if !replace {
                return Ok((
                    keeper.describe(
                        keeper.create(record.owner.as_ref(), &record.language, Some(&source))?,
                        None,
                    ),
                    snapshot,
                ));
            }
            keeper.check_room_for_copy(&source)?;
            keeper.store.replace_contents(lock, &source)?;
            keeper.resident.forget(&record.id);
            session.workspace.recount();
            Ok((keeper.describe(record.clone(), None), snapshot))
        });
        Ok(restored.await?.1)
    }

    /// Gives whether there was such a snapshot.
    pub(crate) async fn delete_snapshot(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        snapshot_id: &str,
    ) -> Result<(SessionId, bool)> {
        let id = SnapshotId::parse(snapshot_id).ok_or_else(|| unknown_snapshot(snapshot_id))?;
        self.with_snapshots(caller, session_id, move |keeper, _, lock| {
            Ok(keeper.store.delete_snapshot(lock, &id)?)
        })
        .await
    }
}

/// Stands in a list for a snapshot whose record cannot be read, so that it hides no other.
fn damaged_snapshot(snapshot_id: SnapshotId) -> Snapshot {
    let label = Some("(damaged: it can only be deleted)".into());
    Snapshot { snapshot_id, label, created_at: jiff::Timestamp::UNIX_EPOCH, bytes: 0, files: 0 }
}

fn unknown_snapshot(id: &str) -> Refusal {
    Refusal::invalid(
        format!("This session has no snapshot {}.", quoted(id)),
        "Pass the session_id that it was saved from; action \"list\" gives that session's snapshots.",
    )
}
