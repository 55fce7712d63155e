//! A client's access to the files that a session's code sees.

use std::sync::Arc;

use super::editing::{Edit, Edited, LARGEST_FILE};
use super::open::{OpenSession, SessionTable};
use super::permit::{Access, GRACE_PERIOD};
use super::resolver::Resolver;
use super::scheduler::Scheduler;
use super::{Artifact, Caller, Page, Result, SessionError};
use crate::sandbox::Stop;
use crate::store::{SessionId, Store, Token};
use crate::workspace::{
    ClientFiles, ClientPath, Entry, Errno, FilePage, Kind, Mount, Workspace, WriteMode,
};

/// Enough of a file's start to tell any image format.
const SIGNATURE_BYTES: u64 = 16;

/// Part of a file.
pub(crate) struct Excerpt {
    pub(crate) path: ClientPath,
    pub(crate) bytes: Vec<u8>,
    /// The size of the whole file.
    pub(crate) size: u64,
    /// Absent for a file outside the workspace, which cannot be read as a resource.
    pub(crate) artifact: Option<Artifact>,
}

pub(crate) fn client_path(text: &str) -> Result<ClientPath> {
    ClientPath::parse(text).map_err(|why| SessionError::BadPath { path: text.into(), why })
}

/// Refuses a path that code could use, but that a resource's token or the library may not.
pub(crate) fn require_workspace(text: &str) -> Result<()> {
    let inside = client_path(text)?.in_workspace();
    inside.map(drop).ok_or_else(|| SessionError::OutsideWorkspace(text.into()))
}

/// Refuses to run what is not a file, with the errors that reading it would give.
pub(super) fn check_script(
    workspace: &Workspace,
    mounts: &[Mount],
    path: &ClientPath,
) -> Result<()> {
    let text = path.to_string();
    match ClientFiles::new(workspace, mounts).stat(path).map(|stat| stat.kind) {
        Ok(Kind::File) if path.is_utf8() => Ok(()),
        Ok(Kind::File) => Err(SessionError::ScriptNameNotUtf8(text)),
        Ok(_) => Err(SessionError::file(&text, Errno::IsFolder)),
        Err(error) => Err(SessionError::file(&text, error)),
    }
}

pub(crate) struct FileAccess {
    pub(super) store: Arc<Store>,
    pub(super) scheduler: Arc<Scheduler>,
    pub(super) resolver: Arc<Resolver>,
    pub(super) table: Arc<SessionTable>,
    pub(super) mounts: Arc<[Mount]>,
}

impl FileAccess {
    /// One level of a folder, with the size of each file.
    pub(crate) async fn list(
        &self,
        caller: &Caller,
        session_id: Option<&str>,
        path: &str,
        after: String,
        count: usize,
    ) -> Result<(ClientPath, Page<(Entry, u64)>)> {
        let (text, path) = (path.to_owned(), client_path(path)?);
        let session = self.resolver.resolve(caller, session_id).await?;
        self.run_read(caller, session, move |_, files| {
            let listed = files.list(&path, &after, count);
            let FilePage { items, has_more } =
                listed.map_err(|error| SessionError::file(&text, error))?;
            let next = items.last().filter(|_| has_more).map(|(last, _)| last.name.clone());
            Ok((path, Page { next, items }))
        })
        .await
    }

    /// The workspace's files at any depth.
    pub(crate) async fn artifacts(
        &self,
        caller: &Caller,
        session_id: Option<&str>,
        after: String,
        count: usize,
    ) -> Result<(SessionId, Page<Artifact>)> {
        let session = self.resolver.resolve(caller, session_id).await?;
        self.run_read(caller, session, move |session, _| {
            let listed = session.workspace.page_of_files(&after, count);
            let FilePage { items: files, has_more } =
                listed.map_err(|errno| SessionError::file(".", errno))?;
            let next = files.last().filter(|_| has_more).map(|(last, _)| last.to_string());
            let items = files
                .into_iter()
                .map(|(path, size)| Artifact { token: session.record.token.clone(), path, size })
                .collect();
            Ok((session.record.id.clone(), Page { next, items }))
        })
        .await
    }

    /// Up to `count` bytes from `offset`.
    pub(crate) async fn read(
        &self,
        caller: &Caller,
        session_id: Option<&str>,
        path: &str,
        offset: u64,
        count: u64,
    ) -> Result<Excerpt> {
        let path = path.to_owned();
        let session = self.resolver.resolve(caller, session_id).await?;
        self.run_read(caller, session, move |session, files| {
            excerpt(session, files, &path, offset, count)
        })
        .await
    }

    /// Reads from the start of a file: as many bytes as `count` asks for, given the first few.
    pub(crate) async fn read_by_kind(
        &self,
        caller: &Caller,
        session_id: Option<&str>,
        path: &str,
        count: impl FnOnce(&[u8]) -> u64 + Send + 'static,
    ) -> Result<Excerpt> {
        let path = path.to_owned();
        let session = self.resolver.resolve(caller, session_id).await?;
        self.run_read(caller, session, move |session, files| {
            let signature = excerpt(session, files, &path, 0, SIGNATURE_BYTES)?.bytes;
            excerpt(session, files, &path, 0, count(&signature))
        })
        .await
    }

