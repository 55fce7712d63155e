//! Opening a state folder, and finding sessions in it.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::runtime::Runtime;

use super::{Error, Result, Session, folders};
use crate::access::tools::{Function, Tools};
use crate::access::web::Web;
use crate::access::{Access, Variables};
use crate::kernel::SetupWait;
use crate::language::Language;
use crate::session::{self, Caller, Keeper, Limits, SessionError, Settings, quoted};
use crate::workspace::MountSpec;

/// A state folder, and the interpreters that run its sessions.
///
/// Clones share everything, and any thread may use them. Other processes, `cellkeep serve` among
/// them, may use the same folder at the same time. Dropping the last clone and the last
/// [`Session`] waits until every checkpoint is on the disk.
#[derive(Clone)]
pub struct Notebook(Arc<Shared>);

struct Shared {
    keeper: Arc<Keeper>,
    /// Taken when it is shut down.
    runtime: Option<Runtime>,
}

/// Settings for a [`Notebook`]. They are checked by [`Builder::open`].
///
/// ```
/// # let state = tempfile::tempdir()?;
/// # let data = tempfile::tempdir()?;
/// let notebook = cellkeep::Notebook::builder()
///     .state(state.path())
///     .mount(data.path(), "/data")
///     .limit("timeout_seconds", 300)
///     .open()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Builder {
    state: Option<PathBuf>,
    runtimes: Option<PathBuf>,
    mounts: Vec<MountRequest>,
    limits: Vec<(String, u64)>,
    functions: Vec<Function>,
}

/// A mount as it was asked for, before it is checked.
#[derive(Debug, Clone)]
struct MountRequest {
    host: PathBuf,
    guest: String,
    writable: bool,
}

impl Builder {
    /// The folder for sessions. Default: `CELLKEEP_STATE`, or the `cellkeep` command's own.
    pub fn state(self, folder: impl Into<PathBuf>) -> Self {
        Self { state: Some(folders::absolute(folder.into())), ..self }
    }

    /// The folder for interpreters. Default: `CELLKEEP_RUNTIMES`, or the `cellkeep` command's own.
    pub fn runtimes(self, folder: impl Into<PathBuf>) -> Self {
        Self { runtimes: Some(folders::absolute(folder.into())), ..self }
    }

    /// Lets all code read the folder `host`, at an absolute path such as `/data`.
    pub fn mount(mut self, host: impl Into<PathBuf>, guest: &str) -> Self {
        self.mounts.push(MountRequest { host: host.into(), guest: guest.into(), writable: false });
        self
    }

    /// As [`Builder::mount`], and code may also write there.
    pub fn mount_writable(mut self, host: impl Into<PathBuf>, guest: &str) -> Self {
        self.mounts.push(MountRequest { host: host.into(), guest: guest.into(), writable: true });
        self
    }

    /// Changes a limit, such as `timeout_seconds` (50), `memory_mb` (4096) or `output_kb` (64).
    /// The names are those of `cellkeep serve --limit`.
    pub fn limit(mut self, name: &str, value: u64) -> Self {
        self.limits.push((name.into(), value));
        self
    }

