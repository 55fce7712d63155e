//! The session of a call that names none: its AI session's default, or with the setting `remember`
//! the one that unbound calls share.

use std::sync::Arc;

use super::arrivals::Subject;
use super::conversations::lost_pointer;
use super::{Caller, Keeper, Result};
use crate::language::Language;
use crate::store::{AiSessionId, SessionId, StoreError};

impl Keeper {
    pub(super) async fn default_session(
        self: &Arc<Self>,
        caller: &Caller,
        owner: &AiSessionId,
        language: &'static Language,
    ) -> Result<SessionId> {
        let (subject, theirs) = (Subject::DefaultSession(Some(owner.clone())), owner.clone());
        let find = || self.live_default(owner).ok().flatten();
        let make = move |keeper: &Self| keeper.make_default(&theirs, language);
        let (id, place) = self.find_or_make(subject, find, make).await?;
        caller.hold(place);
        Ok(id)
    }

    pub(super) async fn remembered_session(
        self: &Arc<Self>,
        caller: &Caller,
        language: &'static Language,
    ) -> Result<SessionId> {
        let live =
            |keeper: &Self| keeper.remembered.lock().clone().filter(|id| keeper.store.is_live(id));
        let make = move |keeper: &Self| {
            let id = live(keeper)
                .map_or_else(|| keeper.create(None, language.name, None).map(|made| made.id), Ok)?;
            Ok(keeper.remembered.lock().insert(id).clone())
        };
        let (id, place) =
            self.find_or_make(Subject::DefaultSession(None), || live(self), make).await?;
        caller.hold(place);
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
        let is_usable = self.handles.lock().contains_key(&id)
            || self.store.session(&id)?.is_some_and(|record| record.owner.as_ref() == Some(owner));
        Ok(is_usable.then_some(id))
    }

    fn make_default(&self, owner: &AiSessionId, language: &Language) -> Result<SessionId> {
        let registry = self.store.registry()?;
        match self.live_default(owner) {
            Ok(Some(id)) => return Ok(id),
            Ok(None) => {}
            Err(damage @ StoreError::Damaged { .. }) => {
                registry.forget_default_session(owner)?;
                let remedy = "Its next call without a session_id begins a new one. session_list gives the old sessions that can still be used, and nothing in them was deleted.";
                return Err(lost_pointer("default session", &damage, remedy));
            }
            Err(error) => return Err(error.into()),
        }
        self.admit_session(&registry, Some(owner))?;
        let record = self.new_record(Some(owner), language.name)?;
        registry.set_default_session(owner, &record.id)?;
        registry.publish_session(&record, self.store.draft_session(&record, None)?)?;
        Ok(record.id)
    }
}
