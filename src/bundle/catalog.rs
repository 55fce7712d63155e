//! Finds the runtime for a session, and prepares in the background what is not ready.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use wasmtime::Module;

use super::child::{Child, Work};
use super::compiled::{Compiled, compile_kept};
use super::manifest::{self, Bundle, IMAGE, MANIFEST, MODULE};
use super::seal::Check;
use super::{BundleId, Description, Installer, Runtime, Step, installation, shelf, sources};
use crate::sandbox::{Engine, Image, Program, release_freed_memory, spawn_guest_thread};
use crate::workspace::{FileVersion, Mount, OpenFiles, create_private_folder};

/// How long a failure is told to callers before the work is tried again.
const RETRY_AFTER: Duration = Duration::from_secs(3);

/// A bundle that interpreters can start from.
pub(crate) struct Loaded {
    pub(crate) id: BundleId,
    /// The version of what passes between its driver and the adapter.
    pub(crate) protocol: u32,
    pub(crate) description: Description,
    pub(crate) program: Arc<Program>,
    pub(crate) libraries: Vec<Mount>,
    /// The files that are open in the image.
    pub(crate) open_files: OpenFiles,
    /// The manifests of the state folder's copy and of the copy in use, as they were at loading.
    manifests: Vec<(PathBuf, FileVersion)>,
}