    /// Lets all code call `function` as a tool. The name has two parts: code calls `shop.price` as
    /// `tools.shop.price`, and `tools.search` finds it by its name, description and arguments.
    ///
    /// The arguments arrive as a struct with named fields, as a map, or as `()` if there are none.
    /// An error or a panic is raised in the code as a `ToolError`. Calls may overlap, each on a
    /// thread that may block. A cell that is stopped does not wait for its calls, which run on.
    ///
    /// ```
    /// #[derive(serde::Deserialize)]
    /// struct Item {
    ///     sku: String,
    /// }
    ///
    /// # let state = tempfile::tempdir()?;
    /// let notebook = cellkeep::Notebook::builder()
    /// #   .state(state.path())
    ///     .function("shop.price", "An item's price in cents.", |item: Item| match &*item.sku {
    ///         "tea" => Ok(250),
    ///         other => Err(format!("we do not sell {other}")),
    ///     })
    ///     .open()?;
    /// let cell = "from cellkeep import tools; 2 * tools.shop.price(sku='tea')";
    /// assert_eq!(notebook.start_session()?.run("python", cell)?.result.as_deref(), Some("500"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn function<A: DeserializeOwned, R: Serialize, E: fmt::Display>(
        mut self,
        name: &str,
        description: &str,
        function: impl Fn(A) -> std::result::Result<R, E> + Send + Sync + 'static,
    ) -> Self {
        self.functions.push(Function::new(name, description, function));
        self
    }

    /// Opens the state folder, and makes it if need be.
    pub fn open(self) -> Result<Notebook> {
        let mut limits = Limits::default();
        let set = self.limits.iter().try_for_each(|(name, value)| limits.set(name, *value));
        set.and_then(|()| limits.check()).map_err(Error::invalid)?;
        let state = self.state.map_or_else(folders::state, Ok)?;
        let runtimes = self.runtimes.map_or_else(folders::runtimes, Ok)?;
        let specs = self
            .mounts
            .into_iter()
            .map(|MountRequest { host, guest, writable }| MountSpec::new(host, &guest, writable));
        let tools =
            Tools::of_functions(&self.functions, limits.access()).map_err(Error::invalid)?;
        let access = Access::new(tools, Web::default(), Variables::default(), limits.access());
        let settings = Settings { limits, access: access.into(), ..Settings::new(state, runtimes) };
        let mounted = specs
            .collect::<std::result::Result<Vec<_>, _>>()
            .and_then(|specs| settings.with_mounts(&specs, &[]));
        Notebook::with(mounted.map_err(Error::invalid)?)
    }
}

impl Notebook {
    /// Settings that begin as the defaults.
    pub fn builder() -> Builder {
        Builder::default()
    }

    pub(crate) fn with(settings: Settings) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .thread_name("cellkeep")
            .enable_time()
            .build()
            .map_err(Error::other)?;
        let opened = {
            let _entered = runtime.enter();
            let setup_wait = SetupWait::UntilDone;
            Keeper::open(Settings { setup_wait, single_client: false, ..settings })
        };
        match opened {
            Ok(keeper) => Ok(Self(Arc::new(Shared { keeper, runtime: Some(runtime) }))),
            Err(why) => {
                // Dropping a runtime panics if the caller is in another.
                runtime.shutdown_background();
                Err(Error::other(why))
            }
        }
    }

    /// Starts an empty session. It is stored until [`Session::remove`].
    pub fn start_session(&self) -> Result<Session> {
        self.start_session_in(Language::default())
    }

    pub(crate) fn start_session_in(&self, language: &'static Language) -> Result<Session> {
        let keeper = self.keeper().clone();
        let started =
            self.wait(async move { keeper.sessions.start(&Caller::default(), language).await })?;
        Ok(Session::new(self.clone(), started.record))
    }

    /// Opens a stored session by its [id](Session::id), whoever started it.
    ///
    /// The id of an AI session, or the name given to `cellkeep serve --session`, opens that
    /// conversation's default session.
    pub fn session(&self, id: &str) -> Result<Session> {
        let store = self.keeper().store();
        let found = store.session_called(id).map_err(|error| Error::of(error.into()))?;
        let record = found.ok_or_else(|| {
            Error::invalid(format!(
                "there is no session {} in {}; `cellkeep sessions list` shows those that exist",
                quoted(id),
                store.root().display()
            ))
        })?;
        Ok(Session::new(self.clone(), record))
    }

    pub(super) fn keeper(&self) -> &Arc<Keeper> {
        &self.0.keeper
    }

    pub(super) fn wait<T: Send + 'static>(
        &self,
        work: impl Future<Output = session::Result<T>> + Send + 'static,
    ) -> Result<T> {
        self.0.wait(work).unwrap_or_else(|| Err(SessionError::Panicked)).map_err(Error::of)
    }
}

impl Shared {
    /// Not `block_on`, which panics if the caller is in a runtime of its own.
    fn wait<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> Option<T> {
        let (sender, answer) = mpsc::channel();
        self.runtime.as_ref()?.spawn(async move { sender.send(work.await).is_ok() });
        answer.recv().ok()
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        let keeper = self.keeper.clone();
        self.wait(async move { keeper.close().await });
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

impl fmt::Debug for Notebook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Notebook")
            .field("state", &self.keeper().settings().state)
            .finish_non_exhaustive()
    }
}
