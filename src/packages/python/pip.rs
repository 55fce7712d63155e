//! One run of the user's pip, which serves a whole install. `index.py` is its other half.

use std::io::{self, BufRead, BufReader, PipeWriter, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{fs, iter};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::requirement::ProjectName;
use crate::bundle::fetch::{Client, ClientMissing, PipScript, Running};
use crate::packages::context::WATCH_INTERVAL;
use crate::packages::{Cause, InstallContext, Result};

/// The longest listings, of tens of thousands of files, take a tenth of this.
const MAX_ANSWER_BYTES: u64 = 64 << 20;

/// The script's number for a file that it has listed.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct FileId(pub(super) usize);

#[derive(Deserialize)]
pub(super) struct ListedFile {
    pub(super) id: FileId,
    pub(super) name: String,
    pub(super) requires_python: Option<String>,
    pub(super) is_yanked: bool,
}

#[derive(Deserialize)]
pub(super) struct Listing {
    pub(super) files: Vec<ListedFile>,
    /// What pip said of the first index that it could not reach.
    pub(super) unreachable: Option<String>,
}

#[derive(Serialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Request<'a> {
    List { project: &'a str },
    Metadata { files: &'a [FileId] },
    Download { file: FileId, path: &'a Path },
}

pub(super) struct Pip<'a> {
    context: &'a InstallContext<'a>,
    /// Closing this ends the script. Both are present until the drop.
    requests: Option<PipeWriter>,
    process: Option<JoinHandle<wasmtime::Result<()>>>,
    answers: Receiver<Vec<u8>>,
    running: Arc<Running>,
}

impl<'a> Pip<'a> {
    pub(super) fn start(context: &'a InstallContext<'a>) -> Result<Self> {
        context.check_stop()?;
        let folder = context.scratch()?;
        let path = folder.join("cellkeep_index.py");
        fs::write(&path, include_str!("index.py"))?;
        let ((input, requests), (printed, output)) = (io::pipe()?, io::pipe()?);
        let (sender, answers) = mpsc::sync_channel(1);
        thread::Builder::new().spawn(move || {
            let mut printed = BufReader::new(printed);
            let lines = iter::from_fn(|| {
                let mut line = Vec::new();
                let read = printed.by_ref().take(MAX_ANSWER_BYTES).read_until(b'\n', &mut line);
                read.is_ok_and(|length| length > 0).then_some(line)
            });
            // A wrapper of the user's Python may print lines of its own.
            lines.filter(|line| line.starts_with(b"{\"")).try_for_each(|line| sender.send(line))
        })?;
        let running = Arc::<Running>::default();
        let (script, slot) = (PipScript { path, input, output }, running.clone());
        let process = thread::Builder::new().spawn(move || script.run(&folder, &slot))?;
        Ok(Self { context, requests: Some(requests), process: Some(process), answers, running })
    }

    /// Every file of a project, in all the user's indexes and `find-links`.
    pub(super) fn list(&mut self, project: &ProjectName) -> Result<Listing> {
        self.ask(&Request::List { project: project.as_str() })
    }

    /// The headers of each wheel's metadata, where they could be had.
    pub(super) fn metadata(&mut self, files: &[FileId]) -> Result<Vec<Option<String>>> {
        self.ask(&Request::Metadata { files })
    }

    /// Fails if the file lacks the hash that the index gives for it.
    pub(super) fn download(&mut self, file: FileId, path: &Path) -> Result<()> {
        self.ask::<()>(&Request::Download { file, path })?;
        self.context.check_downloads()
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &Request<'_>) -> Result<T> {
        let line = serde_json::to_string(request).map_err(io::Error::from)? + "\n";
        // If this fails the script has ended, and the wait below finds out why.
        let _ = self.requests.as_mut().map(|requests| requests.write_all(line.as_bytes()));
        let answer = loop {
            match self.answers.recv_timeout(WATCH_INTERVAL) {
                Ok(answer) => break answer,
                Err(RecvTimeoutError::Timeout) => self.context.check_downloads()?,
                Err(RecvTimeoutError::Disconnected) => return Err(self.why_ended()),
            }
        };
        let answer: Result<T, String> =
            serde_json::from_slice(&answer).unwrap_or_else(|error| Err(error.to_string()));
        answer.map_err(|why| Cause::ClientFailed(format!("pip failed: {why}")))
    }

    fn why_ended(&mut self) -> Cause {
        match self.process.take().map(JoinHandle::join) {
            Some(Ok(Err(error))) if error.is::<ClientMissing>() => {
                Cause::ClientMissing(Client::Pip)
            }
            Some(Ok(Err(error))) => Cause::ClientFailed(format!("{error:#}")),
            _ => Cause::ClientFailed("pip ended without an answer".into()),
        }
    }
}

impl Drop for Pip<'_> {
    fn drop(&mut self) {
        self.requests = None;
        // This repeats, since the thread may be about to start a program.
        while self.process.as_ref().is_some_and(|process| !process.is_finished()) {
            self.running.end();
            thread::sleep(Duration::from_millis(2));
        }
    }
}
