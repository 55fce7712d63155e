//! Makes sessions, within the limits on their number and on the disk.

use std::path::Path;
use std::sync::Arc;

use super::clock::WallClock;
use super::open::SessionTable;
use super::{Limits, Result, SessionError};
use crate::store::{AiSessionId, Counted, Registry, SessionId, SessionRecord, Store, Token};
use crate::workspace::measure;

pub(super) struct SessionFactory {
    pub(super) store: Arc<Store>,
    pub(super) table: Arc<SessionTable>,
    pub(super) limits: Limits,
    pub(super) clock: WallClock,
}

impl SessionFactory {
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
        self.admit(&registry, owner)?;
        registry.publish_session(&record, draft)?;
        self.table.list_unbound(&record);
        Ok(record)
    }

    /// Makes an empty session that is `owner`'s default.
    pub(super) fn create_default(
        &self,
        registry: &Registry<'_>,
        owner: &AiSessionId,
        language: &str,
    ) -> Result<SessionId> {
        self.admit(registry, Some(owner))?;
        let record = self.new_record(Some(owner), language)?;
        registry.set_default_session(owner, &record.id)?;
        registry.publish_session(&record, self.store.draft_session(&record, None)?)?;
        Ok(record.id)
    }

    pub(super) fn check_room_for_copy(&self, source: &Path) -> Result<()> {
        Ok(self.limits.files().check_disk(self.store.root(), measure(source)?.bytes)?)
    }

    fn new_record(&self, owner: Option<&AiSessionId>, language: &str) -> Result<SessionRecord> {
        Ok(SessionRecord {
            id: SessionId::random(language)?,
            language: language.into(),
            owner: owner.cloned(),
            token: Token::random()?,
            created_at: self.clock.now(),
        })
    }

    fn admit(&self, registry: &Registry<'_>, owner: Option<&AiSessionId>) -> Result<()> {
        if let Some(owner) = owner.filter(|owner| !self.store.is_open(owner)) {
            return Err(SessionError::AiSessionEnded(owner.clone()));
        }
        let limit = self.limits.sessions;
        if !registry.admit(Counted::Sessions, limit)? {
            return Err(SessionError::TooManySessions { limit });
        }
        Ok(())
    }
}
