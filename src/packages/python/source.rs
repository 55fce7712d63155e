//! Turns a source release into a wheel.

use std::path::{Path, PathBuf};

use super::GuestPython;
use crate::packages::{Cause, InstallContext, Release, Result};

/// A source archive that has been downloaded and checked against the index's hash.
pub(super) struct SourceRelease<'a> {
    pub(super) release: Release,
    /// It has the name that it was published under, which ends in `.tar.gz` or `.zip`.
    pub(super) file: &'a Path,
    /// Whether the same release is also published as wheels with native code.
    pub(super) has_native_wheels: bool,
}

/// Resolves build requirements, such as `setuptools>=61`, and unpacks them into a new throwaway
/// folder. That is laid out as `/packages` is, and lacks the packages that are built in.
pub(super) type InstallTools<'a> = dyn Fn(&[String]) -> Result<PathBuf> + 'a;

/// Gives the path of the wheel.
pub(super) fn build(
    _context: &InstallContext<'_>,
    _python: &GuestPython,
    source: &SourceRelease<'_>,
    _install_tools: &InstallTools<'_>,
) -> Result<PathBuf> {
    let release = source.release.clone();
    Err(if source.has_native_wheels {
        Cause::NativeRelease(release)
    } else {
        let why =
            format!("{} is only source", source.file.file_name().unwrap_or_default().display());
        Cause::NotBuilt { release, why }
    })
}
