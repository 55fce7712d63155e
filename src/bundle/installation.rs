//! What a wheel or an archive has put beside this program.

use std::path::{Path, PathBuf};

/// The folder of the program itself, and not of a link to it.
fn folder() -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?.canonicalize().ok()?;
    program.parent().map(Path::to_path_buf)
}

/// The package `file`, if it came in the archive or the wheel. It has yet to be verified.
pub(super) fn package(file: &str) -> Option<PathBuf> {
    carried("packages", file)
}

/// The same for one of the toolbox's modules.
pub(super) fn module(name: &str) -> Option<PathBuf> {
    carried("toolbox", &format!("{name}.wasm"))
}

fn carried(kind: &str, file: &str) -> Option<PathBuf> {
    let folder = folder()?;
    let in_wheel = folder.parent().map(|environment| environment.join("share").join("cellkeep"));
    let places = [folder].into_iter().chain(in_wheel);
    places.map(|place| place.join(kind).join(file)).find(|path| path.is_file())
}

/// The Python of the virtual environment that the program is installed in, if it is in one.
pub(super) fn python() -> Option<PathBuf> {
    let folder = folder()?;
    let python = folder.join(format!("python{}", std::env::consts::EXE_SUFFIX));
    folder.parent()?.join("pyvenv.cfg").is_file().then_some(python)
}
