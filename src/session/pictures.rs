//! Measures and shrinks the pictures of a reply. Their bytes come from guests, so they are decoded
//! only inside the sandbox, by a Python interpreter that runs once.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::cells::Cells;
use super::jobs::JobFactory;
use super::permit::Permit;
use super::{Caller, JobOptions, KeptFigure, SessionError};
use crate::bundle::Task;
use crate::kernel::{CellReport, Job, Progress};
use crate::language::Language;
use crate::sandbox::Captured;
use crate::sandbox::OutputMode;

const SCRIPT: &str = "__import__('cellkeep.shrinking').shrinking.main()";
/// For the wait to start, and again for the work. Together they stay under the 60 s of many hosts.
const TIMEOUT: Duration = Duration::from_secs(20);
/// A cause may quote the script's output, so it is bounded like any output.
const LONGEST_CAUSE: usize = 300;
const PNG: &str = "image/png";

#[derive(Debug, Clone)]
pub(crate) struct Picture {
    pub(crate) bytes: Vec<u8>,
    pub(crate) mime: &'static str,
    /// The width and the height, if they could be read.
    pub(crate) size: Option<(u32, u32)>,
    /// Where the history keeps it at its full size.
    pub(crate) kept: Option<KeptFigure>,
}

#[derive(Default)]
pub(crate) struct Fitted {
    pub(crate) pictures: Vec<Picture>,
    /// How many of them are not as they were.
    pub(crate) shrunk: usize,
    /// Why some were left out, if any were.
    pub(crate) failure: Option<String>,
}

/// What the script says of one picture.
#[derive(Default, Deserialize)]
struct Shrunk {
    size: Option<(u32, u32)>,
    /// In base64, if the picture was too large.
    jpeg: Option<String>,
    error: Option<String>,
}

impl Picture {
    pub(crate) fn new(bytes: Vec<u8>, mime: &'static str) -> Self {
        // A PNG's size stands at a fixed place. Other formats would have to be parsed.
        let number = |at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
        let size = number(16).zip(number(20)).filter(|_| mime == PNG);
        Self { bytes, mime, size, kept: None }
    }
}

/// The most bytes that any one picture may keep, if all together are to fit in `room`.
fn fair_share(pictures: &[Picture], mut room: usize) -> usize {
    let mut sizes: Vec<_> = pictures.iter().map(|picture| picture.bytes.len()).collect();
    sizes.sort_unstable();
    for (done, size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - done);
        if *size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}

/// Why the script gave no answers.
#[derive(Debug, thiserror::Error)]
enum DecodeError {
    #[error(transparent)]
    NotRun(#[from] SessionError),
    /// With the last line of its standard error.
    #[error("{}", .0.as_deref().unwrap_or("It was stopped."))]
    Failed(Option<String>),
}

pub(crate) struct PictureFitter {
    pub(super) jobs: Arc<JobFactory>,
    pub(super) cells: Arc<Cells>,
    pub(super) closing: CancellationToken,
}

impl PictureFitter {
    /// Makes the largest of `pictures` smaller until all fit in `room` bytes, and finds their sizes.
    pub(crate) async fn fit(
        &self,
        pictures: Vec<Picture>,
        room: usize,
        cancel: CancellationToken,
    ) -> Fitted {
        let share = fair_share(&pictures, room);
        let is_ready = |picture: &Picture| picture.bytes.len() <= share && picture.size.is_some();
        if pictures.iter().all(is_ready) {
            return Fitted { pictures, ..Fitted::default() };
        }
        let (mut answers, trouble) = match self.decode(&pictures, share, room, cancel).await {
            Ok(answers) => (answers.into_iter(), None),
            Err(error) => (Vec::new().into_iter(), Some(error.to_string())),
        };
        let mut fitted = Fitted::default();
        for picture in pictures {
            let Shrunk { size, jpeg, error } = answers.next().unwrap_or_default();
            if picture.bytes.len() <= share {
                fitted.pictures.push(Picture { size: size.or(picture.size), ..picture });
                continue;
            }
            let smaller = jpeg.and_then(|jpeg| BASE64_STANDARD.decode(jpeg).ok());
            match smaller.filter(|bytes| bytes.len() <= share) {
                Some(bytes) => {
                    fitted.pictures.push(Picture { bytes, mime: "image/jpeg", size, ..picture });
                    fitted.shrunk += 1;
                }
                None => {
                    let why = error.or(trouble.clone()).unwrap_or_default();
                    fitted.failure = Some(Captured::of(&why, LONGEST_CAUSE).text);
                }
            }
        }
        fitted
    }

    async fn decode(
        &self,
        pictures: &[Picture],
        share: usize,
        room: usize,
        cancel: CancellationToken,
    ) -> Result<Vec<Shrunk>, DecodeError> {
        let encoded: Vec<_> =
            pictures.iter().map(|picture| BASE64_STANDARD.encode(&picture.bytes)).collect();
        let stdin = json!({"most_bytes": share.min(room), "pictures": encoded}).to_string();
        let task = Task::Cell { code: SCRIPT.into() };
        let options = JobOptions { stdin, ..JobOptions::default() };
        let job = Job {
            timeout: TIMEOUT,
            // Room for the pictures in base64, and for the JSON around them.
            progress: Progress::new(2 * room + (1 << 20), OutputMode::Collected),
            ..self.jobs.create(Language::default(), task, options)?
        };
        let permit = Permit::without_session(&Caller::new(None, cancel), &self.closing);
        let CellReport { stdout, stderr, .. } =
            self.cells.run(None, permit, Some(TIMEOUT), job).await?.report;
        serde_json::from_str(&stdout.text)
            .map_err(|_| DecodeError::Failed(stderr.text.lines().next_back().map(String::from)))
    }
}
