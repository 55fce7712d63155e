//! Keeps calls in order while one of them makes or ends something.
//!
//! Making a session or an AI session takes the registry's lock and flushes the disk, so it is done
//! off the async threads, and later calls go on meanwhile. Only those that depend on the result
//! wait for it, here, and they go on to their session in the order in which they came.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::{Keeper, Line, Place, Result};
use crate::store::{AiSessionId, Fingerprint, StoreError};

/// How long a call waits behind others that wait for the registry. Many hosts give up at 60 s.
const PATIENCE: Duration = Duration::from_secs(40);

/// What a call may have to wait for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    /// The AI session of a marker or a name.
    Binding(Fingerprint),
    /// An AI session, by the id that the call gave.
    AiSession(String),
    /// The default of an AI session, or the session that unbound calls share.
    DefaultSession(Option<AiSessionId>),
    /// The sessions of an AI session, or of none.
    SessionList(Option<AiSessionId>),
}

#[derive(Default)]
pub(super) struct Arrivals {
    lines: Mutex<HashMap<Subject, Line>>,
    /// Held by the one call that may wait for the registry, so that the others cost no thread.
    registry_turn: Arc<tokio::sync::Mutex<()>>,
}

impl Arrivals {
    /// Makes later calls on `subject` wait until the place is dropped.
    pub(super) fn join(&self, subject: Subject) -> Place {
        let mut lines = self.lines.lock();
        lines.retain(|_, line| !line.is_empty());
        lines.entry(subject).or_default().join()
    }

    /// As [`Self::join`], but only if an earlier call on `subject` is still under way.
    pub(super) fn join_if_busy(&self, subject: &Subject) -> Option<Place> {
        self.lines.lock().get(subject).filter(|line| !line.is_empty()).map(Line::join)
    }
}

impl Keeper {
    /// Waits until `place`, if there is one, is at the front, and gives it back.
    pub(super) async fn at_front(&self, place: Option<Place>) -> Result<Option<Place>> {
        if let Some(place) = &place {
            self.patiently(place.reached()).await?;
        }
        Ok(place)
    }

    /// Runs `work`, which takes the registry's lock, off the async threads.
    pub(super) async fn registering<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = self.patiently(self.arrivals.registry_turn.clone().lock_owned()).await?;
        self.off_thread(move |keeper| {
            let _turn = turn;
            work(keeper)
        })
        .await
    }

    /// Gives what `find` finds once the earlier calls on `subject` have gone on, or else what `make`
    /// makes. If the call had to wait, it also gets a place that holds back the calls after it.
    pub(super) async fn find_or_make<T: Send + 'static>(
        self: &Arc<Self>,
        subject: Subject,
        find: impl FnOnce() -> Option<T>,
        make: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<(T, Option<Place>)> {
        let place = self.at_front(self.arrivals.join_if_busy(&subject)).await?;
        if let Some(found) = find() {
            return Ok((found, place));
        }
        let place = self.at_front(place.or_else(|| Some(self.arrivals.join(subject)))).await?;
        Ok((self.registering(make).await?, place))
    }

    async fn patiently<T>(&self, waiting: impl Future<Output = T>) -> Result<T> {
        let waited = tokio::time::timeout(PATIENCE, waiting).await;
        waited.map_err(|_| StoreError::Stuck(self.store.registry_lock()).into())
    }
}
