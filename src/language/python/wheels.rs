//! Adds the pinned pure-Python packages to the archive that holds the built-in ones.
//!
//! There `import`, `pip list` and the resolver find them as they find the others, and their thousand
//! files cost a server nothing to check or to link.

use wasmtime::{Result, ensure, format_err};

use super::{Python, STANDARD_LIBRARY, start_with};
use crate::bundle::runtime::LIBRARY;
use crate::bundle::{Assembly, sources};
use crate::sandbox::Guest;

/// Each package's name in `pins.toml`, and the folder in it whose files its code opens by path.
const WHEELS: [(&str, Option<&str>); 14] = [
    ("certifi", None),
    ("h11", None),
    ("httpcore", None),
    ("httpx", None),
    ("idna", None),
    ("pdf2image", None),
    ("pdfminer.six", None),
    ("pdfplumber", None),
    ("python-docx", Some("docx/templates")),
    ("python-pptx", Some("pptx/templates")),
    ("pytz", None),
    ("pyxlsb", None),
    ("requests", None),
    ("urllib3", None),
];
const SCRIPT: &str = "add_wheels.py";

/// Leaves the wheels in the library folder, for [`add_to_library`].
pub(super) fn stage(assembly: &mut Assembly) -> Result<()> {
    for (name, data) in WHEELS {
        let wheel = assembly.package(name)?;
        wheel.copy_to(&assembly.library(LIBRARY)?.join(format!("{name}.whl")))?;
        if let Some(data) = data {
            let folder = assembly.library(&format!("{LIBRARY}/{STANDARD_LIBRARY}/{data}"))?;
            wheel.unpack(&format!("{data}/"), &folder)?;
        }
    }
    Ok(())
}

/// Only the guest's Python can compile bytecode for itself.
pub(super) fn add_to_library(guest: &mut Guest<'_>) -> Result<()> {
    let script = sources::files(&Python, SCRIPT).next();
    let (_, script) = script.ok_or_else(|| format_err!("{SCRIPT} is missing"))?;
    ensure!(start_with(guest, script)?, "{SCRIPT} failed");
    Ok(())
}
