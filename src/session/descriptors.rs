//! Shares out the process's file descriptors, so that a crowd of calls waits and does not fail.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// The most that one running cell holds: its lock, log and history, the session's four folders, its
/// cache of four open files, and a few more in the middle of a file call.
const FOR_A_CELL: u32 = 14;
/// The same for a file tool, a fork or a snapshot.
const FOR_FILE_WORK: u64 = 6;
/// More than any system lets a process have.
const UNLIMITED: u64 = 1 << 28;

/// Descriptors that have been set aside. Dropping this gives them back.
pub(crate) struct DescriptorPermit {
    _permits: [Option<OwnedSemaphorePermit>; 2],
}

pub(crate) struct Descriptors {
    /// Single descriptors, for cells and connections.
    pool: Arc<Semaphore>,
    /// Connections may take only part of the pool, so that the calls which come on them can run.
    connections: Arc<Semaphore>,
    /// Apart from the pool, so that files can be read and sessions stopped however many cells run.
    file_work: Arc<Semaphore>,
}

impl Descriptors {
    pub(super) fn of_this_process() -> Self {
        #[cfg(unix)]
        let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile)
            .current
            .map_or(UNLIMITED, |limit| limit.min(UNLIMITED));
        #[cfg(not(unix))]
        let limit = UNLIMITED;
        // Of 1,024, this leaves 32 for the process itself, and lets 64 cells run.
        let (pool, file_work) = (limit * 59 / 64, limit * 3 / 64);
        let pool = pool.max(4 * u64::from(FOR_A_CELL));
        let permits = |count: u64| Arc::new(Semaphore::new(count.max(1).try_into().unwrap_or(1)));
        Self {
            pool: permits(pool),
            connections: permits(pool / 4 * 3),
            file_work: permits(file_work / FOR_FILE_WORK),
        }
    }

    pub(super) async fn for_cell(&self) -> DescriptorPermit {
        DescriptorPermit {
            _permits: [self.pool.clone().acquire_many_owned(FOR_A_CELL).await.ok(), None],
        }
    }

    pub(super) async fn for_file_work(&self) -> DescriptorPermit {
        DescriptorPermit { _permits: [self.file_work.clone().acquire_owned().await.ok(), None] }
    }

    pub(crate) async fn for_connection(&self) -> DescriptorPermit {
        let connection = self.connections.clone().acquire_owned().await.ok();
        DescriptorPermit { _permits: [connection, self.pool.clone().acquire_owned().await.ok()] }
    }

    /// Whether a cell or a new connection may be waiting for descriptors.
    pub(crate) fn are_scarce(&self) -> bool {
        self.connections.available_permits() == 0 || self.pool.available_permits() == 0
    }
}

/// Asks for as many descriptors as the system lets this process have. Most start it with 1,024, or
/// 256, only for the sake of programs that use `select`.
pub(crate) fn raise_descriptor_limit() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        /// Tried in order. macOS refuses more than 10,240, though it may call its limit infinite.
        const WANTED: [u64; 2] = [65_536, 10_240];
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        for wanted in WANTED.map(|wanted| wanted.min(maximum.unwrap_or(wanted))) {
            if current.is_none_or(|current| current >= wanted)
                || setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum }).is_ok()
            {
                return;
            }
        }
    }
}
