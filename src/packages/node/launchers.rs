//! The commands that the top-level packages name under `bin`.
//!
//! npm makes a link for each. A session has no links, so each is a script that hands over to the
//! package's file.

use std::io::{self, Read};

use super::spec::NpmName;
use super::tree::{PackageFolder, Tree};
use crate::packages::{InstallContext, Result, commands};

/// On its second line, this tells a launcher from the command of a Python package.
const MARK: &str = "Written by npm install.";
/// In bytes. It covers any launcher, and any `#!` line.
const LONGEST_OPENING: u64 = 4096;

struct Launcher {
    name: String,
    package: NpmName,
    script: String,
}

/// Makes the launchers agree with the installed packages, and gives whether that changed any. Where
/// two packages have a new command of one name, `preferred` gets it.
pub(super) fn update(
    context: &InstallContext<'_>,
    tree: &Tree<'_>,
    preferred: &NpmName,
) -> Result<bool> {
    let mut wanted = Vec::new();
    for package in tree.names_in(&PackageFolder::default())? {
        let found = tree.package_json(&PackageFolder::default().inner(&package));
        for (name, file) in found.iter().flat_map(|found| found.commands()) {
            let script = script(context, &format!("node_modules/{package}/{file}"));
            let package = package.clone();
            wanted.extend(script.map(|script| Launcher { name: name.into(), package, script }));
        }
    }
    wanted.sort_by_key(|launcher| launcher.package != *preferred);

    let mut stale = Vec::new();
    for entry in context.packages.read_dir(commands::FOLDER).into_iter().flatten() {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let path = format!("{}/{name}", commands::FOLDER);
        let script = opening(context, &path)?;
        let is_ours = script.lines().nth(1).is_some_and(|line| line.ends_with(MARK));
        if is_ours && !wanted.iter().any(|each| each.name == name && each.script == script) {
            stale.push(path);
        }
    }
    let mut has_changed = !stale.is_empty();
    if has_changed {
        context
            .remove_files(|packages| stale.iter().try_for_each(|it| packages.remove_file(it)))?;
    }
    for Launcher { name, package, script } in &wanted {
        has_changed |= commands::add(context, package.as_str(), name, script.as_bytes())?.is_some();
    }
    Ok(has_changed)
}

fn opening(context: &InstallContext<'_>, path: &str) -> io::Result<String> {
    let mut bytes = Vec::new();
    context.packages.open(path)?.take(LONGEST_OPENING).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// What runs the file at `path` in the packages folder, if there is one and its name needs no quoting.
fn script(context: &InstallContext<'_>, path: &str) -> Option<String> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "/@-_.+ ".contains(letter);
    if !path.chars().all(is_plain) || path.split('/').any(|part| part == "..") {
        return None;
    }
    let opening = opening(context, path).ok()?;
    let interpreter = opening.lines().next().and_then(|line| line.strip_prefix("#!"));
    Some(match interpreter.filter(|line| !line.contains("node")) {
        Some(other) => format!("#!/bin/sh\n# {MARK}\nexec {other} '/packages/{path}' \"$@\"\n"),
        None => format!(
            "#!/usr/bin/node\n// {MARK}\nprocess.argv[1] = \"/packages/{path}\";\n\
             require(\"module\").runMain();\n"
        ),
    })
}
