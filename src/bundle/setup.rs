//! Builds a runtime's bundle: fetch, verify, unpack, compile, boot.
//!
//! Everything is built aside and given its name by one rename, so a run that fails or is killed
//! leaves nothing that could be taken for finished.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use wasmtime::error::Context;
use wasmtime::{Module, Result, format_err};

use super::compiled::Compiled;
use super::fetch::{Pin, Running};
use super::manifest::{self, Bundle, IMAGE, MODULE, Manifest};
use super::runtime::LIBRARY;
use super::seal::{Check, Seal, sha256};
use super::{Assembly, Runtime, fonts, shelf, sources, toolbox};
use crate::sandbox::{
    BLOCK, CellContext, Engine, Guest, Image, Interpreter, Machine, MemoryBudget, Output,
    OutputMode, Program, Stream, Streams,
};
use crate::workspace::{
    FileLimits, Files, Mount, OpenFiles, Undone, Workspace, create_private_folder, files_below,
    real_folder, rename,
};

/// Where the runtime folder keeps verified packages, so that an upgrade needs no network.
pub(super) const PACKAGES: &str = "packages";

/// How far a setup has come.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Step {
    Waiting,
    Checking,
    Fetching(String),
    Building,
    Unpacking,
    Compiling,
    Booting,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Waiting => f.write_str("waiting for another setup to finish"),
            Self::Checking => f.write_str("checking what is installed"),
            Self::Fetching(package) => write!(f, "step 1 of 4, fetching {package}"),
            Self::Building => f.write_str("step 1 of 4, building with cargo (several minutes)"),
            Self::Unpacking => f.write_str("step 2 of 4, unpacking"),
            Self::Compiling => {
                f.write_str("step 3 of 4, compiling (a minute or two for a large interpreter)")
            }
            Self::Booting => f.write_str("step 4 of 4, building the image"),
        }
    }
}

/// Sets up one runtime. Its thread must come from `spawn_guest_thread`.
pub(crate) struct Installer {
    engine: Arc<Engine>,
    runtime: &'static dyn Runtime,
    folder: PathBuf,
    /// Take the packages from here, and not from the network.
    from: Option<PathBuf>,
    client: Running,
    /// The staging folder, while this installer holds the lock that guards it.
    staging: Mutex<Option<PathBuf>>,
}

impl Installer {
    pub(crate) fn new(
        engine: Arc<Engine>,
        runtime: &'static dyn Runtime,
        folder: PathBuf,
        from: Option<PathBuf>,
    ) -> Self {
        Self {
            engine,
            runtime,
            folder,
            from,
            client: Running::default(),
            staging: Mutex::new(None),
        }
    }

    /// Leaves an intact, current bundle and its compiled code. Gives whether that took any work.
    pub(crate) fn install(&self, report: &dyn Fn(Step)) -> Result<bool> {
        let target = self.folder.join(sources::recipe(self.runtime));
        report(Step::Checking);
        let installed = self.intact(&target);
        if let Some(bundle) = &installed {
            shelf::drop_damaged_files(&shelf::working_folder(&self.folder, bundle.id))?;
        }
        if installed.is_some_and(|bundle| {
            self.compiled(bundle.module_hash()).load(Check::Thorough).is_some()
        }) {
            return Ok(false);
        }
        self.staged(report, |staging| match self.intact(&target) {
            Some(bundle) => self.compile(&target, bundle.module_hash(), staging, report).map(drop),
            None => self.commit(&self.build(staging, report)?, &target, staging),
        })?;
        Ok(true)
    }

    /// Puts the verified packages into the folder `to`, and builds nothing.
    pub(crate) fn download(&self, to: &Path, report: &dyn Fn(Step)) -> Result<()> {
        self.staged(report, |staging| {
            for pin in sources::pins(self.runtime)? {
                let (kept, copy) = (self.obtain(&pin, staging, report)?, to.join(&pin.file));
                // Also keeps a file from being copied onto itself.
                if pin.verify(&copy).is_err() {
                    fs::create_dir_all(to)
                        .and_then(|()| fs::copy(kept, &copy))
                        .with_context(|| format!("cannot write {}", copy.display()))?;
                }
            }
            if let Some((name, module)) =
                self.runtime.toolbox_module().zip(self.toolbox_module(staging, report)?)
            {
                let (bytes, copy) = (fs::read(module)?, to.join(toolbox::file_name(name)));
                fs::create_dir_all(to)
                    .and_then(|()| fs::write(&copy, bytes))
                    .with_context(|| format!("cannot write {}", copy.display()))?;
            }
            Ok(())
        })
    }

