//! A published crate, and the changes that make it run in the sandbox.
//!
//! `ports/NAME.toml` pins the crate and lists its edits. The files in `ports/NAME/`, if there are
//! any, are laid over it first.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use toml::{Table, Value};

use crate::write_if_changed;

type Tree = BTreeMap<PathBuf, Vec<u8>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Port {
    #[serde(skip)]
    pub name: String,
    pub version: String,
    /// Of the published archive.
    pub sha256: String,
    /// Whether the crate gets `posix` in the place of `std`.
    #[serde(default)]
    posix: bool,
    /// Files and folders whose code for Unix is compiled, in the place of their code for WASI.
    #[serde(default)]
    unix: Vec<PathBuf>,
    /// Dependencies to take out of its manifest.
    #[serde(default)]
    without: Vec<String>,
    /// Merged into its manifest. A dependency's `path` counts from the toolbox's folder.
    #[serde(default)]
    manifest: Table,
    #[serde(default, rename = "edit")]
    edits: Vec<Edit>,
}

/// Replaces `find` by `put`, in which `{found}` stands for what was replaced.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    file: PathBuf,
    find: String,
    /// Makes the replaced text go on to the end of the next occurrence of this.
    through: Option<String>,
    put: String,
    /// How often `find` must occur, so that a new release cannot be edited in the wrong place.
    times: Option<usize>,
}

impl Port {
    pub fn all(folder: &Path) -> Result<Vec<Self>> {
        let mut ports = Vec::new();
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if let Some(name) =
                path.file_name().and_then(|name| name.to_str()?.strip_suffix(".toml"))
            {
                let port = toml::from_slice(&fs::read(&path)?)
                    .with_context(|| format!("cannot read {}", path.display()))?;
                ports.push(Self { name: name.into(), ..port });
            }
        }
        Ok(ports)
    }

    /// Writes the crate in `source`, changed, to `folder`.
    pub fn apply(&self, source: &Path, folder: &Path, toolbox: &Path) -> Result<()> {
        let mut files = read_tree(source)?;
        files.extend(read_tree(&toolbox.join("ports").join(&self.name))?.into_iter().map(linted));
        for edit in &self.edits {
            let name = edit.file.display();
            let file = files.get_mut(&edit.file).with_context(|| format!("it has no {name}"))?;
            *file = edit.apply(str::from_utf8(file)?).with_context(|| name.to_string())?.into();
        }
        for (path, file) in &mut files {
            if self.unix.iter().any(|start| path.starts_with(start)) {
                *file = as_unix(str::from_utf8(file)?).into();
            }
        }
        let manifest = files.get_mut(Path::new("Cargo.toml")).context("it has no manifest")?;
        *manifest = self.manifest(toml::from_slice(manifest)?, toolbox).to_string().into();
        for stale in read_tree(folder)?.keys().filter(|path| !files.contains_key(*path)) {
            fs::remove_file(folder.join(stale))?;
        }
        files.iter().try_for_each(|(path, bytes)| write_if_changed(&folder.join(path), bytes))
    }

    fn manifest(&self, mut manifest: Table, toolbox: &Path) -> Table {
        for unused in ["bin", "test", "bench", "example", "dev-dependencies", "profile", "lints"] {
            manifest.remove(unused);
        }
        if let Some(Value::Table(package)) = manifest.get_mut("package") {
            package.remove("default-run");
        }
        remove_dependencies(&mut manifest, &self.without);
        // Cargo silences the warnings of published crates, but this one now has a path.
        let quiet = toml::toml! {
            package.autobins = false
            lints.rust.warnings = "allow"
            lints.clippy.all = "allow"
        };
        merge(&mut manifest, quiet);
        if self.posix {
            let posix = toml::toml! { dependencies.std = { package = "posix", path = "posix" } };
            merge(&mut manifest, posix);
        }
        merge(&mut manifest, self.manifest.clone());
        let dependencies = manifest.get_mut("dependencies").and_then(Value::as_table_mut);
        for (_, dependency) in dependencies.into_iter().flatten() {
            if let Some(Value::String(path)) = dependency.get_mut("path") {
                *path = toolbox.join(&path).to_string_lossy().into();
            }
        }
        manifest
    }
}

impl Edit {
    fn apply(&self, text: &str) -> Result<String> {
        // A checkout on Windows may have changed the ends of the port's lines.
        let lines = |text: &str| text.replace("\r\n", "\n");
        let (find, put, text) = (lines(&self.find), lines(&self.put), lines(text));
        let (found, wanted) = (text.matches(&find).count(), self.times.unwrap_or(1));
        ensure!(found == wanted, "{find:?} occurs {found} times, not {wanted}");
        let (mut edited, mut rest) = (String::new(), &text[..]);
        while let Some(start) = rest.find(&find) {
            let mut end = start + find.len();
            if let Some(through) = self.through.as_deref().map(lines) {
                let at = rest[end..].find(&through);
                end +=
                    at.with_context(|| format!("no {through:?} follows {find:?}"))? + through.len();
            }
            edited += &rest[..start];
            edited += &put.replace("{found}", &rest[start..end]);
            rest = &rest[end..];
        }
        Ok(edited + rest)
    }
}

/// Rewrites the conditions in Rust source as if the target were Redox, the Unix that asks least.
fn as_unix(source: &str) -> String {
    let mut source = source.replace("target_os = \"wasi\"", "false");
    source = source.replace("target_os = \"redox\"", "true");
    for condition in ["(unix)", "(unix,", " unix)", " unix,"] {
        source = source.replace(condition, &condition.replace("unix", "true"));
    }
    source
}

/// Has clippy check a file of ours, although the crate around it is not checked. A `lib.rs` or a
/// `mod.rs` is left out, since it would pass that on to the crate's own modules.
fn linted((path, bytes): (PathBuf, Vec<u8>)) -> (PathBuf, Vec<u8>) {
    let is_source = path.extension().is_some_and(|extension| extension == "rs");
    let is_ours_alone = is_source && !path.ends_with("lib.rs") && !path.ends_with("mod.rs");
    let attribute: &[u8] = if is_ours_alone { b"#![deny(clippy::all)] " } else { b"" };
    (path, [attribute, &bytes].concat())
}

/// Removes `names` from every table of dependencies, whatever target it is for.
fn remove_dependencies(table: &mut Table, names: &[String]) {
    for (key, value) in table {
        match value {
            Value::Table(listed) if key.ends_with("dependencies") => {
                listed.retain(|name, _| !names.iter().any(|removed| removed == name));
            }
            Value::Table(inner) => remove_dependencies(inner, names),
            _ => {}
        }
    }
}

fn merge(table: &mut Table, changes: Table) {
    for (key, value) in changes {
        match (table.get_mut(&key), value) {
            (Some(Value::Table(inner)), Value::Table(changes)) => merge(inner, changes),
            (_, value) => drop(table.insert(key, value)),
        }
    }
}

/// Every file below `root`, which need not exist.
fn read_tree(root: &Path) -> Result<Tree> {
    let (mut files, mut folders) =
        (Tree::new(), Vec::from_iter(root.exists().then(|| root.to_owned())));
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.is_dir() {
                folders.push(path);
            } else {
                files.insert(path.strip_prefix(root)?.into(), fs::read(&path)?);
            }
        }
    }
    Ok(files)
}
