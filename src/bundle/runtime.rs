//! What an interpreter must provide to be a runtime, and what passes between host and driver.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wasmtime::{Result, format_err};

use super::archive::Archive;
use super::manifest::Library;
use super::released::Released;
use super::rewrite::Rewritten;
use crate::sandbox::{Guest, Launch};
use crate::workspace::GuestPath;

/// Where the guest sees its runtime's library. The driver is in `cellkeep/` there.
pub(crate) const LIBRARY: &str = "/usr/local/lib";
/// Room for the JSON of a [`Completion`] whose result is cut to 4 Mi characters, of six bytes each.
pub(crate) const LARGEST_COMPLETION: u32 = 32 << 20;

/// What setup does with an interpreter that has not yet been started.
pub(crate) type GuestWork = fn(&mut Guest<'_>) -> Result<()>;

/// A pinned interpreter compiled to WASI.
pub(crate) trait Runtime: Sync {
    /// Also the name of its folder under `runtimes/`, unless it is part of the toolbox.
    fn name(&self) -> &'static str;

    /// The name of its module and its folder in the toolbox, if it is built there and not fetched.
    fn toolbox_module(&self) -> Option<&'static str> {
        None
    }

    /// The runtimes that no language names, and that are set up with this one.
    fn companions(&self) -> &'static [&'static dyn Runtime] {
        &[]
    }

    /// The name that `cellkeep setup` takes for it.
    fn set_up_as(&self) -> &'static str {
        self.name()
    }

    /// Whether a server leaves it alone when it starts. It is then set up when asked for by name or,
    /// if this installation carries its module, when it is first used.
    fn is_optional(&self) -> bool {
        false
    }

    /// Whether its guests find the pinned fonts in `/usr/share/fonts`.
    fn has_fonts(&self) -> bool {
        false
    }

    /// Raise this when [`Self::assemble`] or [`Self::boot`] changes, so that installed bundles are
    /// rebuilt. A change under `runtimes/` is noticed without it.
    fn revision(&self) -> u32;

    /// The version of what passes between this adapter and its driver. Old sessions keep their old
    /// driver, so the adapter must go on serving every lower version.
    fn protocol(&self) -> u32;

    /// The interpreter that today's pins hold. Setup writes this into the bundle.
    fn describe(&self) -> Description;

    /// The interpreter in the bundles of protocol 1, whose manifests do not describe it. This must
    /// not follow the pins.
    fn describe_protocol_1(&self) -> Description {
        Description::default()
    }

    /// Its modules that stored sessions may still hold, and that need corrections.
    fn released(&self) -> &'static [Released] {
        &[]
    }

    /// How to start an interpreter whose driver speaks `protocol`.
    fn launch(&self, protocol: u32) -> Launch;

    /// Unpacks the library and licences from the pinned packages, and gives the module.
    fn assemble(&self, assembly: &mut Assembly) -> Result<Rewritten>;

    /// Work on the library that only the interpreter can do, such as compiling bytecode. It gets an
    /// interpreter of its own, which may write to the library, so it leaves nothing in the image.
    fn finish_library(&self) -> Option<GuestWork> {
        None
    }

    /// Starts the interpreter and its driver. The memory that this leaves is the image.
    fn boot(&self, guest: &mut Guest<'_>) -> Result<()>;

    /// Serves one request. An error is a trap, and the guest is not used again.
    fn handle(&self, guest: &mut Guest<'_>, request: &Request<'_>) -> Result<Completion>;

    /// Brings the interpreter's environment in line with the operator's `variables`: sets those that
    /// differ from what it was last given, and takes back those that are gone. It does so for every
    /// protocol, leaves no other trace, and is quick if nothing differs. A failure has an exit code.
    fn give_variables(
        &self,
        _guest: &mut Guest<'_>,
        variables: &BTreeMap<String, String>,
    ) -> Result<Completion> {
        Ok(Completion { exit_code: (!variables.is_empty()).into(), ..Completion::default() })
    }

    /// The variables that have an effect on today's driver, and none on one of `protocol`.
    fn ignored_variables(&self, _protocol: u32) -> &'static [&'static str] {
        &[]
    }

    /// Whether `language` can use lent tools and origins today, and cannot on a driver of `protocol`.
    fn predates_lending(&self, _language: &str, _protocol: u32) -> bool {
        false
    }
}

