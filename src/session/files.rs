//! A client's access to a session's workspace.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::handle::{COURTESY, Handle, Need};
use super::lifecycle::unknown_session;
use super::{Caller, Code, Keeper, Page, Refusal, Result, quoted};
use crate::runtime::Language;
use crate::store::{SessionId, Token};
use crate::workspace::{
    Entry, Errno, FileError, GuestPath, Kind, PathError, Workspace, WorkspacePath,
};

/// A file in a workspace, with what is needed to read it as a resource.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Artifact {
    pub(crate) token: Token,
    pub(crate) path: WorkspacePath,
    pub(crate) size: u64,
}

pub(crate) fn workspace_path(text: &str) -> Result<WorkspacePath> {
    WorkspacePath::parse(text).map_err(|why| {
        let code = if why == PathError::Outside { Code::PermissionDenied } else { Code::Validation };
        Refusal::new(code, format!("The path {} {why}.", quoted(text)), "Give a path relative to the workspace, such as \"data/sales.csv\". Code can reach /tmp and mounts; the file tools cannot.")
    })
}

/// A path that must name a file, which one with a trailing slash cannot.
fn file_path(text: &str) -> Result<WorkspacePath> {
    let path = workspace_path(text)?;
    if text.ends_with('/') { Err(failed(&path, Errno::IsFolder)) } else { Ok(path) }
}

fn failed(path: &WorkspacePath, errno: Errno) -> Refusal {
    const LIST: &str = "session_files shows what is there.";
    let (code, what, remedy) = match errno {
        Errno::NotFound => (Code::Validation, "does not exist in the workspace", LIST),
        Errno::IsFolder => (
            Code::Validation,
            "is a folder, not a file",
            "Name a file. session_files lists a folder, and code can delete one.",
        ),
        Errno::NotFolder | Errno::Exists => {
            (Code::Validation, "has a file where a folder is needed", LIST)
        }
        Errno::NameTooLong | Errno::Invalid => (
            Code::Validation,
            "is too long, or is not a valid name on this system",
            "Choose another name.",
        ),
        Errno::Access | Errno::NotPermitted | Errno::Loop => (
            Code::PermissionDenied,
            "is protected, is a special file, or is a link that leads out of the workspace",
            "Use an ordinary file.",
        ),
        Errno::NoSpace | Errno::Quota | Errno::TooBig => {
            return std::io::Error::new(std::io::ErrorKind::StorageFull, errno).into();
        }
        _ => return std::io::Error::other(format!("{}: {errno}", quoted(path.as_str()))).into(),
    };
    Refusal::new(code, format!("{} {what}.", quoted(path.as_str())), remedy)
}

