//! The cache of native code. It can always be made again from a bundle's module.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use wasmtime::error::Context;
use wasmtime::{Module, Result, ensure};

use super::seal::{Check, Seal};
use super::{Runtime, released};
use crate::sandbox::Engine;
use crate::workspace::{create_private_folder, persist};

/// Begins the name of what lies in the runtime folder only while it is being written or removed.
pub(super) const TEMPORARY: &str = ".cellkeep-partial-";

/// Where one module's code is kept, for one engine.
pub(super) struct Compiled<'a> {
    engine: &'a Engine,
    code: PathBuf,
}

impl<'a> Compiled<'a> {
    pub(super) fn new(
        engine: &'a Engine,
        folder: &Path,
        runtime: &dyn Runtime,
        module_hash: &str,
    ) -> Self {
        let version = engine.fingerprint() ^ released::revision(runtime, module_hash);
        let name = format!("{module_hash:.16}-{version:016x}.cwasm");
        Self { engine, code: folder.join("compiled").join(name) }
    }

    /// The code and its seal.
    pub(super) fn files(&self) -> [PathBuf; 2] {
        [self.code.clone(), self.code.with_extension("json")]
    }

    pub(super) fn exists(&self) -> bool {
        self.code.exists()
    }

    /// The cached code, if it is there and intact.
    pub(super) fn load(&self, check: Check) -> Option<Module> {
        let seal: Seal =
            serde_json::from_slice(&fs::read(self.code.with_extension("json")).ok()?).ok()?;
        seal.holds(&self.code, check).then(|| self.engine.load_compiled(&self.code).ok())?
    }

    /// Keeps `module`, by way of a file in `staging`.
    pub(super) fn store(&self, module: &Module, staging: &Path) -> Result<()> {
        let file = tempfile::NamedTempFile::with_prefix_in(TEMPORARY, staging)?.into_temp_path();
        fs::write(&file, module.serialize()?).context("cannot write the compiled code")?;
        let seal = Seal::apply(&file)?;
        fs::create_dir_all(self.code.parent().unwrap_or(staging))?;
        fs::write(self.code.with_extension("json"), serde_json::to_vec(&seal)?)?;
        Ok(persist(file, &self.code)?)
    }
}

/// Compiles a bundle's module, and caches the code in the runtime `folder` if it can.
pub(super) fn compile_kept(
    engine: &Engine,
    folder: &Path,
    runtime: &dyn Runtime,
    wasm: &Path,
    hash: &str,
) -> Result<Module> {
    let bytes = fs::read(wasm)?;
    let actual = hex::encode(Sha256::digest(&bytes));
    ensure!(actual == hash, "{} is damaged; run `cellkeep setup`", wasm.display());
    let module = engine.compile(&released::corrected(runtime, bytes, hash)?)?;
    let stored = create_private_folder(folder)
        .map_err(Into::into)
        .and_then(|()| Compiled::new(engine, folder, runtime, hash).store(&module, folder));
    if let Err(error) = stored {
        tracing::warn!(
            "the compiled code cannot be kept, so the next start will compile again: {error:#}"
        );
    }
    Ok(module)
}
