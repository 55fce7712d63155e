//! What the operator can set.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;

use super::clock::WallClock;
use crate::access::{Access, AccessLimits};
use crate::kernel::SetupWait;
use crate::process::ProcessLimits;
use crate::sandbox::MemoryMode;
use crate::workspace::{FileLimits, Mount, MountError, MountSpec};

#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) state: PathBuf,
    pub(crate) runtimes: PathBuf,
    pub(crate) limits: Limits,
    pub(crate) mounts: Vec<Mount>,
    /// The tools, origins and variables that are lent to code.
    pub(crate) access: Arc<Access>,
    /// The AI session of calls that name none and carry no marker.
    pub(crate) named_session: Option<String>,
    /// Whether unbound calls that name no session share one, which this process makes.
    pub(crate) remember: bool,
    /// Whether unbound calls all come from one client, as over stdio, so that they may list the
    /// sessions that other unbound calls made.
    pub(crate) single_client: bool,
    /// Whether sessions may install packages, which runs the host's pip and npm.
    pub(crate) allow_install: bool,
    /// Handle memory as on Windows, even where there is a faster way.
    pub(crate) portable: bool,
    pub(crate) setup_wait: SetupWait,
    pub(crate) clock: WallClock,
}

impl Settings {
    pub(crate) fn memory_mode(&self) -> MemoryMode {
        if self.portable { MemoryMode::Portable } else { MemoryMode::Fastest }
    }

    pub(crate) fn new(state: PathBuf, runtimes: PathBuf) -> Self {
        Self {
            state,
            runtimes,
            limits: Limits::default(),
            mounts: Vec::new(),
            access: Arc::default(),
            named_session: None,
            remember: false,
            single_client: true,
            allow_install: false,
            portable: false,
            setup_wait: SetupWait::Bounded,
            clock: WallClock::new(Timestamp::now),
        }
    }

