//! Makes again the records that a loss of power can leave blank or absent, from those that remain.

use std::fs;
use std::path::Path;

use jiff::Timestamp;

use super::records::{is_blank, read_hint};
use super::{
    AiSessionId, Conversation, SessionId, SessionRecord, Store, StoreError, TOKENS, Token, names,
};

/// Stands for a workflow's id, which only the lost record had.
const UNKNOWN_WORKFLOW: &str = "unknown";

impl Store {
    /// Gives `read`, unless it failed on a blank file. Then it writes what `make` gives there.
    pub(super) fn or_made_again<T: serde::Serialize>(
        &self,
        read: Result<Option<T>, StoreError>,
        make: impl FnOnce(Timestamp) -> Result<T, StoreError>,
    ) -> Result<Option<T>, StoreError> {
        match read {
            Err(StoreError::Damaged { file, .. }) if is_blank(&file) => {
                let record = make(written_at(&file))?;
                self.put(&file, &record)?;
                tracing::warn!("{} was blank, and has been made again", file.display());
                Ok(Some(record))
            }
            other => other,
        }
    }

    pub(super) fn guess_conversation(id: &AiSessionId, created_at: Timestamp) -> Conversation {
        let workflow_id = UNKNOWN_WORKFLOW.into();
        Conversation { id: id.clone(), workflow_id, created_at, ended_at: None }
    }

    /// A session's record, from what points to it. This reads every AI session and every token.
    pub(super) fn trace_session(
        &self,
        id: &SessionId,
        mut created_at: Timestamp,
    ) -> Result<SessionRecord, StoreError> {
        let mut owner = None;
        for candidate in [self.open_conversations()?, self.ended_conversations()?].concat() {
            let listed = self.listed_sessions(&candidate)?;
            let key = listed.iter().find(|key| SessionRecord::id_in(key).as_ref() == Some(id));
            created_at = key.and_then(|key| SessionRecord::time_in(key)).unwrap_or(created_at);
            if key.is_some() || self.default_session(&candidate).ok().flatten().as_ref() == Some(id)
            {
                owner = Some(candidate);
                break;
            }
        }
        let points_here = |token: &Token| {
            read_hint::<SessionId>(&self.token_file(token)).is_ok_and(|to| to.as_ref() == Some(id))
        };
        let tokens = names(&self.root.join(TOKENS))?;
        let token = tokens.iter().filter_map(|name| Token::parse(name)).find(points_here);
        let token = token.map_or_else(Token::random, Ok)?;
        Ok(SessionRecord { id: id.clone(), language: id.language(), owner, token, created_at })
    }

    /// Writes what points to a session, unless it is there: its token, and its name in its AI
    /// session's list. These are flushed only later, since the session's record has all they say.
    pub(crate) fn point_to(&self, record: &SessionRecord) -> Result<(), StoreError> {
        let token = self.token_file(&record.token);
        if read_hint::<SessionId>(&token)?.is_none() {
            fs::write(&token, serde_json::to_vec(&record.id).map_err(std::io::Error::from)?)?;
            self.sync_soon(&token);
        }
        if let Some(owner) = record.owner.as_ref().filter(|owner| self.is_open(owner)) {
            let folder = self.listing_folder(owner);
            let listed = folder.join(record.listing_key());
            if !listed.exists() {
                fs::create_dir_all(&folder)?;
                fs::write(&listed, [])?;
                [listed, folder].iter().for_each(|path| self.sync_soon(path));
            }
        }
        Ok(())
    }
}

fn written_at(file: &Path) -> Timestamp {
    let time = file.metadata().and_then(|metadata| metadata.modified());
    time.ok().and_then(|time| time.try_into().ok()).unwrap_or(Timestamp::UNIX_EPOCH)
}
