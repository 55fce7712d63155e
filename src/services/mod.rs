//! What a guest may ask of the host, in any language.
//!
//! A guest names a [`Service`], and sends it a JSON header and a body of bytes. It gets a header and
//! a body back. Every call passes through [`door`], which sees to memory, stopping and panics.
//! `docs/adding-a-service.md` shows how to add one.
//!
//! Stored sessions keep the drivers that call these. So a service and a field may be added, but
//! none may be removed or given another meaning.

mod call;
mod checksums;
mod ciphers;
mod codecs;
mod compression;
mod crypto;
pub(crate) mod door;
mod error;
pub(crate) mod frames;
mod intl;
mod meter;
mod parquet;
mod photos;
mod random;
mod source;
#[cfg(test)]
mod tests;
mod text;
mod urls;
mod worker;

use std::sync::{Arc, LazyLock};

pub(crate) use call::{Answer, Call, STEP};
pub(crate) use error::{Result, ServiceError};
pub(crate) use meter::{Garbage, Meter, UnusedHeap};
pub(crate) use text::{check_length, well_formed};

/// The services that every cell gets, a line for each file or folder.
const STANDARD: &[fn() -> Vec<Service>] = &[
    checksums::services,
    ciphers::services,
    compression::services,
    crypto::services,
    intl::services,
    parquet::services,
    photos::services,
    random::services,
    source::services,
    text::services,
    urls::services,
];

type Serve = dyn Fn(&mut Call<'_>) -> Result<Answer> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Service {
    name: &'static str,
    thread: Thread,
    serve: Arc<Serve>,
}

/// Where a call runs when the guest waits for it at once. A submitted call always runs on a worker.
#[derive(Clone, Copy)]
enum Thread {
    Guest,
    /// The same, for a call that may wait for the cell's processes.
    GuestWaiting,
    Worker,
}

impl Service {
    /// A service that is brief, or that calls [`Call::check_stop`] between brief steps. It runs on
    /// the guest's thread, and reads its body where that lies.
    pub(crate) fn inline(
        name: &'static str,
        serve: impl Fn(&mut Call<'_>) -> Result<Answer> + Send + Sync + 'static,
    ) -> Self {
        Self { name, thread: Thread::Guest, serve: Arc::new(serve) }
    }

    /// As [`Self::inline`], for a service whose answer may be only that the cell's processes were
    /// killed because it is to stop. The guest is then interrupted before it sees that answer.
    pub(crate) fn waiting(
        name: &'static str,
        serve: impl Fn(&mut Call<'_>) -> Result<Answer> + Send + Sync + 'static,
    ) -> Self {
        Self { name, thread: Thread::GuestWaiting, serve: Arc::new(serve) }
    }

    /// A service that may block or be slow. It gets a thread and a copy of its body, so it cannot
    /// delay the stopping of its cell.
    pub(crate) fn threaded(
        name: &'static str,
        serve: impl Fn(&mut Call<'_>) -> Result<Answer> + Send + Sync + 'static,
    ) -> Self {
        Self { name, thread: Thread::Worker, serve: Arc::new(serve) }
    }
}

/// The services that one cell may use. [`door::open`] hands them to it.
#[derive(Clone, Default)]
pub(crate) struct Services(Vec<Arc<[Service]>>);

impl Services {
    /// Each cell needs its own, since they hold its open streams.
    pub(crate) fn standard() -> Self {
        static SHARED: LazyLock<Services> =
            LazyLock::new(|| STANDARD.iter().flat_map(|services| services()).collect());
        SHARED.clone().and(codecs::services())
    }

    pub(crate) fn and(mut self, more: impl Into<Arc<[Service]>>) -> Self {
        self.0.push(more.into());
        self
    }

    fn named(&self, name: &str) -> Result<Service> {
        self.0
            .iter()
            .flat_map(|group| group.iter())
            .find(|service| service.name == name)
            .cloned()
            .ok_or_else(|| {
                ServiceError::refused(
                    "ERR_NO_SUCH_SERVICE",
                    format!("there is no service {name:.64}"),
                )
            })
    }
}

impl FromIterator<Service> for Services {
    fn from_iter<I: IntoIterator<Item = Service>>(services: I) -> Self {
        Self(vec![services.into_iter().collect()])
    }
}