impl Loaded {
    /// False once its image has been written, or its folders have been removed or replaced.
    pub(crate) fn is_in_place(&self) -> bool {
        self.program.image.is_intact()
            && self.manifests.iter().all(|(path, then)| FileVersion::at(path).ok() == Some(*then))
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Unavailable {
    #[error("is still being set up: {0}")]
    Preparing(String),
    #[error("is not set up")]
    NotSetUp,
    #[error("could not be set up: {0}")]
    SetupFailed(String),
    #[error("is damaged in the runtime folder: {0}")]
    InstalledDamaged(String),
    #[error("that this session began on is damaged in the state folder: {0}")]
    KeptDamaged(String),
    #[error("could not be copied into the state folder: {0}")]
    CannotKeep(std::io::Error),
    #[error("that this session began on was made by a newer cellkeep")]
    Newer,
}

enum Preparation {
    Running { step: Step, since: Instant, installer: Option<Arc<Installer>>, child: Arc<Child> },
    Failed { why: String, at: Instant },
}

pub(crate) struct Runtimes {
    engine: Arc<Engine>,
    /// The runtime folder, which setup fills.
    folder: PathBuf,
    /// The state folder's own copies of bundles, by id.
    shelf: PathBuf,
    current: Mutex<HashMap<&'static str, BundleId>>,
    loaded: Mutex<HashMap<BundleId, Arc<Loaded>>>,
    loading: Mutex<()>,
    /// By the hash of the module.
    modules: Mutex<HashMap<String, Module>>,
    /// By the name of the runtime being set up, or the hash of the module being compiled.
    jobs: Mutex<HashMap<String, Preparation>>,
}

impl Runtimes {
    pub(crate) fn new(engine: Arc<Engine>, folder: PathBuf, shelf: PathBuf) -> Arc<Self> {
        let (current, loaded, loading, modules, jobs) = Default::default();
        Arc::new(Self { engine, folder, shelf, current, loaded, loading, modules, jobs })
    }

    /// Whether code can run on `runtime`, now or once the automatic setup has finished.
    pub(crate) fn is_offered(&self, runtime: &dyn Runtime) -> bool {
        is_set_up_unasked(runtime) || self.is_set_up(runtime)
    }

    pub(crate) fn is_set_up(&self, runtime: &dyn Runtime) -> bool {
        self.installed_folder(runtime).exists()
    }

    /// Gets ahead of the first call: starts a setup that is needed, or loads the compiled code.
    pub(crate) fn warm(self: &Arc<Self>, runtime: &'static dyn Runtime) {
        if let Ok(bundle) = self.installed(runtime) {
            let _ = self.module(runtime, &bundle);
        }
    }

    /// The bundle that new interpreters of `runtime` start from.
    pub(crate) fn current(
        self: &Arc<Self>,
        runtime: &'static dyn Runtime,
    ) -> Result<Arc<Loaded>, Unavailable> {
        let known = self.current.lock().get(runtime.name()).copied();
        if let Some(loaded) = known.and_then(|id| self.loaded_in_place(id)) {
            return Ok(loaded);
        }
        let installed = self.installed(runtime)?;
        shelf::check_installed(&installed, &shelf::working_folder(&self.folder, installed.id))?;
        let loaded = self.kept(runtime, installed.id)?;
        self.current.lock().insert(runtime.name(), installed.id);
        Ok(loaded)
    }

    fn loaded_in_place(&self, id: BundleId) -> Option<Arc<Loaded>> {
        let found = self.loaded.lock().get(&id).cloned();
        found.filter(|found| found.is_in_place())
    }

    /// The bundle `id`, which the state folder keeps or will keep from now on.
    pub(crate) fn kept(
        self: &Arc<Self>,
        runtime: &'static dyn Runtime,
        id: BundleId,
    ) -> Result<Arc<Loaded>, Unavailable> {
        if let Some(found) = self.loaded_in_place(id) {
            return Ok(found);
        }
        // The first use copies files, which must not hold up the bundles that are loaded.
        let _loading = self.loading.lock();
        if let Some(found) = self.loaded_in_place(id) {
            return Ok(found);
        }
        let folder = self.shelf.join(id.to_string());
        let working = shelf::working_folder(&self.folder, id);
        let kept = shelf::keep(runtime, id, &folder, &self.installed_folder(runtime), &working)?;
        let bundle = shelf::runnable(kept, &working);
        let module = self.module(runtime, &bundle)?;
        let ready = self
            .load(runtime, bundle, &folder, &module)
            .map(Arc::new)
            .map_err(|error| Unavailable::KeptDamaged(format!("{error:#}")))?;
        self.loaded.lock().insert(id, ready.clone());
        Ok(ready)
    }

    /// Clears away setups that are under way, before the process exits.
    pub(crate) fn abort_setups(&self) {
        for job in self.jobs.lock().values() {
            if let Preparation::Running { installer, child, .. } = job {
                child.end();
                installer.iter().for_each(|installer| installer.abort());
            }
        }
    }

    fn load(
        &self,
        runtime: &dyn Runtime,
        bundle: Bundle,
        kept: &Path,
        module: &Module,
    ) -> wasmtime::Result<Loaded> {
        let Bundle { folder, id, manifest } = bundle;
        let mut manifests = Vec::new();
        for path in [kept, &folder].map(|folder| folder.join(MANIFEST)) {
            manifests.push((path.clone(), FileVersion::at(&path)?));
        }
        manifests.dedup();
        let image = Image::open(&folder.join(IMAGE), manifest.machine)?;
        let launch = runtime.launch(manifest.protocol);
        let program = Arc::new(Program::new(self.engine.clone(), module, launch, image)?);
        Ok(Loaded {
            id,
            protocol: manifest.protocol,
            description: manifest.description.unwrap_or_else(|| runtime.describe_protocol_1()),
            program,
            libraries: manifest::mount_libraries(&folder, &manifest.libraries)?,
            open_files: manifest.open_files,
            manifests,
        })
    }

    fn installed_folder(&self, runtime: &dyn Runtime) -> PathBuf {
        self.folder.join(sources::recipe(runtime))
    }

    fn installed(self: &Arc<Self>, runtime: &'static dyn Runtime) -> Result<Bundle, Unavailable> {
        let folder = self.installed_folder(runtime);
        if folder.exists() {
            return Bundle::read(&folder)
                .map_err(|damage| Unavailable::InstalledDamaged(damage.to_string()));
        }
        if !is_set_up_unasked(runtime) {
            return Err(Unavailable::NotSetUp);
        }
        let installer =
            Arc::new(Installer::new(self.engine.clone(), runtime, self.folder.clone(), None));
        Err(self.in_background(
            runtime.name(),
            Some(installer.clone()),
            move |runtimes, child, report| {
                child
                    .run(
                        &runtimes.engine,
                        &runtimes.folder,
                        &Work::Install(&sources::recipe(runtime)),
                        report,
                    )
                    .unwrap_or_else(|| installer.install(report).map(drop))
            },
        ))
    }

    fn module(
        self: &Arc<Self>,
        runtime: &'static dyn Runtime,
        bundle: &Bundle,
    ) -> Result<Module, Unavailable> {
        let hash = bundle.module_hash().to_owned();
        let mut modules = self.modules.lock();
        if let Some(module) = modules.get(&hash) {
            return Ok(module.clone());
        }
        let compiled = Compiled::new(&self.engine, &self.folder, runtime, &hash);
        if !self.jobs.lock().contains_key(&hash) {
            if let Some(module) = compiled.load(Check::Quick) {
                modules.insert(hash, module.clone());
                return Ok(module);
            } else if compiled.exists() {
                tracing::warn!(
                    "compiled code in the runtime folder {} is damaged; compiling it again",
                    self.folder.display()
                );
            }
        }
        let wasm = bundle.folder.join(MODULE);
        Err(self.in_background(&hash.clone(), None, move |runtimes, child, report| {
            let module = runtimes.compile(runtime, &wasm, &hash, child, report)?;
            runtimes.modules.lock().insert(hash, module);
            Ok(())
        }))
    }

    /// A child hands the code over through the runtime folder, so without that we compile it here.
    fn compile(
        &self,
        runtime: &dyn Runtime,
        wasm: &Path,
        hash: &str,
        child: &Child,
        report: &dyn Fn(Step),
    ) -> wasmtime::Result<Module> {
        let Self { engine, folder, .. } = self;
        if create_private_folder(folder).and_then(|()| tempfile::tempfile_in(folder)).is_ok() {
            child
                .run(engine, folder, &Work::Compile { runtime: runtime.name(), wasm, hash }, report)
                .transpose()?;
            if let Some(module) = Compiled::new(engine, folder, runtime, hash).load(Check::Quick) {
                return Ok(module);
            }
        }
        report(Step::Compiling);
        compile_kept(engine, folder, runtime, wasm, hash)
    }

    /// Starts `work` unless it is under way or has just failed, and tells which.
    fn in_background(
        self: &Arc<Self>,
        key: &str,
        installer: Option<Arc<Installer>>,
        work: impl FnOnce(&Self, &Child, &dyn Fn(Step)) -> wasmtime::Result<()> + Send + 'static,
    ) -> Unavailable {
        let mut jobs = self.jobs.lock();
        match jobs.get(key) {
            Some(Preparation::Running { step, since, .. }) => {
                return Unavailable::Preparing(format!(
                    "{step}, {} s so far",
                    since.elapsed().as_secs()
                ));
            }
            Some(Preparation::Failed { why, at }) if at.elapsed() < RETRY_AFTER => {
                return Unavailable::SetupFailed(why.clone());
            }
            _ => {}
        }
        let child = Arc::<Child>::default();
        let (runtimes, name, worker) = (self.clone(), key.to_owned(), child.clone());
        let spawned = spawn_guest_thread(move || {
            let result = work(&runtimes, &worker, &|now| {
                tracing::info!("setting up {name:.16}: {now}");
                if let Some(Preparation::Running { step, .. }) = runtimes.jobs.lock().get_mut(&name)
                {
                    *step = now;
                }
            });
            release_freed_memory();
            let mut jobs = runtimes.jobs.lock();
            jobs.remove(&name);
            if let Err(error) = result {
                tracing::error!("setting up {name:.16} failed: {error:#}");
                jobs.insert(
                    name,
                    Preparation::Failed { why: format!("{error:#}"), at: Instant::now() },
                );
            }
        });
        if let Err(error) = spawned {
            return Unavailable::SetupFailed(error.to_string());
        }
        jobs.insert(
            key.into(),
            Preparation::Running { step: Step::Checking, since: Instant::now(), installer, child },
        );
        Unavailable::Preparing(Step::Checking.to_string())
    }
}

fn is_set_up_unasked(runtime: &dyn Runtime) -> bool {
    !runtime.is_optional() || runtime.toolbox_module().and_then(installation::module).is_some()
}
