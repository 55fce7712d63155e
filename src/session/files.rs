//! A client's access to the files that a session's code sees.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::editing::{Edit, Edited, LARGEST_FILE};
use super::handle::{COURTESY, Handle, Need};
use super::lifecycle::unknown_session;
use super::{Caller, Code, Keeper, Page, Refusal, Result, quoted};
use crate::language::Language;
use crate::store::{SessionId, Token};
use crate::workspace::{
    ClientFiles, ClientPath, Entry, Errno, FileError, GuestPath, Kind, Workspace, WorkspacePath,
};

/// A file in a workspace, with what is needed to read it as a resource.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Artifact {
    pub(crate) token: Token,
    pub(crate) path: WorkspacePath,
    pub(crate) size: u64,
}

/// Part of a file.
pub(crate) struct Excerpt {
    pub(crate) path: ClientPath,
    pub(crate) bytes: Vec<u8>,
    /// Of the whole file.
    pub(crate) size: u64,
    /// Absent for a file outside the workspace, which is no resource.
    pub(crate) artifact: Option<Artifact>,
}

pub(crate) fn client_path(text: &str) -> Result<ClientPath> {
    ClientPath::parse(text).map_err(|why| {
        Refusal::invalid(
            format!("The path {} {why}.", quoted(text)),
            "Give a path such as \"data/sales.csv\".",
        )
    })
}

/// Refuses a path that code could use, but that a resource's token or the library may not.
pub(crate) fn require_workspace(text: &str) -> Result<()> {
    client_path(text)?.in_workspace().map(drop).ok_or_else(|| {
        Refusal::new(
            Code::PermissionDenied,
            format!("The path {} leads out of the workspace.", quoted(text)),
            "Give a path relative to the workspace, such as \"data/sales.csv\".",
        )
    })
}

/// A path that must name a file, which one with a trailing slash cannot.
fn file_path(text: &str) -> Result<ClientPath> {
    let path = client_path(text)?;
    if text.ends_with('/') { Err(failed(text, Errno::IsFolder)) } else { Ok(path) }
}

/// `path` is as the client wrote it.
fn failed(path: &str, error: impl Into<FileError>) -> Refusal {
    const LIST: &str = "session_files shows what is there.";
    let (code, what, remedy) = match error.into() {
        FileError::Refused(limit) => return limit.into(),
        FileError::Outside => (
            Code::PermissionDenied,
            "leads out of the workspace, and into none of /tmp, /packages and the mounts",
            "Give a path relative to the workspace, such as \"data/sales.csv\". session_files shows the other folders, at \"/\".",
        ),
        FileError::Failed(Errno::NotFound) => (Code::Validation, "does not exist", LIST),
        FileError::Failed(Errno::IsFolder) => (
            Code::Validation,
            "is a folder, not a file",
            "Name a file. session_files lists a folder, and code can delete one.",
        ),
        FileError::Failed(Errno::NotFolder | Errno::Exists) => {
            (Code::Validation, "has a file where a folder is needed", LIST)
        }
        FileError::Failed(Errno::NameTooLong | Errno::Invalid) => (
            Code::Validation,
            "is too long, or is not a valid name on this system",
            "Choose another name.",
        ),
        FileError::Failed(Errno::ReadOnly) => {
            (Code::PermissionDenied, "is in a read-only folder", "Work on a copy in the workspace.")
        }
        FileError::Failed(Errno::Access | Errno::NotPermitted | Errno::Loop) => (
            Code::PermissionDenied,
            "is protected, is a special file, or is a link that leads out of its folder",
            "Use an ordinary file.",
        ),
        FileError::Failed(Errno::NoSpace | Errno::Quota | Errno::TooBig) => (
            Code::ResourceExhausted,
            "could not be written, because its disk is full",
            "Free some space, for one by deleting files, snapshots or sessions, and try again. What was saved before is intact.",
        ),
        FileError::Failed(errno) => {
            return std::io::Error::other(format!("{}: {errno}", quoted(path))).into();
        }
    };
    Refusal::new(code, format!("{} {what}.", quoted(path)), remedy)
}

