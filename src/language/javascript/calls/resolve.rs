//! Node's module resolution, over the files that the guest sees.
//!
//! The resolver must own its file system, and the guest's files can only be borrowed. So it is
//! given what has been [`Learned`] so far; whatever else it asked about is then looked up, and it
//! tries again.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{
    FileMetadata, FileSystem, ModuleType, ResolveError, ResolveOptions, ResolverGeneric,
};
use parking_lot::Mutex;
use serde_json::json;

use super::{Function, HostCall, Returned, read_file};
use crate::language::javascript::Scratch;
use crate::language::javascript::quickjs::{Fault, JsResult};
use crate::sandbox::{CellContext, Guest};
use crate::workspace::{Errno, GuestPath, Kind, Links, with_slashes};

const LONGEST_NAME: usize = 4096;
const LARGEST_MANIFEST: u64 = 4 << 20;
/// What is remembered is dropped past this, however long the request runs.
const MEMORY_BYTES: usize = 16 << 20;

pub(super) const FUNCTIONS: &[Function] = &[
    ("resolve", resolve),
    ("forgetFiles", |call| Ok(forget(call.js.guest).map(|()| Returned::Nothing)?)),
];

enum Fact {
    Absent,
    Folder,
    File,
    Manifest(Vec<u8>),
}

#[derive(Default)]
struct Learned {
    facts: HashMap<PathBuf, Fact>,
    bytes: usize,
    wanted: Vec<PathBuf>,
}

#[derive(Default, Clone)]
struct KnownFiles(Arc<Mutex<Learned>>);

/// Kept for one request, until a file changes.
pub(in crate::language::javascript) struct Resolvers {
    files: KnownFiles,
    require: ResolverGeneric<KnownFiles>,
    import: ResolverGeneric<KnownFiles>,
}

pub(super) fn forget(guest: &mut Guest<'_>) -> wasmtime::Result<()> {
    guest.scratch::<Scratch>()?.resolvers = None;
    Ok(())
}

impl Resolvers {
    fn new() -> Self {
        let strings = |items: &[&str]| items.iter().map(ToString::to_string).collect::<Vec<_>>();
        let options = |condition| ResolveOptions {
            condition_names: strings(&["node", "module-sync", condition]),
            extensions: strings(&[".js", ".json", ".node", ".ts"]),
            extension_alias: vec![(".js".into(), strings(&[".js", ".ts"]))],
            modules: strings(&["node_modules", "/packages/node_modules"]),
            module_type: true,
            node_path: false,
            symlinks: false,
            ..ResolveOptions::default()
        };
        let files = KnownFiles::default();
        let require = ResolverGeneric::new_with_file_system(files.clone(), options("require"));
        Self { files, import: require.clone_with_options(options("import")), require }
    }
}

