//! Asks as the revision of 2026-07-28 does: the call is answered with `input_required`, and the
//! client repeats it with the user's answer.
//!
//! Code must never run twice. So the call is parked here while its cell goes on waiting, and the
//! retry takes it up again.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, InputRequest, InputRequiredResult,
};
use rmcp::service::RequestContext;
use serde_json::Value;
use subtle::ConstantTimeEq;
use tokio::sync::oneshot;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{Asked, NO_ELICITATION, Questions, approval_of, offers_forms, unasked};
use crate::access::Approval;
use crate::mcp::call::{Listener, is_stateless};
use crate::mcp::hosts::Host;
use crate::mcp::refusal::Refusal;
use crate::mcp::reply::Reply;
use crate::session::SessionError;
use crate::store::random_hex;

/// The official clients give up on a call at about its tenth round. The model would then never get
/// the reply, which tells it what was sent.
const MOST_ROUNDS: u32 = 8;
/// How many results are kept for clients that have not come back. `running_cells` bounds the rest.
const MOST_RESULTS: usize = 64;

pub(in crate::mcp) struct ParkedCalls {
    /// The oldest first.
    calls: Mutex<VecDeque<Parked>>,
    hasher: RandomState,
    /// How long a result waits for the retry.
    keep: Duration,
}

struct Parked {
    /// The `requestState` that takes it up again, once.
    state: String,
    asked: Asked,
    call: RunningCall,
}

/// A call that may outlast its request. Dropping it cancels its cell.
pub(in crate::mcp) struct RunningCall {
    digest: u64,
    work: BoxFuture<'static, CallToolResult>,
    questions: Questions,
    listener: Listener,
    cancel: DropGuard,
    rounds: u32,
    /// Set once a call that was parked has its result.
    ended: CancellationToken,
}

impl RunningCall {
    /// `cancel` and `listener` are those that `work` uses.
    pub(in crate::mcp) fn new(
        digest: u64,
        work: BoxFuture<'static, CallToolResult>,
        questions: Questions,
        listener: Listener,
        cancel: CancellationToken,
    ) -> Self {
        let (cancel, ended) = (cancel.drop_guard(), CancellationToken::new());
        Self { digest, work, questions, listener, cancel, rounds: 0, ended }
    }

    fn is_cancelled(&self) -> bool {
        self.cancel.token().is_cancelled()
    }

    /// Each round has its own, so that an earlier answer cannot pass for this one.
    fn input_key(&self) -> String {
        format!("consent-{}", self.rounds)
    }

    /// The state for another round, or else the answer to its question.
    fn next_state(&self, context: &RequestContext<RoleServer>) -> Result<String, Approval> {
        if !is_stateless(context)
            || !context.client_capabilities().as_ref().is_some_and(offers_forms)
        {
            return Err(unasked(NO_ELICITATION));
        }
        if self.rounds >= MOST_ROUNDS {
            return Err(Approval::Unasked(format!(
                "this host takes at most {MOST_ROUNDS} questions from one cell; make the remaining calls in another cell"
            )));
        }
        random_hex::<16>().map_err(|error| Approval::Unasked(error.to_string()))
    }
}

/// Whether the request goes on with an earlier one, and so must start nothing.
pub(in crate::mcp) fn is_retry(request: &CallToolRequestParams) -> bool {
    request.request_state.as_ref().is_some_and(|state| !state.is_empty())
        || request.input_responses.as_ref().is_some_and(|answers| !answers.is_empty())
}

impl ParkedCalls {
    pub(in crate::mcp) fn new(keep: Duration) -> Arc<Self> {
        Arc::new(Self { calls: Mutex::default(), hasher: RandomState::new(), keep })
    }

    /// What a retry must share with its call: the tool, the arguments and the conversation's markers.
    pub(in crate::mcp) fn digest(
        &self,
        request: &CallToolRequestParams,
        markers: &[Option<&Value>],
    ) -> u64 {
        self.hasher.hash_one((&request.name, &request.arguments, markers))
    }

    /// Answers the call's first request.
    pub(in crate::mcp) async fn start(
        self: &Arc<Self>,
        call: RunningCall,
        context: &RequestContext<RoleServer>,
    ) -> CallToolResponse {
        self.advance(call, None, context).await
    }

