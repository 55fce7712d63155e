//! Measures and shrinks the pictures of a reply. Their bytes come from guests, so they are decoded
//! only inside the sandbox, by a Python interpreter that runs once.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::handle::Need;
use super::{Caller, Code, Job, Keeper, Options, Refusal, Result, Watch};
use crate::bundle::Task;
use crate::language::Language;
use crate::sandbox::Captured;

const SCRIPT: &str = "__import__('cellkeep.shrinking').shrinking.main()";
/// For the wait for a turn, and again for the work.
const PATIENCE: Duration = Duration::from_secs(20);
const LONGEST_CAUSE: usize = 300;
const PNG: &str = "image/png";

#[derive(Debug, Clone)]
pub(crate) struct Picture {
    pub(crate) bytes: Vec<u8>,
    pub(crate) mime: &'static str,
    /// The width and the height, if they could be read.
    pub(crate) size: Option<(u32, u32)>,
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
struct Answer {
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
        Self { bytes, mime, size }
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

impl Keeper {
    /// Makes the largest of `pictures` smaller until all fit in `room` bytes, and finds their sizes.
    pub(crate) async fn fit_pictures(
        self: &Arc<Self>,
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
            Err(refusal) => (Vec::new().into_iter(), Some(refusal.error)),
        };
        let mut fitted = Fitted::default();
        for picture in pictures {
            let Answer { size, jpeg, error } = answers.next().unwrap_or_default();
            if picture.bytes.len() <= share {
                fitted.pictures.push(Picture { size: size.or(picture.size), ..picture });
                continue;
            }
            let smaller = jpeg.and_then(|jpeg| BASE64_STANDARD.decode(jpeg).ok());
            match smaller.filter(|bytes| bytes.len() <= share) {
                Some(bytes) => {
                    fitted.pictures.push(Picture { bytes, mime: "image/jpeg", size });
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
        self: &Arc<Self>,
        pictures: &[Picture],
        share: usize,
        room: usize,
        cancel: CancellationToken,
    ) -> Result<Vec<Answer>> {
        let encoded: Vec<_> =
            pictures.iter().map(|picture| BASE64_STANDARD.encode(&picture.bytes)).collect();
        let stdin = json!({"most_bytes": share.min(room), "pictures": encoded}).to_string();
        let task = Task::Cell { code: SCRIPT.into() };
        let job = Job {
            timeout: PATIENCE,
            watch: Watch::new(2 * room + (1 << 20), false),
            ..self.job(Language::default(), task, Options { stdin, ..Options::default() })?
        };
        let ticket = self.join_uncounted(None, Need::Everything, &Caller::of(None, cancel));
        let running = self.on_guest_thread(ticket, Some(PATIENCE), move |keeper, stop, reply| {
            reply.send(keeper.run_without_session(&job, stop));
            Ok(())
        });
        let outcome = running.await?;
        serde_json::from_str(&outcome.stdout.text).map_err(|_| {
            let last_line = outcome.stderr.text.lines().next_back().unwrap_or("It was stopped.");
            Refusal::new(Code::WorkerFailure, last_line, "")
        })
    }
}
