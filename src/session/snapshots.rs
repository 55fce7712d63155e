//! Saving a session's variables and files, and bringing them back.

use std::sync::Arc;

use super::clock::WallClock;
use super::factory::SessionFactory;
use super::jobs::JobFactory;
use super::open::OpenSession;
use super::permit::Access;
use super::resolver::Resolver;
use super::scheduler::Scheduler;
use super::{Caller, Result, SessionError, SessionInfo};
use crate::kernel::KernelPool;
use crate::sandbox::Stop;
use crate::store::{SessionId, SessionLock, Snapshot, SnapshotId, Store, StoreError};
use crate::workspace::Usage;

/// The most characters of a label. A list gives every label whole.
pub(super) const MAX_LABEL: usize = 200;

/// Where a snapshot is restored to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RestoreTarget {
    NewSession,
    /// Over the session that it was taken of.
    SameSession,
}

pub(crate) struct DeletedSnapshot {
    pub(crate) session: SessionId,
    /// False if there was no such snapshot.
    pub(crate) existed: bool,
}

pub(crate) struct Snapshots {
    pub(super) store: Arc<Store>,
    pub(super) scheduler: Arc<Scheduler>,
    pub(super) resolver: Arc<Resolver>,
    pub(super) factory: Arc<SessionFactory>,
    pub(super) kernels: Arc<KernelPool>,
    pub(super) jobs: Arc<JobFactory>,
    /// The most snapshots of one session.
    pub(super) limit: u64,
    pub(super) clock: WallClock,
}

impl Snapshots {
    pub(crate) async fn save(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        label: Option<String>,
    ) -> Result<(SessionId, Snapshot)> {
        if let Some(label) = label.as_ref().filter(|label| label.chars().count() > MAX_LABEL) {
            return Err(SessionError::LabelTooLong(label.clone()));
        }
        self.with_lock(caller, session_id, move |this, session, lock| {
            let (store, id) = (&this.store, &session.record.id);
            session.check_live(store)?;
            if store.snapshots(lock)?.len() as u64 >= this.limit {
                return Err(SessionError::TooManySnapshots { limit: this.limit });
            }
            this.factory.check_room_for_copy(&store.contents(id))?;
            this.kernels.save_session(store, id, lock)?;
            let Usage { bytes, files } = session.workspace.totals()?;
            let (snapshot_id, created_at) = (SnapshotId::random()?, this.clock.now());
            let snapshot = Snapshot { snapshot_id, label, created_at, bytes, files };
            store.save_snapshot(lock, &snapshot)?;
            Ok((id.clone(), snapshot))
        })
        .await
    }

    /// The session's snapshots, oldest first.
    pub(crate) async fn list(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
    ) -> Result<(SessionId, Vec<Snapshot>)> {
        self.with_lock(caller, session_id, |this, session, lock| {
            let mut snapshots = Vec::new();
            for id in this.store.snapshots(lock)? {
                snapshots.extend(match this.store.snapshot(lock, &id) {
                    Err(StoreError::Damaged { .. }) => Some(damaged_snapshot(id)),
                    read => read?.map(|(snapshot, _)| snapshot),
                });
            }
            snapshots.sort_by_key(|snapshot| snapshot.created_at);
            Ok((session.record.id.clone(), snapshots))
        })
        .await
    }

    pub(crate) async fn restore(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        snapshot_id: &str,
        target: RestoreTarget,
    ) -> Result<(SessionInfo, Snapshot)> {
        let id = parse_id(snapshot_id)?;
        self.with_lock(caller, session_id, move |this, session, lock| {
            let found = this.store.snapshot(lock, &id)?;
            let (snapshot, source) =
                found.ok_or_else(|| SessionError::UnknownSnapshot(id.to_string()))?;
            let record = &session.record;
            let restored = match target {
                RestoreTarget::NewSession => {
                    this.factory.create(record.owner.as_ref(), &record.language, Some(&source))?
                }
                RestoreTarget::SameSession => {
                    this.factory.check_room_for_copy(&source)?;
                    this.store.replace_contents(lock, &source)?;
                    this.kernels.forget(&record.id);
                    session.workspace.recount();
                    record.clone()
                }
            };
            Ok((SessionInfo::new(restored, &this.jobs), snapshot))
        })
        .await
    }

    pub(crate) async fn delete(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        snapshot_id: &str,
    ) -> Result<DeletedSnapshot> {
        let id = parse_id(snapshot_id)?;
        self.with_lock(caller, session_id, move |this, session, lock| {
            let existed = this.store.delete_snapshot(lock, &id)?;
            Ok(DeletedSnapshot { session: session.record.id.clone(), existed })
        })
        .await
    }

    /// Runs `work` with the session locked. It may have been stopped, and its snapshots kept.
    async fn with_lock<T: Send + 'static>(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        work: impl FnOnce(&Self, &OpenSession, &SessionLock) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let session = self.resolver.resolve(caller, session_id).await?;
        let permit = self.scheduler.enqueue(Some(&session), Access::Exclusive, caller)?;
        let this = self.clone();
        let work = move |stop: &Stop| {
            let lock = session.lock(&this.store, stop)?.ok_or_else(|| session.gone())?;
            work(&this, &session, &lock)
        };
        self.scheduler.run_with_permit(permit, work).await
    }
}

fn parse_id(text: &str) -> Result<SnapshotId> {
    SnapshotId::parse(text).ok_or_else(|| SessionError::UnknownSnapshot(text.into()))
}

/// Stands in a list for a snapshot whose record cannot be read, so that the others can be listed.
fn damaged_snapshot(snapshot_id: SnapshotId) -> Snapshot {
    let label = Some("(damaged: it can only be deleted)".into());
    Snapshot { snapshot_id, label, created_at: jiff::Timestamp::UNIX_EPOCH, bytes: 0, files: 0 }
}