    /// Opens the operator's mounts. None may overlap our two folders, or a path in `protected`,
    /// and none may let code change a lent server.
    pub(crate) fn with_mounts(
        self,
        specs: &[MountSpec],
        protected: &[(&str, &Path)],
    ) -> Result<Self, MountError> {
        let own = [("state folder", &*self.state), ("runtime folder", &*self.runtimes)];
        let mounts = Mount::open_all(specs, &[&own[..], protected].concat())?;
        for (server, path) in self.access.tools.program_sources() {
            specs.iter().try_for_each(|spec| spec.keep_from_program(server, &path))?;
        }
        Ok(Self { mounts, ..self })
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum LimitError {
    #[error("there is no limit {0:?}; the limits are {names}", names = limit_names())]
    Unknown(String),
    #[error("the limit `{name}` is {value}, but must be from {} to {}", range.start(), range.end())]
    OutOfRange { name: &'static str, value: u64, range: RangeInclusive<u64> },
}

fn limit_names() -> String {
    Limits::REFERENCE.iter().map(|(name, ..)| *name).collect::<Vec<_>>().join(", ")
}

macro_rules! limits {
    ($(#[doc = $doc:literal] $name:ident = $default:literal in $range:expr,)*) => {
        /// Each is defined once, for the configuration file, the `--limit` flag and the docs.
        #[derive(Debug, Clone, Copy, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub(crate) struct Limits {
            $(#[doc = $doc] pub(crate) $name: u64,)*
        }

        impl Default for Limits {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        impl Limits {
            /// Each limit's name, default and meaning.
            pub(crate) const REFERENCE: &[(&str, u64, &str)] = &[$((stringify!($name), $default, $doc.trim_ascii()),)*];

            pub(crate) fn set(&mut self, name: &str, value: u64) -> Result<(), LimitError> {
                match name {
                    $(stringify!($name) => self.$name = value,)*
                    _ => return Err(LimitError::Unknown(name.into())),
                }
                Ok(())
            }

            pub(crate) fn check(&self) -> Result<(), LimitError> {
                $(if !$range.contains(&self.$name) {
                    return Err(LimitError::OutOfRange { name: stringify!($name), value: self.$name, range: $range });
                })*
                Ok(())
            }
        }
    };
}

/// Above any real need, and low enough that no product of a limit and its unit overflows.
pub(crate) const VAST: u64 = 1_000_000_000;

limits! {
    /// Time for a cell whose call asks for none. Many hosts give up at 60 s.
    timeout_seconds = 50 in 1..=VAST,
    /// The most time that a call may ask for.
    max_timeout_seconds = 3600 in 1..=VAST,
    /// Time for one `install_package`.
    install_seconds = 300 in 1..=VAST,
    /// Memory of one interpreter, its image and its processes included. 32-bit WebAssembly can address no more than the default.
    memory_mb = 4096 in 1..=4096,
    /// Memory of all interpreters, beyond their shared images. 0 means half of the machine's.
    total_memory_mb = 0 in 0..=VAST,
    /// Each of `stdout`, `stderr` and `result`, for a call that asks for no other size.
    output_kb = 64 in 1..=65536,
    /// The most output that a call may ask for.
    max_output_kb = 1024 in 1..=65536,
    /// Images in one reply.
    images = 8 in 0..=1000,
    /// A reply that has images, which are shrunk to fit. Some hosts refuse 1,000,000 bytes.
    image_reply_kb = 976 in 16..=1_048_576,
    /// Any reply, and over stdio a resource. The TypeScript SDK ends its connection at the default.
    reply_mb = 10 in 1..=1024,
    /// One message from the client.
    message_mb = 16 in 1..=1024,
    /// The code of one cell.
    code_kb = 1024 in 1..=65536,
    /// A session's files, with its `/tmp` and packages.
    workspace_mb = 4096 in 1..=VAST,
    /// A session's files and folders.
    workspace_files = 100_000 in 1..=VAST,
    /// Files that one interpreter has open, with its processes.
    open_files = 256 in 8..=65536,
    /// Processes that one cell has running. A command in a pipeline takes two.
    processes = 256 in 1..=4000,
    /// How deeply a cell's processes nest. A subshell is a process.
    process_depth = 64 in 1..=4000,
    /// Calls of lent tools, and web requests, that one cell has under way. Others wait.
    calls_in_flight = 16 in 1..=48,
    /// One result of a lent tool.
    tool_result_mb = 64 in 1..=1024,
    /// Snapshots of one session.
    snapshots = 20 in 0..=10_000,
    /// A session's history of cells. The oldest outputs are dropped first, and 0 keeps nothing.
    history_mb = 64 in 0..=4096,
    /// With less disk free, new files, forks and snapshots are refused, so that checkpoints still fit.
    free_disk_mb = 1024 in 0..=VAST,
    /// Cells running at once. Others wait.
    running_cells = 64 in 1..=10_000,
    /// Calls waiting for their turn.
    waiting_cells = 1000 in 1..=VAST,
    /// Sessions in the state folder.
    sessions = 100_000 in 1..=VAST,
    /// AI sessions that have not ended.
    ai_sessions = 100_000 in 1..=VAST,
    /// Background runs that one server holds, finished ones included.
    runs = 10_000 in 1..=VAST,
    /// The output and images of the finished runs that one server holds.
    runs_mb = 256 in 1..=VAST,
    /// How long a finished background run is kept, or a result that waits for its client's retry.
    run_keep_seconds = 3600 in 1..=VAST,
    /// How long an unused interpreter stays in memory.
    idle_seconds = 600 in 1..=VAST,
    /// How long an unused AI session stays `active`.
    lease_seconds = 1800 in 1..=VAST,
    /// How long `start_ai_session` recognises a retry.
    retry_seconds = 300 in 0..=VAST,
}

impl Limits {
    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds)
    }

    pub(crate) fn message_bytes(&self) -> usize {
        usize::try_from(self.message_mb << 20).unwrap_or(usize::MAX)
    }

    pub(crate) fn reply_bytes(&self) -> usize {
        usize::try_from(self.reply_mb << 20).unwrap_or(usize::MAX)
    }

    pub(crate) fn image_reply_bytes(&self) -> usize {
        usize::try_from(self.image_reply_kb << 10).unwrap_or(usize::MAX)
    }

    pub(crate) fn access(&self) -> AccessLimits {
        AccessLimits {
            calls_in_flight: usize::try_from(self.calls_in_flight).unwrap_or(usize::MAX),
            result_bytes: usize::try_from(self.tool_result_mb << 20).unwrap_or(usize::MAX),
        }
    }

    pub(super) fn files(&self) -> FileLimits {
        let open_files = usize::try_from(self.open_files).unwrap_or(usize::MAX);
        FileLimits {
            bytes: self.workspace_mb << 20,
            files: self.workspace_files,
            open_files,
            free_disk: self.free_disk_mb << 20,
        }
    }

    pub(super) fn processes(&self) -> ProcessLimits {
        ProcessLimits { count: self.processes, depth: self.process_depth }
    }

    pub(super) fn total_memory(&self) -> u64 {
        if self.total_memory_mb > 0 {
            return self.total_memory_mb << 20;
        }
        let machine = sysinfo::System::new().map_or(0, |mut system| {
            system.refresh_memory();
            // In a container, the machine is what the container may use.
            system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)
        });
        if machine == 0 { self.memory_mb << 20 } else { machine / 2 }
    }
}