    /// Answers a retry.
    pub(in crate::mcp) async fn resume(
        self: &Arc<Self>,
        request: &CallToolRequestParams,
        digest: u64,
        context: &RequestContext<RoleServer>,
    ) -> CallToolResponse {
        let state = request.request_state.as_deref().unwrap_or_default();
        let Parked { asked, call, .. } = match self.take(state, digest) {
            Ok(parked) => parked,
            Err(refusal) => return refused(&refusal).into(),
        };
        call.listener.follow(context);
        let answer = request.input_responses.as_ref().and_then(|all| all.get(&call.input_key()));
        let Some(answer) = answer else {
            let still_open = Some(asked).filter(|asked| !asked.answer.is_closed());
            return self.advance(call, still_open, context).await;
        };
        asked.settle(approval_of(answer));
        self.advance(call, None, context).await
    }

    fn take(&self, state: &str, digest: u64) -> Result<Parked, Refusal> {
        let mut calls = self.calls.lock();
        let found = calls.iter().position(|parked| {
            bool::from(parked.state.as_bytes().ct_eq(state.as_bytes()))
                && parked.call.digest == digest
        });
        found.and_then(|index| calls.remove(index)).ok_or_else(|| {
            Refusal::invalid(
                "This answer to a question was not used, and no code was run for it: its `requestState` is missing, \
                 has been used or has expired, or is of another call or another server.",
                "The code that asked may have run in part. See what it did, as with session_history, before you send it again.",
            )
        })
    }

    /// Waits for the call's result or its next question, which is `open` if there is one.
    async fn advance(
        self: &Arc<Self>,
        mut call: RunningCall,
        mut open: Option<Asked>,
        context: &RequestContext<RoleServer>,
    ) -> CallToolResponse {
        loop {
            let is_wanted = !call.is_cancelled();
            let next = async {
                match open.take() {
                    Some(asked) => asked,
                    None => call.questions.next().await,
                }
            };
            let asked = tokio::select! {
                biased;
                () = context.ct.cancelled(), if is_wanted => {
                    call.cancel.token().cancel();
                    continue;
                }
                result = &mut call.work => return result.into(),
                asked = next, if is_wanted => asked,
            };
            match call.next_state(context) {
                Ok(state) => return self.park(state, asked, call).into(),
                Err(approval) => asked.settle(approval),
            }
        }
    }

    fn park(
        self: &Arc<Self>,
        state: String,
        asked: Asked,
        mut call: RunningCall,
    ) -> InputRequiredResult {
        if call.rounds == 0 {
            self.detach(&mut call);
        }
        call.rounds += 1;
        call.listener.pause();
        let question = (call.input_key(), InputRequest::Elicitation(asked.request.clone()));
        let result = InputRequiredResult::new(Some([question].into()), Some(state.clone()));
        self.calls.lock().push_back(Parked { state, asked, call });
        result
    }

    /// Moves the call's work to a task, since it must hear of a shutdown or of its session's end
    /// between requests too.
    fn detach(self: &Arc<Self>, call: &mut RunningCall) {
        let (sender, result) = oneshot::channel();
        let result =
            result.map(|sent| sent.unwrap_or_else(|_| refused(&SessionError::Panicked.into())));
        let work = std::mem::replace(&mut call.work, result.boxed());
        let (this, cancel, ended) = (self.clone(), call.cancel.token().clone(), call.ended.clone());
        tokio::spawn(async move {
            let expires = cancel.drop_guard_ref();
            let _ = sender.send(work.await);
            ended.cancel();
            this.tidy();
            cancel.run_until_cancelled(tokio::time::sleep(this.keep)).await;
            drop(expires);
            this.tidy();
        });
    }

    /// Forgets the results that have expired, and the oldest of too many.
    fn tidy(&self) {
        let mut calls = self.calls.lock();
        let mut results = calls.iter().filter(|parked| parked.call.ended.is_cancelled()).count();
        calls.retain(|Parked { call, .. }| {
            let is_surplus = results > MOST_RESULTS && call.ended.is_cancelled();
            results -= usize::from(is_surplus);
            !is_surplus && !call.is_cancelled()
        });
    }
}

fn refused(refusal: &Refusal) -> CallToolResult {
    Reply::refusal(refusal).into_result(Vec::new(), Host::default())
}
