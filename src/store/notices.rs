//! Notices that wait with a session for its next reply, because no one was left to be told.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use super::records::read_hint;
use super::{SessionId, SessionLock, Store, StoreError, names, random_hex};

impl Store {
    /// Among the contents, so that a fork or a snapshot has the notices of what it copies.
    fn notices_folder(&self, session: &SessionId) -> PathBuf {
        self.contents(session).join("notices")
    }

    /// This needs no lock, since each notice is a file of its own.
    pub(crate) fn leave_notice(&self, session: &SessionId, notice: &str) -> Result<(), StoreError> {
        let folder = self.notices_folder(session);
        match fs::create_dir(&folder) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error.into()),
            _ => self.sync_soon(&folder),
        }
        let now = jiff::Timestamp::now().as_nanosecond();
        self.put(&folder.join(format!("{now:020}-{}", random_hex::<4>()?)), &notice)
    }

    /// The notices, oldest first.
    pub(crate) fn notices(&self, session: &SessionLock) -> Result<Vec<String>, StoreError> {
        let folder = self.notices_folder(&session.id);
        names(&folder)?
            .iter()
            .filter_map(|name| read_hint(&folder.join(name)).transpose())
            .collect()
    }

    /// Gives the notices, and deletes them.
    pub(crate) fn take_notices(&self, session: &SessionLock) -> Result<Vec<String>, StoreError> {
        let (folder, mut notices) = (self.notices_folder(&session.id), Vec::new());
        for name in names(&folder)? {
            notices.extend(read_hint(&folder.join(&name))?);
            fs::remove_file(folder.join(name))?;
        }
        Ok(notices)
    }
}