impl Keeper {
    fn files_of<'a>(&self, workspace: &'a Workspace) -> ClientFiles<'a> {
        ClientFiles::new(workspace, &self.settings.mounts)
    }

    /// Reads from a workspace after the calls before this one, but does not wait out a long cell.
    async fn look<T: Send + 'static>(
        self: &Arc<Self>,
        caller: &Caller,
        session: Arc<Handle>,
        work: impl FnOnce(&Handle, &ClientFiles<'_>) -> Result<T> + Send + 'static,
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
                work(&session, &keeper.files_of(&session.workspace))
            } else {
                Err(unknown_session(&id.to_string()))
            }
        })
        .await
    }

    /// Runs `work`, which changes the file at `path`, in its turn and under the session's lock.
    async fn change<T: Send + 'static>(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        path: &str,
        work: impl FnOnce(&ClientFiles<'_>, &ClientPath, &str) -> Result<T> + Send + 'static,
    ) -> Result<(ClientPath, T)> {
        let (text, path) = (path.to_owned(), file_path(path)?);
        let session = self.resolve(caller, session_id, Language::default()).await?;
        let ticket = self.join(Some(&session), Need::Files, caller)?;
        self.in_turn(ticket, move |keeper, stop| {
            let _lock = session.lock_live(&keeper.store, stop)?;
            let done = work(&keeper.files_of(&session.workspace), &path, &text)?;
            keeper.flush_soon(&session.workspace, path.in_guest());
            Ok((path, done))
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
        path: &str,
        after: String,
        count: usize,
    ) -> Result<(ClientPath, Page<(Entry, u64)>)> {
        let (text, path) = (path.to_owned(), client_path(path)?);
        let session = self.resolve(caller, session_id, Language::default()).await?;
        self.look(caller, session, move |_, files| {
            let (items, more) =
                files.list(&path, &after, count).map_err(|error| failed(&text, error))?;
            let next = items.last().filter(|_| more).map(|(last, _)| last.name.clone());
            Ok((path, Page { next, items }))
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
        self.look(caller, session, move |session, _| {
            let (files, more) = session
                .workspace
                .page_of_files(&after, count)
                .map_err(|errno| failed(".", errno))?;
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
    ) -> Result<Excerpt> {
        let path = path.to_owned();
        let session = self.resolve(caller, session_id, Language::default()).await?;
        self.look(caller, session, move |session, files| read(session, files, &path, offset, count))
            .await
    }

    /// Reads from the start of a file: as many bytes as `count` asks for, given the first few.
    pub(crate) async fn read_file_by_kind(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        path: &str,
        count: impl FnOnce(&[u8]) -> u64 + Send + 'static,
    ) -> Result<Excerpt> {
        const SIGNATURE_BYTES: u64 = 16;
        let path = path.to_owned();
        let session = self.resolve(caller, session_id, Language::default()).await?;
        self.look(caller, session, move |session, files| {
            let signature = read(session, files, &path, 0, SIGNATURE_BYTES)?.bytes;
            read(session, files, &path, 0, count(&signature))
        })
        .await
    }

    /// Reads from the workspace that `token` stands for, whoever asks.
    pub(crate) async fn read_by_token(
        self: &Arc<Self>,
        token: &str,
        path: &str,
        count: u64,
    ) -> Result<Excerpt> {
        let unknown = || {
            Refusal::invalid(
                "No workspace has that token.",
                "Use a resource URI from a tool's reply. It ends with its session.",
            )
        };
        require_workspace(path)?;
        let record = self
            .store
            .session_of_token(&Token::parse(token).ok_or_else(unknown)?)?
            .ok_or_else(unknown)?;
        // Not through `find`: a token must not make its session's id known to this process's client.
        let known = self.handles.lock().get(&record.id).cloned();
        let (id, session) =
            (record.id.clone(), known.unwrap_or_else(|| Arc::new(Handle::new(self, record))));
        let path = path.to_owned();
        let found = self
            .look(&Caller::default(), session, move |session, files| {
                read(session, files, &path, 0, count)
            })
            .await;
        found.map_err(|refusal| if self.store.is_live(&id) { refusal } else { unknown() })
    }

    /// Also gives the file's new size.
    pub(crate) async fn write_file(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        path: &str,
        bytes: Vec<u8>,
        append: bool,
    ) -> Result<(ClientPath, u64)> {
        self.change(caller, session_id, path, move |files, path, text| {
            files.write(path, &bytes, append).map_err(|error| failed(text, error))
        })
        .await
    }

    pub(crate) async fn edit_file(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        path: &str,
        edit: Edit,
    ) -> Result<(ClientPath, Edited)> {
        self.change(caller, session_id, path, move |files, path, text| {
            let failed = |error| failed(text, error);
            files.check_writable(path).map_err(failed)?;
            let (contents, _) = files.read(path, 0, LARGEST_FILE as u64 + 1).map_err(failed)?;
            let (contents, edited) = edit.apply(&quoted(text), &contents)?;
            files.write(path, &contents, false).map_err(failed).map(|_| edited)
        })
        .await
    }

    pub(crate) async fn delete_file(
        self: &Arc<Self>,
        caller: &Caller,
        session_id: Option<&str>,
        path: &str,
    ) -> Result<ClientPath> {
        let deleting = self.change(caller, session_id, path, |files, path, text| {
            files.delete(path).map_err(|error| failed(text, error))
        });
        Ok(deleting.await?.0)
    }

    /// Refuses to run what is not a file, in the words of the file tools.
    pub(super) fn check_entry_file(&self, workspace: &Workspace, path: &ClientPath) -> Result<()> {
        let text = path.to_string();
        match self.files_of(workspace).stat(path).map(|stat| stat.kind) {
            Ok(Kind::File) if path.is_utf8() => Ok(()),
            Ok(Kind::File) => Err(Refusal::invalid(
                format!("The name {} is not UTF-8, so the file cannot be run.", quoted(&text)),
                "Rename it with code.",
            )),
            Ok(_) => Err(failed(&text, Errno::IsFolder)),
            Err(error) => Err(failed(&text, error)),
        }
    }
}

fn read(
    session: &Handle,
    files: &ClientFiles<'_>,
    text: &str,
    offset: u64,
    count: u64,
) -> Result<Excerpt> {
    let path = file_path(text)?;
    let (bytes, size) = files.read(&path, offset, count).map_err(|error| failed(text, error))?;
    let token = session.record.token.clone();
    let artifact = path.in_workspace().map(|path| Artifact { token, path, size });
    Ok(Excerpt { path, bytes, size, artifact })
}
