//! Starting, finding, listing, forking and stopping sessions.

use std::iter::successors;
use std::ops::Bound::{Excluded, Unbounded};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::arrivals::Subject;
use super::handle::{COURTESY, Cancellation, Handle, Need};
use super::{Caller, Keeper, Refusal, Result, quoted};
use crate::language::Language;
use crate::store::{AiSessionId, Counted, Keep, Registry, SessionId, SessionRecord, Token};
use crate::workspace::measure;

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

#[derive(Default)]
pub(crate) struct Stopped {
    /// False if there was no such session.
    pub(crate) existed: bool,
    pub(crate) snapshots_deleted: usize,
    pub(crate) kept_files: Option<PathBuf>,
}

/// Another conversation's session is refused in the very same words.
pub(super) fn unknown_session(id: &str) -> Refusal {
    Refusal::invalid(
        format!("There is no session {} in this conversation.", quoted(id)),
        "Call session_start for a new one or session_list for those that exist. If it was started with an ai_session_id, pass that too.",
    )
}

impl Keeper {
    pub(crate) async fn start_session(
        self: &Arc<Self>,
        caller: &Caller,
        language: &'static Language,
    ) -> Result<SessionInfo> {
        let owner = caller.owner.clone();
        let place = self.arrivals.join(Subject::SessionList(owner.clone()));
        caller.let_later_calls_pass();
        let _place = self.at_front(Some(place)).await?;
        let made =
            self.registering(move |keeper| keeper.create(owner.as_ref(), language.name, None));
        Ok(self.describe(made.await?, None))
    }

    /// Makes a session, empty or as a copy of the contents `source`.
    pub(super) fn create(
        &self,
        owner: Option<&AiSessionId>,
        language: &str,
        source: Option<&Path>,
    ) -> Result<SessionRecord> {
        if let Some(source) = source {
            self.check_room_for_copy(source)?;
        }
        let record = self.new_record(owner, language)?;
        let draft = self.store.draft_session(&record, source)?;
        let registry = self.store.registry()?;
        self.admit_session(&registry, owner)?;
        registry.publish_session(&record, draft)?;
        self.make_known(&record);
        Ok(record)
    }

    pub(super) fn check_room_for_copy(&self, source: &Path) -> Result<()> {
        Ok(self.settings.limits.files().check_disk(self.store.root(), measure(source)?.bytes)?)
    }

    pub(super) fn new_record(
        &self,
        owner: Option<&AiSessionId>,
        language: &str,
    ) -> Result<SessionRecord> {
        Ok(SessionRecord {
            id: SessionId::random(language)?,
            language: language.into(),
            owner: owner.cloned(),
            token: Token::random()?,
            created_at: self.now(),
        })
    }

    pub(super) fn admit_session(
        &self,
        registry: &Registry<'_>,
        owner: Option<&AiSessionId>,
    ) -> Result<()> {
        if let Some(owner) = owner.filter(|owner| !self.store.is_open(owner)) {
            return Err(super::conversations::ended(owner));
        }
        let limit = self.settings.limits.sessions;
        if !registry.admit(Counted::Sessions, limit)? {
            return Err(Refusal::exhausted(
                format!("There are {limit} sessions already (the limit `sessions`)."),
                "Stop those that are no longer needed with session_stop.",
            ));
        }
        Ok(())
    }

    /// Lets this process's client list an unbound session.
    fn make_known(&self, record: &SessionRecord) {
        if record.owner.is_none() && self.settings.single_client {
            self.unbound.lock().insert(record.listing_key());
        }
    }

    pub(super) fn describe(
        &self,
        record: SessionRecord,
        default: Option<&SessionId>,
    ) -> SessionInfo {
        let stateful =
            Language::named(&record.language).is_ok_and(|language| self.can_run(language));
        SessionInfo { is_default: default == Some(&record.id), stateful, record }
    }

    /// The session `id` if it is `owner`'s. It may have been stopped.
    pub(super) fn find(
        &self,
        owner: Option<&AiSessionId>,
        id: &SessionId,
    ) -> Result<Option<Arc<Handle>>> {
        if let Some(handle) = self.handles.lock().get(id) {
            return Ok((handle.record.owner.as_ref() == owner).then(|| handle.clone()));
        }
        let Some(record) = self
            .store
            .session(id)?
            .filter(|record| record.owner.as_ref() == owner && record.id == *id)
        else {
            return Ok(None);
        };
        self.make_known(&record);
        Ok(Some(
            self.handles
                .lock()
                .entry(id.clone())
                .or_insert_with(|| Arc::new(Handle::new(self, record)))
                .clone(),
        ))
    }

