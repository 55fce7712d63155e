//! Shares out the process's file descriptors, so that a crowd of calls waits and does not fail.

/// The most that one running cell holds: its lock and log, the session's four folders, its cache of
/// four open files, and a few more in the middle of a file call.
const FOR_A_CELL: u64 = 13;
/// The same for a file tool, a fork or a snapshot.
const FOR_FILE_WORK: u64 = 6;

/// How many of each may be under way at once. An eighth of the descriptors is left for the rest.
#[derive(Debug, Clone, Copy)]
pub(crate) struct DescriptorShares {
    pub(super) cells: u64,
    pub(super) file_work: u64,
    pub(crate) connections: u64,
}

impl DescriptorShares {
    pub(crate) fn of_this_process() -> Self {
        let limit = cfg_select! {
            unix => rustix::process::getrlimit(rustix::process::Resource::Nofile).current,
            _ => None::<u64>,
        };
        let limit = limit.unwrap_or(u64::MAX);
        Self {
            cells: (limit / 2 / FOR_A_CELL).max(1),
            file_work: (limit / 8 / FOR_FILE_WORK).max(1),
            connections: (limit / 4).max(1),
        }
    }
}

/// Asks for as many descriptors as the system lets this process have. Most start it with 1,024, or
/// 256, only for the sake of programs that use `select`.
pub(crate) fn raise_descriptor_limit() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        /// macOS refuses more than the second, though it may call its own limit infinite.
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
