//! The time of day, which a test can replace.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

#[derive(Clone)]
pub(crate) struct WallClock(Arc<dyn Fn() -> Timestamp + Send + Sync>);

impl WallClock {
    pub(super) fn new(now: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self(Arc::new(now))
    }

    pub(super) fn now(&self) -> Timestamp {
        (self.0)()
    }

    pub(super) fn seconds_ago(&self, count: u64) -> Timestamp {
        self.now().checked_sub(seconds(count)).unwrap_or(Timestamp::MIN)
    }
}

pub(super) fn seconds(count: u64) -> SignedDuration {
    SignedDuration::from_secs(count.cast_signed())
}
