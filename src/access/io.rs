//! The threads that talk to other servers.
//!
//! They are apart from those that answer the client, so that parsing a large result delays no reply.

use std::io;

use parking_lot::Mutex;
use tokio::runtime::{Builder, Handle, Runtime};

/// With two, one large result does not hold up every other call.
const THREADS: usize = 2;

/// Starts on first use.
#[derive(Default)]
pub(super) struct IoRuntime(Mutex<Option<Runtime>>);

impl IoRuntime {
    pub(super) fn handle(&self) -> io::Result<Handle> {
        let mut slot = self.0.lock();
        let runtime = match slot.take() {
            Some(runtime) => runtime,
            None => Builder::new_multi_thread()
                .worker_threads(THREADS)
                .thread_name("access")
                .enable_all()
                .build()?,
        };
        Ok(slot.insert(runtime).handle().clone())
    }
}

impl Drop for IoRuntime {
    fn drop(&mut self) {
        // Dropping a runtime panics inside another.
        if let Some(runtime) = self.0.get_mut().take() {
            runtime.shutdown_background();
        }
    }
}