fn resolve(call: &mut HostCall<'_, '_, '_>) -> JsResult<Returned> {
    let (specifier, folder) =
        (call.short_text(0, LONGEST_NAME)?, call.short_text(1, LONGEST_NAME)?);
    let by_import = call.text(2)? == "import";
    let kept = call.js.guest.scratch::<Scratch>()?.resolvers.take();
    let resolvers =
        kept.filter(|kept| kept.files.0.lock().bytes < MEMORY_BYTES).unwrap_or_else(Resolvers::new);
    let resolver = if by_import { &resolvers.import } else { &resolvers.require };

    // The usual answer is looked up first, which saves a second try.
    let mut wanted = Vec::from_iter(
        GuestPath::root()
            .join(&format!("{folder}/{specifier}"))
            .map(|path| PathBuf::from(path.as_str())),
    );
    let found = loop {
        for path in wanted {
            call.check_stop()?;
            resolvers.files.learn(call.js.guest.cell()?, path)?;
        }
        let found = resolver.resolve(&folder, &specifier);
        wanted = std::mem::take(&mut resolvers.files.0.lock().wanted);
        if wanted.is_empty() {
            break found;
        }
        resolver.clear_cache();
    };
    call.js.guest.scratch::<Scratch>()?.resolvers = Some(resolvers);

    let found = found.map_err(|error| match error {
        ResolveError::NotFound(_) | ResolveError::ExtensionAlias(..) => {
            Fault::error("MODULE_NOT_FOUND", error)
        }
        ResolveError::PackagePathNotExported { .. } => {
            Fault::error("ERR_PACKAGE_PATH_NOT_EXPORTED", error)
        }
        ResolveError::PackageImportNotDefined(..) => {
            Fault::error("ERR_PACKAGE_IMPORT_NOT_DEFINED", error)
        }
        _ => Fault::error("ERR_INVALID_MODULE_SPECIFIER", error),
    })?;
    // On Windows the resolver joins paths with backslashes.
    let path = with_slashes(found.path());
    Returned::json(&match found.module_type() {
        Some(ModuleType::Module) => json!({ "path": path, "type": "module" }),
        Some(ModuleType::CommonJs) => json!({ "path": path, "type": "commonjs" }),
        _ => json!({ "path": path }),
    })
}

impl KnownFiles {
    fn learn(&self, cell: &mut CellContext, path: PathBuf) -> JsResult<()> {
        let learned = &mut *self.0.lock();
        if learned.facts.contains_key(&path) {
            return Ok(());
        }
        let name = with_slashes(&path);
        let found = GuestPath::root()
            .join(&name)
            .and_then(|path| Ok((cell.fds.stat(&path, Links::Follow)?.kind, path)));
        let fact = match found {
            Ok((Kind::Folder, _)) => Fact::Folder,
            Ok((Kind::File, path)) if name.ends_with("/package.json") => {
                let invalid = |error: &dyn std::error::Error| {
                    Fault::error(
                        "ERR_INVALID_PACKAGE_CONFIG",
                        format!("Invalid package config {name}: {error}"),
                    )
                };
                let bytes =
                    read_file(cell, &path, LARGEST_MANIFEST).map_err(|error| invalid(&error))?;
                // This parser limits nesting, which the resolver's own does not.
                serde_json::from_slice::<serde_json::Value>(
                    bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes),
                )
                .map_err(|error| invalid(&error))?;
                learned.bytes += bytes.len();
                Fact::Manifest(bytes)
            }
            Ok((Kind::File, _)) => Fact::File,
            Err(errno @ (Errno::TooManyOpen | Errno::Io | Errno::NoMemory)) => {
                return Err(errno.into());
            }
            _ => Fact::Absent,
        };
        learned.bytes += name.len() + 256;
        if learned.bytes > 2 * MEMORY_BYTES {
            return Err(Fault::error(
                "ERR_INVALID_PACKAGE_CONFIG",
                "resolving this module takes too many files",
            ));
        }
        learned.facts.insert(path, fact);
        Ok(())
    }

    fn recall<T>(&self, path: &Path, pick: impl FnOnce(&Fact) -> Option<T>) -> io::Result<T> {
        let learned = &mut *self.0.lock();
        let fact = learned.facts.get(path);
        if fact.is_none() {
            learned.wanted.push(path.into());
        }
        fact.and_then(pick).ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

impl FileSystem for KnownFiles {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.recall(
            path,
            |fact| if let Fact::Manifest(bytes) = fact { Some(bytes.clone()) } else { None },
        )
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        String::from_utf8(self.read(path)?).map_err(io::Error::other)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.recall(path, |fact| match fact {
            Fact::Absent => None,
            Fact::Folder => Some(FileMetadata::new(false, true, false)),
            Fact::File | Fact::Manifest(_) => Some(FileMetadata::new(true, false, false)),
        })
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, _: &Path) -> Result<PathBuf, ResolveError> {
        Err(io::Error::from(io::ErrorKind::InvalidInput).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.into())
    }
}
