//! One tool call in progress.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::{ProgressNotificationParam, ProgressToken};
use rmcp::{Peer, RoleServer};
use tokio_util::sync::CancellationToken;

use super::Result;
use super::hosts::Host;
use crate::kernel::Progress;
use crate::sandbox::Captured;
use crate::session::{Caller, Identity, Keeper, KeptFigure, Picture};

/// Often enough for a person to follow, without a message for every line.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct ToolCall {
    pub(super) keeper: Arc<Keeper>,
    pub(super) identity: Identity,
    pub(super) host: Host,
    pub(super) cancel: CancellationToken,
    /// Present if the client asked for progress.
    pub(super) progress_token: Option<(Peer<RoleServer>, ProgressToken)>,
    /// The images to send after the reply's text.
    pub(super) images: Mutex<Vec<Picture>>,
}

impl ToolCall {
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
        let Some((peer, token)) = &self.progress_token else { return work.await };
        let mut work = std::pin::pin!(work);
        let (mut sent, mut last_setup) = (0.0, None);
        loop {
            let done = tokio::time::timeout(PROGRESS_INTERVAL, &mut work).await.ok();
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
