//! What has run in a session: recording it, reading it back, and exporting it.

mod entries;
mod export;
mod past;
mod recorder;

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

pub(crate) use self::entries::{Origin, Output};
pub(crate) use self::export::{Export, ExportFormat};
pub(crate) use self::past::{Fate, Past, PastCell};
pub(super) use self::recorder::Recorder;
use super::files::FileAccess;
use super::{Artifact, Caller, Inventory, Result, SessionError};
use crate::packages::{self, InstalledPackages};
use crate::store::{FigureId, LineKind, SessionId, Store, Token};
use crate::workspace::{ClientPath, WriteMode};

/// A figure in a history, with what is needed to read it as a resource. Part of the stored format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct KeptFigure {
    pub(crate) token: Token,
    pub(crate) id: FigureId,
}

pub(crate) struct SessionPast {
    pub(crate) id: SessionId,
    pub(crate) token: Token,
    pub(crate) past: Past,
    pub(crate) packages: InstalledPackages,
}

/// An export that has been written among a session's files.
pub(crate) struct ExportedFile {
    pub(crate) session: SessionId,
    pub(crate) path: ClientPath,
    pub(crate) size: u64,
    /// Absent outside the workspace.
    pub(crate) artifact: Option<Artifact>,
    pub(crate) notices: Vec<String>,
}

pub(crate) struct Histories {
    pub(super) files: Arc<FileAccess>,
}

impl Histories {
    /// Gives the history to `look`, on a thread that may block. Like a read of a file, this does
    /// not wait for a long cell to end.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        caller: &Caller,
        session_id: Option<&str>,
        look: impl FnOnce(SessionPast) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let session = self.files.resolver.resolve(caller, session_id).await?;
        let store = self.files.store.clone();
        let reading = self.files.run_read(caller, session, move |session, _| {
            let (id, token) = (session.record.id.clone(), session.record.token.clone());
            let past = Past::read(&store, &id, || Inventory(&store).is_busy(&id))?;
            look(SessionPast { packages: packages::list(&store.packages(&id))?, id, token, past })
        });
        reading.await
    }

    /// Writes the history to `path`, whose extension chooses the format.
    pub(crate) async fn export(
        &self,
        caller: &Caller,
        session_id: Option<&str>,
        path: &str,
    ) -> Result<ExportedFile> {
        let (format, store) = (ExportFormat::of_file(path)?, self.files.store.clone());
        let writing =
            self.files.run_change(caller, session_id, path, move |session, files, path, text| {
                let (id, token) = (session.record.id.clone(), session.record.token.clone());
                // No other server is running a cell, since this one holds the session's lock.
                let is_busy = || session.queues.are_kernels_in_use();
                let Export { text: contents, notices } =
                    export_history(&store, &id, format, &path.to_string(), is_busy)?;
                let written = files.write(path, contents.as_bytes(), WriteMode::Replace);
                let size = written.map_err(|error| SessionError::file(text, error))?;
                let artifact = path.in_workspace().map(|path| Artifact { token, path, size });
                Ok(ExportedFile { session: id, path: path.clone(), size, artifact, notices })
            });
        Ok(writing.await?.1)
    }

    /// A figure as PNG, for whoever knows both its session's token and its id.
    pub(crate) async fn figure(&self, token: &str, id: &str) -> Result<Vec<u8>> {
        let (store, wanted) =
            (self.files.store.clone(), Token::parse(token).zip(FigureId::parse(id)));
        let find = move || {
            let (token, id) = wanted.ok_or(SessionError::UnknownFigure)?;
            let session = store.session_of_token(&token)?.ok_or(SessionError::UnknownFigure)?;
            let mut found = None;
            store.read_history(&session.id)?.for_each(|line, _| {
                if found.is_none() && line.kind == LineKind::Output {
                    let figures = line.parse::<Output<'_>>().unwrap_or_default().figures;
                    found = figures.into_iter().find(|figure| figure.id == id);
                }
            })?;
            let png = found.and_then(|figure| BASE64_STANDARD.decode(figure.png).ok());
            png.ok_or(SessionError::UnknownFigure)
        };
        self.files.scheduler.run_blocking(find).await
    }
}

/// `file` is the export's path in the workspace. `is_busy` says whether the session is running a cell.
pub(crate) fn export_history(
    store: &Store,
    session: &SessionId,
    format: ExportFormat,
    file: &str,
    is_busy: impl FnOnce() -> bool,
) -> Result<Export> {
    let past = Past::read(store, session, is_busy)?;
    if past.cells.is_empty() {
        return Err(SessionError::EmptyHistory);
    }
    Ok(format.render(&past, &packages::list(&store.packages(session))?, file)?)
}
