//! Puts a cell's questions to the user, by elicitation. `docs/lending-consent.md` describes the ways.
//!
//! The cell's threads only queue a question and wait. Whoever answers the call that runs the cell
//! takes the questions one at a time.

mod event_stream;
mod requests;
mod rounds;

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use rmcp::model::{ClientCapabilities, ElicitRequest, ElicitRequestParams, ElicitationSchema};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

pub(super) use self::event_stream::{EventStream, OpenQuestions, interleave};
pub(super) use self::requests::ask_during;
pub(super) use self::rounds::{ParkedCalls, RunningCall, is_retry};
use crate::access::{Approval, Approver, Question};
use crate::session::quoted;

const NO_ELICITATION: &str = "this host cannot ask, since it does not offer MCP elicitation by form; \
    the operator can list the tool under `allow` instead of `ask`";
const HOST_GONE: &str = "the connection to the host was lost";

/// The cell's end of the queue of questions.
pub(super) struct Asker {
    queue: mpsc::Sender<Asked>,
    /// For each tool, how many questions are open or were withdrawn.
    unanswered: Mutex<BTreeMap<String, u64>>,
}

/// The host's end.
pub(super) struct Questions(mpsc::Receiver<Asked>);

struct Asked {
    request: ElicitRequest,
    /// Closed once the question is withdrawn.
    answer: oneshot::Sender<Approval>,
}

impl Asker {
    pub(super) fn new() -> (Arc<Self>, Questions) {
        let (queue, questions) = mpsc::channel(1);
        (Arc::new(Self { queue, unanswered: Mutex::default() }), Questions(questions))
    }

    /// A sentence for the reply of a cell that stopped waiting for the user.
    pub(super) fn notice(&self) -> Option<String> {
        let unanswered = self.unanswered.lock();
        let names = unanswered.iter().filter(|(_, count)| **count > 0).map(|(name, _)| &**name);
        let names = names.collect::<Vec<_>>().join(", ");
        (!names.is_empty()).then(|| {
            format!(
                "The code stopped waiting before the user had answered, so a call of {names} was not sent. \
                 Wait for such a call, with a `timeout` that leaves the user time to answer."
            )
        })
    }

    async fn put(&self, description: String) -> Option<Approval> {
        let request = ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: format!("{description}\n\nAllow this one call?"),
            // A form with no fields is a plain choice between accepting and declining.
            requested_schema: ElicitationSchema::new(BTreeMap::new()),
        });
        let (answer, answered) = oneshot::channel();
        self.queue.send(Asked { request, answer }).await.ok()?;
        answered.await.ok()
    }
}

impl Approver for Asker {
    fn ask(&self, question: Question) -> BoxFuture<'_, Approval> {
        Box::pin(async move {
            let description = match question.describe() {
                Ok(description) => description,
                Err(refusal) => return refusal,
            };
            *self.unanswered.lock().entry(question.name()).or_default() += 1;
            let Some(approval) = self.put(description).await else {
                return unasked("the call that runs this code has ended");
            };
            self.unanswered.lock().entry(question.name()).and_modify(|count| *count -= 1);
            approval
        })
    }
}

impl Questions {
    /// Waits for a question that has not been withdrawn.
    async fn next(&mut self) -> Asked {
        loop {
            match self.0.recv().await {
                Some(asked) if asked.answer.is_closed() => {}
                Some(asked) => return asked,
                None => std::future::pending().await,
            }
        }
    }
}

impl Asked {
    fn settle(self, approval: Approval) {
        // The cell may have stopped waiting.
        let _ = self.answer.send(approval);
    }
}

pub(super) fn offers_forms(client: &ClientCapabilities) -> bool {
    client.elicitation.as_ref().is_some_and(|modes| modes.supports_form())
}

fn unasked(why: &str) -> Approval {
    Approval::Unasked(why.into())
}

/// What the result of an elicitation means.
fn approval_of(result: &Value) -> Approval {
    match result["action"].as_str() {
        Some("accept") => Approval::Given,
        Some("decline" | "cancel") => Approval::Declined,
        _ => unasked("the host's answer was none of accept, decline and cancel"),
    }
}

fn failure(message: &str) -> Approval {
    Approval::Unasked(format!("the host answered the question with the error {}", quoted(message)))
}
