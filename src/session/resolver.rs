//! Finds the session that a call means. A call that names none gets its AI session's default, or
//! with the setting `remember` the one that unbound calls share.

use std::sync::Arc;

use parking_lot::Mutex;

use super::arrivals::{Arrivals, Subject};
use super::factory::SessionFactory;
use super::open::{OpenSession, SessionTable};
use super::{Caller, Result, SessionError};
use crate::language::Language;
use crate::store::{AiSessionId, SessionId, Store, StoreError};

pub(super) struct Resolver {
    pub(super) store: Arc<Store>,
    pub(super) table: Arc<SessionTable>,
    pub(super) factory: Arc<SessionFactory>,
    pub(super) arrivals: Arc<Arrivals>,
    /// Whether unbound calls that name no session share one.
    pub(super) remembers: bool,
    /// That session, once it has been made.
    pub(super) remembered: Mutex<Option<SessionId>>,
}

impl Resolver {
    /// The session that the call names, or else its default, which is made if there is none.
    pub(super) async fn resolve(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
    ) -> Result<Arc<OpenSession>> {
        self.resolve_in(caller, session_id, Language::default()).await
    }

    /// As [`Self::resolve`], and a default that has to be made is made in `language`.
    pub(super) async fn resolve_in(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        language: &'static Language,
    ) -> Result<Arc<OpenSession>> {
        let owner = caller.owner.as_ref();
        let id = match (session_id, owner) {
            (Some(text), _) => {
                SessionId::parse(text).ok_or_else(|| SessionError::UnknownSession(text.into()))?
            }
            (None, Some(owner)) => self.default_session(caller, owner, language).await?,
            (None, None) if self.remembers => self.remembered_session(caller, language).await?,
            (None, None) => return Err(SessionError::NoSessionNamed),
        };
        self.table.find(owner, &id)?.ok_or_else(|| SessionError::UnknownSession(id.to_string()))
    }

    /// Whether the caller gets a session without naming one.
    pub(super) fn has_default(&self, caller: &Caller) -> bool {
        caller.owner.is_some() || self.remembers
    }

    /// The id that is recorded as the default of `owner`, or of unbound calls. None is made.
    pub(super) fn recorded_default(&self, owner: Option<&AiSessionId>) -> Option<SessionId> {
        match owner {
            Some(owner) => self.store.default_session(owner).ok().flatten(),
            None => self.remembered.lock().clone(),
        }
    }

    async fn default_session(
        self: &Arc<Self>,
        caller: &Caller,
        owner: &AiSessionId,
        language: &'static Language,
    ) -> Result<SessionId> {
        let subject = Subject::DefaultSession(Some(owner.clone()));
        let find = || self.live_default(owner).ok().flatten();
        let (this, owner) = (self.clone(), owner.clone());
        let make = move || this.make_default(&owner, language);
        let (id, entry) = self.arrivals.find_or_make(subject, find, make).await?;
        caller.hold(entry);
        Ok(id)
    }

    fn live_default(
        &self,
        owner: &AiSessionId,
    ) -> std::result::Result<Option<SessionId>, StoreError> {
        let Some(id) = self.store.default_session(owner)?.filter(|id| self.store.is_live(id))
        else {
            return Ok(None);
        };
        let is_usable = self.table.get(&id).is_some()
            || self.store.session(&id)?.is_some_and(|record| record.owner.as_ref() == Some(owner));
        Ok(is_usable.then_some(id))
    }

    /// Gives the AI session a default, unless another server just has.
    fn make_default(&self, owner: &AiSessionId, language: &Language) -> Result<SessionId> {
        let registry = self.store.registry()?;
        match self.live_default(owner) {
            Ok(Some(id)) => Ok(id),
            Ok(None) => self.factory.create_default(&registry, owner, language.name),
            // Reported, or the conversation would go on without its variables and not know why.
            Err(damage @ StoreError::Damaged { .. }) => {
                registry.forget_default_session(owner)?;
                Err(SessionError::DefaultSessionLost(damage))
            }
            Err(error) => Err(error.into()),
        }
    }

    async fn remembered_session(
        self: &Arc<Self>,
        caller: &Caller,
        language: &'static Language,
    ) -> Result<SessionId> {
        let this = self.clone();
        let make = move || {
            let id = match this.live_remembered() {
                Some(id) => id,
                None => this.factory.create(None, language.name, None)?.id,
            };
            Ok(this.remembered.lock().insert(id).clone())
        };
        let (subject, find) = (Subject::DefaultSession(None), || self.live_remembered());
        let (id, entry) = self.arrivals.find_or_make(subject, find, make).await?;
        caller.hold(entry);
        Ok(id)
    }

    fn live_remembered(&self) -> Option<SessionId> {
        self.remembered.lock().clone().filter(|id| self.store.is_live(id))
    }
}