    /// Reads from the workspace that `token` stands for, whoever asks.
    pub(crate) async fn read_by_token(
        &self,
        token: &str,
        path: &str,
        count: u64,
    ) -> Result<Excerpt> {
        require_workspace(path)?;
        let token = Token::parse(token).ok_or(SessionError::UnknownToken)?;
        let record = self.store.session_of_token(&token)?.ok_or(SessionError::UnknownToken)?;
        let (id, path) = (record.id.clone(), path.to_owned());
        // The holder of a token must not learn its session's id, from a list or from an error.
        let session = self.table.open_unlisted(record);
        let found = self
            .run_read(&Caller::default(), session, move |session, files| {
                excerpt(session, files, &path, 0, count)
            })
            .await;
        found.map_err(|error| match self.store.is_live(&id) {
            true => error,
            false => SessionError::UnknownToken,
        })
    }

    /// Also gives the file's new size.
    pub(crate) async fn write(
        &self,
        caller: &Caller,
        session_id: Option<&str>,
        path: &str,
        bytes: Vec<u8>,
        mode: WriteMode,
    ) -> Result<(ClientPath, u64)> {
        self.run_change(caller, session_id, path, move |_, files, path, text| {
            let written = files.write(path, &bytes, mode);
            written.map_err(|error| SessionError::file(text, error))
        })
        .await
    }

    pub(crate) async fn edit(
        &self,
        caller: &Caller,
        session_id: Option<&str>,
        path: &str,
        edit: Edit,
    ) -> Result<(ClientPath, Edited)> {
        self.run_change(caller, session_id, path, move |_, files, path, text| {
            let failed = |error| SessionError::file(text, error);
            files.check_writable(path).map_err(failed)?;
            let (contents, _) = files.read(path, 0, LARGEST_FILE as u64 + 1).map_err(failed)?;
            let (contents, edited) = edit
                .apply(&contents)
                .map_err(|error| SessionError::Edit { path: text.into(), error })?;
            files.write(path, &contents, WriteMode::Replace).map_err(failed).map(|_| edited)
        })
        .await
    }

    pub(crate) async fn delete(
        &self,
        caller: &Caller,
        session_id: Option<&str>,
        path: &str,
    ) -> Result<ClientPath> {
        let deleting = self.run_change(caller, session_id, path, |_, files, path, text| {
            files.delete(path).map_err(|error| SessionError::file(text, error))
        });
        Ok(deleting.await?.0)
    }

    /// Runs `work` after the calls before this one, but does not wait for a long cell to end.
    pub(super) async fn run_read<T: Send + 'static>(
        &self,
        caller: &Caller,
        session: Arc<OpenSession>,
        work: impl FnOnce(&OpenSession, &ClientFiles<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut permit = session.queues.join(Access::Files, caller);
        if tokio::time::timeout(GRACE_PERIOD, permit.acquire()).await.is_err() {
            permit.call = None;
        }
        let (store, mounts) = (self.store.clone(), self.mounts.clone());
        let work = move |stop: &Stop| {
            let is_being_replaced = store.is_being_replaced(&session.record.id);
            let _lock = is_being_replaced.then(|| session.lock_live(&store, stop)).transpose()?;
            session.check_live(&store)?;
            work(&session, &ClientFiles::new(&session.workspace, &mounts))
        };
        self.scheduler.run_with_permit(permit, work).await
    }

    /// Runs `work`, which changes the file at `path`, in order and under the session's lock. It is
    /// given the path both parsed and as the client wrote it.
    pub(super) async fn run_change<T: Send + 'static>(
        &self,
        caller: &Caller,
        session_id: Option<&str>,
        path: &str,
        work: impl FnOnce(&OpenSession, &ClientFiles<'_>, &ClientPath, &str) -> Result<T>
        + Send
        + 'static,
    ) -> Result<(ClientPath, T)> {
        let (text, path) = (path.to_owned(), file_path(path)?);
        let session = self.resolver.resolve(caller, session_id).await?;
        let permit = self.scheduler.enqueue(Some(&session), Access::Files, caller)?;
        let (store, mounts) = (self.store.clone(), self.mounts.clone());
        let work = move |stop: &Stop| {
            let _lock = session.lock_live(&store, stop)?;
            let done =
                work(&session, &ClientFiles::new(&session.workspace, &mounts), &path, &text)?;
            // The file and its name must reach the disk before the next checkpoint does.
            if let Some(file) = session.workspace.on_host(path.in_guest()) {
                store.sync_soon(&file);
            }
            Ok((path, done))
        };
        self.scheduler.run_with_permit(permit, work).await
    }
}

/// A path that must name a file, which one with a trailing slash cannot.
fn file_path(text: &str) -> Result<ClientPath> {
    let path = client_path(text)?;
    if text.ends_with('/') { Err(SessionError::file(text, Errno::IsFolder)) } else { Ok(path) }
}

fn excerpt(
    session: &OpenSession,
    files: &ClientFiles<'_>,
    text: &str,
    offset: u64,
    count: u64,
) -> Result<Excerpt> {
    let path = file_path(text)?;
    let (bytes, size) =
        files.read(&path, offset, count).map_err(|error| SessionError::file(text, error))?;
    let token = session.record.token.clone();
    let artifact = path.in_workspace().map(|path| Artifact { token, path, size });
    Ok(Excerpt { path, bytes, size, artifact })
}