/// The interpreter in one bundle. A session keeps its bundle when a pin moves, so code that serves
/// a session reads these facts here, and not from constants. Part of the stored format.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Description {
    /// Such as `3.15.0`.
    pub(crate) version: String,
    /// The name of the standard library in [`LIBRARY`]. It is empty if the module holds the library.
    pub(crate) library: String,
    /// What can be imported without installing it.
    pub(crate) packages: Vec<String>,
}

impl Description {
    pub(crate) fn new(version: &str, library: &str, packages: &[&str]) -> Self {
        let packages = packages.iter().map(|&name| name.into()).collect();
        Self { version: version.into(), library: library.into(), packages }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Request<'a> {
    /// One runtime may serve several languages.
    pub(crate) language: &'a str,
    /// Hex digits to reseed with. Given only to an interpreter fresh from the image.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) seed: Option<String>,
    #[serde(flatten)]
    pub(crate) task: &'a Task,
}

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "task", rename_all = "snake_case")]
pub(crate) enum Task {
    Cell {
        code: String,
    },
    /// Run a file as the main program.
    File {
        path: GuestPath,
        args: Vec<String>,
    },
    /// Be a process, whose arguments and environment the service `process_self` gives.
    Program {
        command: &'static str,
    },
    /// Describe the user's variables, and change nothing.
    Inspect,
}

impl Task {
    /// Code that was read from a file may begin with a byte-order mark, which is no part of it.
    pub(crate) fn without_byte_order_mark(mut self) -> Self {
        if let Self::Cell { code } = &mut self {
            code.drain(..code.len() - code.trim_start_matches('\u{feff}').len());
        }
        self
    }
}

/// The driver's account of a request. User code can forge it, so none of it is trusted or
/// taken to be short.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Completion {
    pub(crate) exit_code: i32,
    /// The last expression, as the language prints it.
    pub(crate) result: Option<String>,
    /// The size of the whole result, if the driver has left out its middle.
    pub(crate) result_bytes: Option<u64>,
    /// Whether the cell failed for want of memory.
    pub(crate) out_of_memory: bool,
    pub(crate) notices: Vec<String>,
    pub(crate) variables: Vec<Variable>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Variable {
    pub(crate) name: String,
    #[serde(rename = "type")]
    pub(crate) kind: String,
    pub(crate) summary: String,
}

/// A bundle being put together.
pub(crate) struct Assembly {
    pub(super) folder: PathBuf,
    /// Each pinned package's name and verified file.
    pub(super) packages: Vec<(String, PathBuf)>,
    /// Its module, if it is part of the toolbox.
    pub(super) module: Option<PathBuf>,
    pub(super) libraries: Vec<Library>,
}

impl Assembly {
    /// A package that `pins.toml` names.
    pub(crate) fn package(&self, name: &str) -> Result<Archive> {
        let (_, file) = self
            .packages
            .iter()
            .find(|(pinned, _)| pinned == name)
            .ok_or_else(|| format_err!("{name} is not pinned"))?;
        Ok(Archive::at(file))
    }

    /// The module that [`Runtime::toolbox_module`] names.
    pub(crate) fn module(&self) -> Result<Vec<u8>> {
        Ok(std::fs::read(self.module.as_ref().ok_or_else(|| format_err!("it names no module"))?)?)
    }

    /// A folder that guests will see, read-only, at the path `at`: [`LIBRARY`], or another that
    /// may lie within it and then takes precedence.
    pub(crate) fn library(&mut self, at: &str) -> Result<PathBuf> {
        let at = GuestPath::root().join(at)?;
        let number = self
            .libraries
            .iter()
            .position(|library| library.at == at)
            .unwrap_or(self.libraries.len());
        let folder = format!("library-{number}");
        if number == self.libraries.len() {
            std::fs::create_dir(self.folder.join(&folder))?;
            self.libraries.push(Library { folder: folder.clone(), at });
        }
        Ok(self.folder.join(folder))
    }

    /// An empty file that is removed when the result is dropped, which must be before sealing.
    pub(crate) fn temporary_file(&self) -> Result<tempfile::TempPath> {
        Ok(tempfile::NamedTempFile::new_in(&self.folder)?.into_temp_path())
    }

    /// The folder for a package's licence files.
    pub(crate) fn licences(&self, package: impl AsRef<Path>) -> PathBuf {
        self.folder.join("licences").join(package)
    }
}
