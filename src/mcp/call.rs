//! One tool call in progress.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::{ProgressNotificationParam, ProgressToken, ProtocolVersion};
use rmcp::service::RequestContext;
use rmcp::{Peer, RoleServer};
use tokio_util::sync::CancellationToken;

use super::Result;
use super::clients::HttpCall;
use super::consent::Asker;
use super::hosts::Host;
use crate::access::Approver;
use crate::kernel::Progress;
use crate::sandbox::Captured;
use crate::session::{Caller, Identity, Keeper, KeptFigure, Marker, Picture};

/// Often enough for a person to follow, without a message for every line.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct ToolCall {
    pub(super) keeper: Arc<Keeper>,
    pub(super) identity: Identity,
    pub(super) host: Host,
    pub(super) cancel: CancellationToken,
    pub(super) listener: Listener,
    /// Takes the code's questions for the user. Absent if no tools are lent.
    pub(super) asker: Option<Arc<Asker>>,
    /// The images to send after the reply's text.
    pub(super) images: Mutex<Vec<Picture>>,
}

/// The request that hears of a call's progress, if it asked to. A call that puts questions to the
/// user may be answered over several requests.
#[derive(Clone, Default)]
pub(super) struct Listener(Arc<Mutex<Option<Recipient>>>);

type Recipient = (Peer<RoleServer>, ProgressToken);

impl Listener {
    pub(super) fn follow(&self, request: &RequestContext<RoleServer>) {
        *self.0.lock() =
            request.meta.get_progress_token().map(|token| (request.peer.clone(), token));
    }

    /// Keeps the news for the next request.
    pub(super) fn pause(&self) {
        *self.0.lock() = None;
    }

    pub(super) fn is_listening(&self) -> bool {
        self.0.lock().is_some()
    }
}

/// Whether the request is of the revision of 2026-07-28 or a later one, in which each stands alone.
pub(super) fn is_stateless(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28)
}

impl ToolCall {
    pub(super) fn new(
        keeper: Arc<Keeper>,
        marker: Option<Marker>,
        context: &RequestContext<RoleServer>,
    ) -> Self {
        let http = HttpCall::of(context);
        let named = context.client_info().and_then(|client| Host::named(&client.name));
        // A stateless HTTP client cancels by closing its connection, which rmcp tells.
        let cancel =
            http.filter(|_| !is_stateless(context)).map_or(&context.ct, |http| &http.cancel);
        let listener = Listener::default();
        listener.follow(context);
        Self {
            keeper,
            identity: Identity { ai_session_id: None, marker },
            host: named.or(http.and_then(|http| http.host)).unwrap_or_default(),
            cancel: cancel.clone(),
            listener,
            asker: None,
            images: Mutex::default(),
        }
    }

    pub(super) fn approver(&self) -> Option<Arc<dyn Approver>> {
        Some(self.asker.clone()?)
    }

    /// The call's conversation. A marker's first call creates it.
    pub(super) async fn caller(&self) -> Result<Caller> {
        Ok(self.keeper.conversations.identify(&self.identity, self.cancel.clone()).await?)
    }

    pub(super) fn attach(&self, bytes: Vec<u8>, mime: &'static str) {
        self.images.lock().push(Picture::new(bytes, mime));
    }

    pub(super) fn attach_figure(&self, png: Vec<u8>, kept: Option<KeptFigure>) {
        self.images.lock().push(Picture { kept, ..Picture::new(png, "image/png") });
    }

    /// Waits for `work`, and meanwhile tells the client of a setup that it waits for and of any
    /// output that is streamed.
    pub(super) async fn reporting<T>(
        &self,
        progress: &Progress,
        work: impl Future<Output = T>,
    ) -> T {
        if !self.listener.is_listening() {
            return work.await;
        }
        let mut work = std::pin::pin!(work);
        let (mut sent, mut last_setup) = (0.0, None);
        loop {
            let done = tokio::time::timeout(PROGRESS_INTERVAL, &mut work).await.ok();
            let Some((peer, token)) = self.listener.0.lock().clone() else {
                match done {
                    Some(done) => return done,
                    None => continue,
                }
            };
            let setup = progress
                .setup
                .lock()
                .take()
                .filter(|setup| last_setup.replace(setup.clone()).as_ref() != Some(setup));
            for message in setup
                .into_iter()
                .chain(Some(progress.output.take_news()).filter(|news| !news.is_empty()))
            {
                sent += 1.0;
                // In JSON, a byte takes at most six.
                let most = self.keeper.settings().limits.reply_bytes() / 8;
                let message =
                    if message.len() > most { Captured::of(&message, most).text } else { message };
                // A client that has gone away is noticed by the transport.
                let _ = peer
                    .notify_progress(
                        ProgressNotificationParam::new(token.clone(), sent).with_message(message),
                    )
                    .await;
            }
            if let Some(done) = done {
                return done;
            }
        }
    }
}