    /// Runs `work` under the runtime's lock, with a staging folder that is then removed.
    fn staged(&self, report: &dyn Fn(Step), work: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let _lock = lock(&self.folder, self.runtime, report)?;
        let staging = self.folder.join(format!("{}.partial", self.runtime.name()));
        let _ = fs::remove_dir_all(&staging);
        fs::create_dir(&staging).with_context(|| unwritable(&self.folder))?;
        *self.staging.lock() = Some(staging.clone());
        let result = work(&staging);
        self.abort();
        result.map_err(|error| match error.downcast_ref::<io::Error>().map(io::Error::kind) {
            Some(io::ErrorKind::StorageFull) => error.context(format!(
                "the disk that holds {} is full; setup needs about 1 GB",
                self.folder.display()
            )),
            _ => error,
        })
    }

    /// Ends the download and removes the unfinished work. Another thread may call this just before
    /// the process exits.
    pub(crate) fn abort(&self) {
        self.client.end();
        if let Some(staging) = self.staging.lock().take() {
            // Moved first, so that a step still running can add nothing more to it.
            let discarded = staging.with_extension("discarded");
            let _ = fs::remove_dir_all(&discarded);
            let _ = fs::remove_dir_all(if fs::rename(&staging, &discarded).is_ok() {
                discarded
            } else {
                staging
            });
        }
    }

    fn intact(&self, folder: &Path) -> Option<Bundle> {
        Bundle::read(folder).ok().filter(|bundle| bundle.verify(Check::Thorough).is_ok())
    }

