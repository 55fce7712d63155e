//! Asks by a request of our own, `elicitation/create`, as revisions before 2026-07-28 do.

use rmcp::model::{CancelledNotification, CancelledNotificationParam, RequestId};
use rmcp::service::{PeerRequestOptions, RequestContext};
use rmcp::{Peer, RoleServer, ServiceError};
use tokio_util::sync::CancellationToken;

use super::{
    Asked, HOST_GONE, NO_ELICITATION, Questions, approval_of, failure, offers_forms, unasked,
};
use crate::access::Approval;
use crate::mcp::clients::HttpCall;

/// Waits for `work`, and meanwhile puts its questions to the client of `context`.
pub(in crate::mcp) async fn ask_during<T>(
    work: impl Future<Output = T>,
    mut questions: Questions,
    context: &RequestContext<RoleServer>,
) -> T {
    let ended = CancellationToken::new();
    let work = async {
        let _ends = ended.drop_guard_ref();
        work.await
    };
    // The reply waits for this too, so that it follows the withdrawal of an open question.
    let asking = async {
        while let Some(mut asked) = ended.run_until_cancelled(questions.next()).await {
            if let Some(approval) = ask(&mut asked, &ended, context).await {
                asked.settle(approval);
            }
        }
    };
    futures_util::future::join(work, asking).await.0
}

/// Gives `None` if the question was withdrawn.
async fn ask(
    asked: &mut Asked,
    ended: &CancellationToken,
    context: &RequestContext<RoleServer>,
) -> Option<Approval> {
    match HttpCall::of(context).map(|http| &http.events) {
        Some(Some(events)) => events.ask(asked, ended).await,
        None if context.client_capabilities().as_ref().is_some_and(offers_forms) => {
            ask_peer(&context.peer, asked, ended).await
        }
        _ => Some(unasked(NO_ELICITATION)),
    }
}

async fn ask_peer(
    peer: &Peer<RoleServer>,
    asked: &mut Asked,
    ended: &CancellationToken,
) -> Option<Approval> {
    let request = asked.request.clone().into();
    let Ok(sent) = peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await
    else {
        return Some(unasked(HOST_GONE));
    };
    let id = sent.id.clone();
    let Some(answer) = unless_withdrawn(sent.await_response(), asked, ended).await else {
        // A client that has gone away is noticed by the transport.
        let _ = peer.send_notification(withdrawal(id).into()).await;
        return None;
    };
    Some(match answer {
        Ok(result) => approval_of(&serde_json::to_value(result).unwrap_or_default()),
        Err(ServiceError::McpError(error)) => failure(&error.message),
        Err(_) => unasked(HOST_GONE),
    })
}

pub(super) async fn unless_withdrawn<T>(
    answer: impl Future<Output = T>,
    asked: &mut Asked,
    ended: &CancellationToken,
) -> Option<T> {
    tokio::select! {
        biased;
        answer = answer => Some(answer),
        () = asked.answer.closed() => None,
        () = ended.cancelled() => None,
    }
}

pub(super) fn withdrawal(question: RequestId) -> CancelledNotification {
    let reason = "The code no longer waits for an answer, and the call was not sent.";
    CancelledNotification::new(CancelledNotificationParam::new(Some(question), Some(reason.into())))
}
