//! Starting, listing, forking and stopping sessions.

use std::iter::successors;
use std::path::PathBuf;
use std::sync::Arc;

use super::arrivals::{Arrivals, Subject};
use super::factory::SessionFactory;
use super::jobs::JobFactory;
use super::open::{OpenSession, SessionTable};
use super::permit::{Access, Cancellation, GRACE_PERIOD};
use super::resolver::Resolver;
use super::scheduler::Scheduler;
use super::{Caller, Result, SessionError};
use crate::kernel::KernelPool;
use crate::language::Language;
use crate::sandbox::Stop;
use crate::store::{AiSessionId, Keep, SessionId, SessionRecord, Store};

/// Part of a long list.
pub(crate) struct Page<T> {
    pub(crate) items: Vec<T>,
    /// Where the next page begins, if there is one.
    pub(crate) next: Option<String>,
}

pub(crate) struct SessionInfo {
    pub(crate) record: SessionRecord,
    /// Whether its own language can run here.
    pub(crate) stateful: bool,
    pub(crate) is_default: bool,
}

impl SessionInfo {
    /// Describes a session without marking it as a default.
    pub(super) fn new(record: SessionRecord, jobs: &JobFactory) -> Self {
        let stateful =
            Language::named(&record.language).is_ok_and(|language| jobs.can_run(language));
        Self { record, stateful, is_default: false }
    }
}

#[derive(Default)]
pub(crate) struct Stopped {
    /// False if there was no such session.
    pub(crate) existed: bool,
    pub(crate) snapshots_deleted: usize,
    pub(crate) kept_files: Option<PathBuf>,
}

pub(crate) struct Sessions {
    pub(super) store: Arc<Store>,
    pub(super) scheduler: Arc<Scheduler>,
    pub(super) arrivals: Arc<Arrivals>,
    pub(super) table: Arc<SessionTable>,
    pub(super) factory: Arc<SessionFactory>,
    pub(super) resolver: Arc<Resolver>,
    pub(super) kernels: Arc<KernelPool>,
    pub(super) jobs: Arc<JobFactory>,
}

impl Sessions {
    pub(crate) async fn start(
        &self,
        caller: &Caller,
        language: &'static Language,
    ) -> Result<SessionInfo> {
        let (owner, factory) = (caller.owner.clone(), self.factory.clone());
        let entry = self.arrivals.join(Subject::SessionList(owner.clone()));
        caller.let_later_calls_pass();
        let _entry = self.arrivals.wait_for(Some(entry)).await?;
        let create = move || factory.create(owner.as_ref(), language.name, None);
        Ok(SessionInfo::new(self.arrivals.change_registry(create).await?, &self.jobs))
    }

    /// Up to `count` of the caller's sessions after the cursor `after`, oldest first.
    pub(crate) async fn list(
        self: &Arc<Self>,
        caller: &Caller,
        after: String,
        count: usize,
    ) -> Result<Page<SessionInfo>> {
        let (this, owner) = (self.clone(), caller.owner.clone());
        let subjects = [Subject::DefaultSession, Subject::SessionList];
        let entries = subjects.map(|subject| self.arrivals.join_if_busy(&subject(owner.clone())));
        caller.let_later_calls_pass();
        for entry in entries {
            self.arrivals.wait_for(entry).await?;
        }
        self.scheduler.run_blocking(move || this.read_page(owner.as_ref(), &after, count)).await
    }

    pub(super) fn read_page(
        &self,
        owner: Option<&AiSessionId>,
        after: &str,
        count: usize,
    ) -> Result<Page<SessionInfo>> {
        let keys: Box<dyn Iterator<Item = String>> = match owner {
            Some(owner) => {
                let all = self.store.listed_sessions(owner)?.into_iter();
                Box::new(all.filter(|key| key.as_str() > after))
            }
            None => {
                let first = self.table.next_unbound(after);
                Box::new(successors(first, |key| self.table.next_unbound(key)))
            }
        };
        let default = self.resolver.recorded_default(owner);
        // One damaged record must not hide the others. It is reported when its session is used.
        let mut records = keys
            .filter_map(|key| SessionRecord::id_in(&key))
            .filter(|id| self.store.is_live(id))
            .filter_map(|id| self.store.session(&id).ok()?);
        let describe = |record: SessionRecord| SessionInfo {
            is_default: default.as_ref() == Some(&record.id),
            ..SessionInfo::new(record, &self.jobs)
        };
        let items: Vec<_> = records.by_ref().take(count).map(describe).collect();
        let next = records.next().and(items.last()).map(|last| last.record.listing_key());
        Ok(Page { items, next })
    }