    fn compiled(&self, module_hash: &str) -> Compiled<'_> {
        Compiled::new(&self.engine, &self.folder, self.runtime, module_hash)
    }

    fn build(&self, staging: &Path, report: &dyn Fn(Step)) -> Result<PathBuf> {
        let mut packages = Vec::new();
        for pin in sources::pins(self.runtime)? {
            let file = self.obtain(&pin, staging, report)?;
            packages.push((pin.name, file));
        }
        let module = self.toolbox_module(staging, report)?;
        report(Step::Unpacking);
        let folder = staging.join("bundle");
        fs::create_dir(&folder)?;
        let mut assembly =
            Assembly { folder: folder.clone(), packages, module, libraries: Vec::new() };
        let driver = assembly.library(LIBRARY)?.join("cellkeep");
        fs::create_dir(&driver)?;
        for (path, bytes) in sources::files(self.runtime, "driver/") {
            let path = driver.join(path);
            fs::create_dir_all(path.parent().unwrap_or(&driver))?;
            fs::write(path, bytes)?;
        }
        let rewritten =
            self.runtime.assemble(&mut assembly).context("cannot unpack the runtime")?;
        fonts::unpack(sources::font_list(self.runtime), &mut assembly)
            .context("cannot unpack the fonts")?;
        fs::write(folder.join(MODULE), &rewritten.wasm)?;
        let module = self.compile(&folder, &sha256(&folder.join(MODULE))?, staging, report)?;
        report(Step::Booting);
        let unbooted = self.unbooted(&module, &rewritten.memory, staging)?;
        let libraries = manifest::mount_libraries(&folder, &assembly.libraries)?;
        if let Some(work) = self.runtime.finish_library() {
            let writable = libraries.iter().cloned().map(Mount::into_writable).collect();
            self.run(&unbooted, writable, staging, work).context("cannot build the library")?;
        }
        let mut files = BTreeMap::new();
        for name in files_below(&folder)? {
            files.insert(name.clone(), Seal::apply(&folder.join(name))?);
        }
        let (mut interpreter, open_files) = self
            .run(&unbooted, libraries, staging, |guest| self.runtime.boot(guest))
            .context("cannot build the image")?;
        // Not as a sparse file: on a full tmpfs, reading a mapped hole is a bus error.
        fs::write(folder.join(IMAGE), interpreter.memory())?;
        files.insert(IMAGE.into(), Seal::apply(&folder.join(IMAGE))?);
        let manifest = Manifest {
            runtime: self.runtime.name().into(),
            protocol: self.runtime.protocol(),
            description: Some(self.runtime.describe()),
            machine: interpreter.machine(),
            open_files,
            libraries: assembly.libraries,
            files,
        };
        manifest.write(&folder)?;
        Ok(folder)
    }

    fn toolbox_module(&self, staging: &Path, report: &dyn Fn(Step)) -> Result<Option<PathBuf>> {
        let places = (&*self.folder, self.from.as_deref());
        let obtain = |module| toolbox::obtain(module, places, staging, &self.client, report);
        self.runtime.toolbox_module().map(obtain).transpose()
    }

    /// Gives the verified package, and keeps it in the runtime folder.
    fn obtain(&self, pin: &Pin, staging: &Path, report: &dyn Fn(Step)) -> Result<PathBuf> {
        let (cache, download) = (self.folder.join(PACKAGES), staging.join("download"));
        let kept = cache.join(&pin.file);
        if pin.verify(&kept).is_ok() {
            return Ok(kept);
        }
        let package = format!("{} {}", pin.name, pin.version);
        report(Step::Fetching(package.clone()));
        fs::create_dir_all(&download)?;
        let file = pin
            .fetch(self.from.as_deref(), &download, &self.client)
            .with_context(|| format!("cannot get {package}"))?;
        fs::create_dir_all(cache)?;
        rename(file, &kept)?;
        Ok(kept)
    }

    fn compile(
        &self,
        bundle: &Path,
        module_hash: &str,
        staging: &Path,
        report: &dyn Fn(Step),
    ) -> Result<Module> {
        let compiled = self.compiled(module_hash);
        if let Some(module) = compiled.load(Check::Thorough) {
            return Ok(module);
        }
        report(Step::Compiling);
        let module = self
            .engine
            .compile(&fs::read(bundle.join(MODULE))?)
            .context("cannot compile the runtime")?;
        compiled.store(&module, staging)?;
        Ok(module)
    }

    /// The interpreter as it is before it starts, with its initial `memory`.
    fn unbooted(&self, module: &Module, memory: &[u8], staging: &Path) -> Result<Arc<Program>> {
        let initial = staging.join("initial");
        fs::write(&initial, memory)?;
        let image = Image::open(&initial, Machine::unbooted((memory.len() / BLOCK).try_into()?))?;
        let launch = self.runtime.launch(self.runtime.protocol());
        Ok(Arc::new(Program::new(self.engine.clone(), module, launch, image)?))
    }

    /// Does `work` in a new interpreter. Gives that interpreter, and the files that it has open.
    fn run(
        &self,
        program: &Arc<Program>,
        libraries: Vec<Mount>,
        staging: &Path,
        work: impl FnOnce(&mut Guest<'_>) -> Result<()>,
    ) -> Result<(Interpreter, OpenFiles)> {
        let mut interpreter = Interpreter::start(program.clone(), MemoryBudget::unlimited(), None)?;
        let limits = FileLimits { bytes: u64::MAX, files: u64::MAX, open_files: 256, free_disk: 0 };
        let workspace = Arc::new(Workspace::new(staging.into(), limits));
        let files = Files::attach(workspace, "boot", libraries, OpenFiles::default(), Undone::No);
        let output = Arc::new(Output::new(16 << 10, OutputMode::Collected));
        let streams = Streams::new(Vec::new(), output.clone(), 0);
        let cell = CellContext::new(files, streams, Arc::default(), u64::MAX);
        let (done, cell) = interpreter.run(cell, work);
        let said = output.so_far(Stream::Stdout).text + &output.so_far(Stream::Stderr).text;
        done.map_err(|ended| format_err!("{ended}\n{said}"))?;
        tracing::debug!("{} said at setup: {said}", self.runtime.name());
        Ok((interpreter, cell.fds.detach().0))
    }

    /// Gives the bundle its name, and removes the runtime's other bundles. Sessions that began on
    /// those have their own copies.
    fn commit(&self, built: &Path, target: &Path, staging: &Path) -> Result<()> {
        for (number, old) in bundles(&self.folder, self.runtime)?.iter().enumerate() {
            rename(old, staging.join(format!("old-{number}")))?;
        }
        Ok(rename(built, target)?)
    }
}

/// The runtime's bundles in the runtime `folder`, whichever release built them.
pub(super) fn bundles(folder: &Path, runtime: &dyn Runtime) -> io::Result<Vec<PathBuf>> {
    let prefix = format!("{}-", runtime.name());
    let mut bundles = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        let hash = name.to_str().and_then(|name| hex::decode(name.strip_prefix(&prefix)?).ok());
        if hash.is_some_and(|bytes| bytes.len() == 8) {
            bundles.push(folder.join(name));
        }
    }
    Ok(bundles)
}

/// Waits until no one else is setting up `runtime` in `folder`, and keeps them out.
pub(super) fn lock(folder: &Path, runtime: &dyn Runtime, report: &dyn Fn(Step)) -> Result<File> {
    let take = || {
        create_private_folder(folder)?;
        // An interpreter reads its library here while it boots.
        real_folder(folder)?;
        let path = folder.join(format!("{}.lock", runtime.name()));
        let lock = File::options().create(true).append(true).read(true).open(path)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                report(Step::Waiting);
                lock.lock()?;
            }
            other => other?,
        }
        io::Result::Ok(lock)
    };
    take().with_context(|| unwritable(folder))
}

fn unwritable(folder: &Path) -> String {
    format!("cannot write to the runtime folder {}", folder.display())
}