    /// The session that a call means: the one that it names, or else its conversation's default,
    /// which is made in `language` if there is none.
    pub(super) async fn resolve(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        language: &'static Language,
    ) -> Result<Arc<Handle>> {
        let owner = caller.owner.as_ref();
        let id = match (session_id, owner) {
            (Some(text), _) => SessionId::parse(text).ok_or_else(|| unknown_session(text))?,
            (None, Some(owner)) => self.default_session(caller, owner, language).await?,
            (None, None) if self.settings.remember => {
                self.remembered_session(caller, language).await?
            }
            (None, None) => {
                return Err(Refusal::invalid(
                    "`session_id` is missing, and this call belongs to no AI session that could supply one.",
                    "Pass the session_id that session_start gave.",
                ));
            }
        };
        self.find(owner, &id)?.ok_or_else(|| unknown_session(&id.to_string()))
    }

    /// Up to `count` of the caller's sessions after the cursor `after`, oldest first.
    pub(crate) async fn sessions(
        self: &Arc<Self>,
        caller: &Caller,
        after: String,
        count: usize,
    ) -> Result<Page<SessionInfo>> {
        let owner = caller.owner.clone();
        let subjects = [Subject::DefaultSession, Subject::SessionList];
        let places = subjects.map(|subject| self.arrivals.join_if_busy(&subject(owner.clone())));
        caller.let_later_calls_pass();
        for place in places {
            self.at_front(place).await?;
        }
        self.off_thread(move |keeper| keeper.list_sessions(owner.as_ref(), &after, count)).await
    }

    pub(super) fn list_sessions(
        &self,
        owner: Option<&AiSessionId>,
        after: &str,
        count: usize,
    ) -> Result<Page<SessionInfo>> {
        let unbound_after = |key: &str| {
            self.unbound.lock().range::<str, _>((Excluded(key), Unbounded)).next().cloned()
        };
        let (keys, default): (Box<dyn Iterator<Item = String>>, _) = match owner {
            Some(owner) => {
                let all = self.store.listed_sessions(owner)?.into_iter();
                (
                    Box::new(all.filter(|key| key.as_str() > after)),
                    self.store.default_session(owner).ok().flatten(),
                )
            }
            None => (
                Box::new(successors(unbound_after(after), |key| unbound_after(key))),
                self.remembered.lock().clone(),
            ),
        };
        let ids = keys.filter_map(|key| SessionRecord::id_in(&key));
        // One damaged record must not hide the others. It is reported when its session is used.
        let mut records = ids
            .filter(|id| self.store.is_live(id))
            .filter_map(|id| self.store.session(&id).ok()?);
        let items: Vec<_> = records
            .by_ref()
            .take(count)
            .map(|record| self.describe(record, default.as_ref()))
            .collect();
        Ok(Page {
            next: records.next().and(items.last()).map(|last| last.record.listing_key()),
            items,
        })
    }

    /// Copies a session's variables and files under a new id.
    pub(crate) async fn fork(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
    ) -> Result<(SessionId, SessionInfo)> {
        let session = self.resolve(caller, session_id, Language::default()).await?;
        let ticket = self.join(Some(&session), Need::Everything, caller)?;
        self.in_turn(ticket, move |keeper, stop| {
            let SessionRecord { id, owner, language, .. } = &session.record;
            let lock = session.lock_live(&keeper.store, stop)?;
            keeper.save_session(id, &lock)?;
            let child =
                keeper.create(owner.as_ref(), language, Some(&keeper.store.contents(id)))?;
            Ok((id.clone(), keeper.describe(child, None)))
        })
        .await
    }

    pub(crate) async fn stop_session(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: &str,
        keep: Keep,
    ) -> Result<Stopped> {
        let id = SessionId::parse(session_id).ok_or_else(|| {
            Refusal::invalid(
                format!("{} is not a session id.", quoted(session_id)),
                "Pass one that session_start or session_list gave.",
            )
        })?;
        match self.find(caller.owner.as_ref(), &id)? {
            Some(session) => self.remove(caller, session, keep).await,
            None => Ok(Stopped::default()),
        }
    }

    /// Lets the calls that came first finish if they are quick, and cancels them if not.
    pub(super) async fn remove(
        self: &Arc<Self>,
        caller: &Caller,
        session: Arc<Handle>,
        keep: Keep,
    ) -> Result<Stopped> {
        let cancel_earlier = session.earlier_calls(self).drop_guard();
        // Never refused for the length of the queue, which it is the way to clear.
        let mut ticket = self.join_uncounted(Some(&session), Need::Everything, caller);
        // Nor is it cancelled by a second stop.
        ticket.cancellation = Cancellation::by_client(caller);
        let _ = tokio::time::timeout(COURTESY, ticket.reached()).await;
        drop(cancel_earlier);
        self.in_turn(ticket, move |keeper, stop| {
            let record = &session.record;
            let Some(lock) = session.lock(&keeper.store, stop)? else {
                return Ok(Stopped::default());
            };
            let existed = keeper.store.is_live(&record.id);
            let snapshots_deleted =
                if keep.snapshots { 0 } else { keeper.store.snapshots(&lock)?.len() };
            let kept_files = keeper.store.remove_session(&lock, record, keep)?;
            keeper.resident.forget(&record.id);
            if !keep.snapshots {
                keeper.unbound.lock().remove(&record.listing_key());
            }
            Ok(Stopped { existed, snapshots_deleted, kept_files })
        })
        .await
    }
}