    /// The session that unbound calls share, once one of them has made it.
    pub(crate) fn remembered(&self) -> Option<SessionId> {
        self.resolver.recorded_default(None)
    }

    /// Copies a session's variables and files under a new id. Gives the old id and the copy.
    pub(crate) async fn fork(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
    ) -> Result<(SessionId, SessionInfo)> {
        let session = self.resolver.resolve(caller, session_id).await?;
        let permit = self.scheduler.enqueue(Some(&session), Access::Exclusive, caller)?;
        let this = self.clone();
        let fork = move |stop: &Stop| {
            let SessionRecord { id, owner, language, .. } = &session.record;
            let lock = session.lock_live(&this.store, stop)?;
            this.kernels.save_session(&this.store, id, &lock)?;
            let source = this.store.contents(id);
            let child = this.factory.create(owner.as_ref(), language, Some(&source))?;
            Ok((id.clone(), SessionInfo::new(child, &this.jobs)))
        };
        self.scheduler.run_with_permit(permit, fork).await
    }

    pub(crate) async fn stop(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: &str,
        keep: Keep,
    ) -> Result<Stopped> {
        let id = SessionId::parse(session_id)
            .ok_or_else(|| SessionError::NotASessionId(session_id.into()))?;
        match self.table.find(caller.owner.as_ref(), &id)? {
            Some(session) => self.remove(caller, session, keep).await,
            None => Ok(Stopped::default()),
        }
    }

    /// Cancels the calls on all of an AI session's sessions at once, then stops each session.
    pub(super) async fn stop_all_of(
        self: &Arc<Self>,
        owner: &AiSessionId,
        keep: Keep,
    ) -> Result<Vec<Stopped>> {
        let mut sessions = Vec::new();
        for id in self.ids_of(owner)? {
            sessions.extend(self.table.find(Some(owner), &id)?);
        }
        sessions.iter().for_each(|session| session.queues.earlier_calls().cancel());
        let mut stopped = Vec::new();
        for session in sessions {
            stopped.push(self.remove(&Caller::default(), session, keep).await?);
        }
        Ok(stopped)
    }

    /// The memory and the disk space that an AI session's sessions hold.
    pub(super) fn usage_of(&self, owner: &AiSessionId) -> Result<ResourceUsage> {
        let (in_memory, mut usage) = (self.kernels.bytes_by_session(), ResourceUsage::default());
        for id in self.ids_of(owner)? {
            usage.memory_bytes += in_memory.get(&id).unwrap_or(&0);
            usage.disk_bytes += self.store.session_bytes(&id)?;
        }
        Ok(usage)
    }

    fn ids_of(&self, owner: &AiSessionId) -> Result<Vec<SessionId>> {
        let keys = self.store.listed_sessions(owner)?;
        Ok(keys.iter().filter_map(|key| SessionRecord::id_in(key)).collect())
    }

    /// Lets the calls that came first finish if they are quick, and cancels them if not.
    async fn remove(
        self: &Arc<Self>,
        caller: &Caller,
        session: Arc<OpenSession>,
        keep: Keep,
    ) -> Result<Stopped> {
        let cancel_earlier = session.queues.earlier_calls().drop_guard();
        // A stop is the way to clear a full queue, so it does not count as waiting.
        let mut permit = session.queues.join(Access::Exclusive, caller);
        // A second stop must not cancel this one.
        permit.cancellation = Cancellation::by_client_only(caller);
        let _ = tokio::time::timeout(GRACE_PERIOD, permit.acquire()).await;
        drop(cancel_earlier);
        let this = self.clone();
        let remove = move |stop: &Stop| {
            let (store, record) = (&this.store, &session.record);
            let Some(lock) = session.lock(store, stop)? else { return Ok(Stopped::default()) };
            let existed = store.is_live(&record.id);
            let snapshots_deleted = if keep.snapshots { 0 } else { store.snapshots(&lock)?.len() };
            let kept_files = store.remove_session(&lock, record, keep)?;
            this.kernels.forget(&record.id);
            if !keep.snapshots {
                this.table.unlist_unbound(record);
            }
            Ok(Stopped { existed, snapshots_deleted, kept_files })
        };
        self.scheduler.run_with_permit(permit, remove).await
    }
}

#[derive(Default)]
pub(crate) struct ResourceUsage {
    pub(crate) memory_bytes: u64,
    pub(crate) disk_bytes: u64,
}
