//! The commands of installed packages, which a guest finds in `/packages/bin`.

use super::unpack::Member;
use super::{InstallContext, Result};
use crate::workspace::check_names;

pub(super) const FOLDER: &str = "bin";
/// These come later on the `PATH`, and a package's own could not work in their place.
const RESERVED: [&str; 7] = ["node", "npm", "npx", "pip", "pip3", "python", "python3"];
/// In bytes. It is well within what every disk allows.
const MAX_NAME_LENGTH: usize = 100;

/// Writes `script`, which begins with a `#!` line, as the command `name` of `package`, and gives its
/// path in the packages folder. A name that is taken, or is not a plain file name, is passed over.
pub(super) fn add(
    context: &InstallContext<'_>,
    package: &str,
    name: &str,
    mut script: &[u8],
) -> Result<Option<String>> {
    let path = format!("{FOLDER}/{name}");
    let is_plain = name.len() <= MAX_NAME_LENGTH
        && name.starts_with(|letter: char| letter.is_ascii_alphanumeric() || letter == '_')
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.+".contains(letter))
        && check_names(&path).is_ok();
    if !is_plain || RESERVED.contains(&name) || context.packages.exists(&path) {
        return Ok(None);
    }
    Member::new(&path, &mut script, package).write(context, &path)?;
    Ok(Some(path))
}