impl Keeper {
    /// Reads from a workspace after the calls before this one, but does not wait out a long cell.
    async fn look<T: Send + 'static>(
        self: &Arc<Self>,
        caller: &Caller,
        session: Arc<Handle>,
        work: impl FnOnce(&Handle) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut ticket = self.join_uncounted(Some(&session), Need::Files, caller);
        if tokio::time::timeout(COURTESY, ticket.reached()).await.is_err() {
            ticket.call = None;
        }
        self.in_turn(ticket, move |keeper, stop| {
            let id = &session.record.id;
            let _lock = keeper
                .store
                .is_being_replaced(id)
                .then(|| session.lock_live(&keeper.store, stop))
                .transpose()?;
            if keeper.store.is_live(id) {
                work(&session)
            } else {
                Err(unknown_session(&id.to_string()))
            }
        })
        .await
    }

    async fn change<T: Send + 'static>(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        work: impl FnOnce(&Workspace, &Token) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let session = self.resolve(caller, session_id, Language::default()).await?;
        let ticket = self.join(Some(&session), Need::Files, caller)?;
        self.in_turn(ticket, move |keeper, stop| {
            let _lock = session.lock_live(&keeper.store, stop)?;
            work(&session.workspace, &session.record.token)
        })
        .await
    }

    /// Has one of a session's own files flushed, with its name, before the next checkpoint is.
    pub(super) fn flush_soon(&self, workspace: &Workspace, path: &GuestPath) {
        workspace.on_host(path).inspect(|file| self.store.sync_soon(file));
    }

    /// One level of a folder, with the size of each file.
    pub(crate) async fn list_files(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        path: WorkspacePath,
        after: String,
        count: usize,
    ) -> Result<Page<(Entry, u64)>> {
        let session = self.resolve(caller, session_id, Language::default()).await?;
        self.look(caller, session, move |session| {
            let (items, more) = session
                .workspace
                .page_of_folder(&path, &after, count)
                .map_err(|errno| failed(&path, errno))?;
            Ok(Page {
                next: items.last().filter(|_| more).map(|(last, _)| last.name.clone()),
                items,
            })
        })
        .await
    }

    /// The files at any depth.
    pub(crate) async fn artifacts(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        after: String,
        count: usize,
    ) -> Result<(SessionId, Page<Artifact>)> {
        let session = self.resolve(caller, session_id, Language::default()).await?;
        self.look(caller, session, move |session| {
            let (files, more) = session
                .workspace
                .page_of_files(&after, count)
                .map_err(|errno| failed(&WorkspacePath::default(), errno))?;
            let next = files.last().filter(|_| more).map(|(last, _)| last.to_string());
            let items = files
                .into_iter()
                .map(|(path, size)| Artifact { token: session.record.token.clone(), path, size })
                .collect();
            Ok((session.record.id.clone(), Page { next, items }))
        })
        .await
    }

    /// Up to `count` bytes from `offset`.
    pub(crate) async fn read_file(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        path: &str,
        offset: u64,
        count: u64,
    ) -> Result<(Artifact, Vec<u8>)> {
        let path = file_path(path)?;
        let session = self.resolve(caller, session_id, Language::default()).await?;
        self.look(caller, session, move |session| read(session, path, offset, count)).await
    }

    /// Reads from the start of a file: as many bytes as `count` asks for, given the first few.
    pub(crate) async fn read_file_by_kind(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        path: &str,
        count: impl FnOnce(&[u8]) -> u64 + Send + 'static,
    ) -> Result<(Artifact, Vec<u8>)> {
        const SIGNATURE_BYTES: u64 = 16;
        let path = file_path(path)?;
        let session = self.resolve(caller, session_id, Language::default()).await?;
        self.look(caller, session, move |session| {
            let (file, signature) = read(session, path, 0, SIGNATURE_BYTES)?;
            read(session, file.path, 0, count(&signature))
        })
        .await
    }

    /// Reads from the workspace that `token` stands for, whoever asks.
    pub(crate) async fn read_by_token(
        self: &Arc<Self>,
        token: &str,
        path: &str,
        count: u64,
    ) -> Result<(Artifact, Vec<u8>)> {
        let unknown = || {
            Refusal::invalid(
                "No workspace has that token.",
                "Use a resource URI from a tool's reply. It ends with its session.",
            )
        };
        let path = file_path(path)?;
        let record = self
            .store
            .session_of_token(&Token::parse(token).ok_or_else(unknown)?)?
            .ok_or_else(unknown)?;
        // Not through `find`: a token must not make its session's id known to this process's client.
        let known = self.handles.lock().get(&record.id).cloned();
        let (id, session) =
            (record.id.clone(), known.unwrap_or_else(|| Arc::new(Handle::new(self, record))));
        let found = self
            .look(&Caller::default(), session, move |session| read(session, path, 0, count))
            .await;
        found.map_err(|refusal| if self.store.is_live(&id) { refusal } else { unknown() })
    }

    pub(crate) async fn write_file(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        path: &str,
        bytes: Vec<u8>,
        append: bool,
    ) -> Result<Artifact> {
        let path = file_path(path)?;
        let keeper = self.clone();
        self.change(caller, session_id, move |workspace, token| {
            let written = workspace.write(&path, &bytes, append);
            keeper.flush_soon(workspace, &path.in_guest());
            match written {
                Ok(size) => Ok(Artifact { token: token.clone(), path, size }),
                Err(FileError::Refused(limit)) => Err(limit.into()),
                Err(FileError::Failed(errno)) => Err(failed(&path, errno)),
            }
        })
        .await
    }

    pub(crate) async fn delete_file(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        path: &str,
    ) -> Result<WorkspacePath> {
        let path = file_path(path)?;
        self.change(caller, session_id, move |workspace, _| {
            workspace.delete(&path).map_err(|errno| failed(&path, errno)).map(|()| path)
        })
        .await
    }
}

fn read(
    session: &Handle,
    path: WorkspacePath,
    offset: u64,
    count: u64,
) -> Result<(Artifact, Vec<u8>)> {
    let (bytes, size) =
        session.workspace.read(&path, offset, count).map_err(|errno| failed(&path, errno))?;
    Ok((Artifact { token: session.record.token.clone(), path, size }, bytes))
}

/// Refuses to run what is not a file, in the words of the file tools.
pub(super) fn check_entry_file(workspace: &Workspace, path: &WorkspacePath) -> Result<()> {
    match workspace.stat(path).map(|stat| stat.kind) {
        Ok(Kind::File) if path.is_utf8() => Ok(()),
        Ok(Kind::File) => Err(Refusal::invalid(
            format!("The name {} is not UTF-8, so the file cannot be run.", quoted(path.as_str())),
            "Rename it with code.",
        )),
        Ok(_) => Err(failed(path, Errno::IsFolder)),
        Err(errno) => Err(failed(path, errno)),
    }
}
