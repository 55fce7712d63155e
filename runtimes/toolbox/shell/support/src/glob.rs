//! Finds the files that a pattern names.

use std::fs;
use std::path::{Path, PathBuf};

use crate::bytes;
use crate::pattern::Pattern;

/// The settings of `shopt` that matter here.
#[derive(Clone, Copy, Default)]
pub struct Options {
    pub extglob: bool,
    pub nocaseglob: bool,
    pub dotglob: bool,
    pub globstar: bool,
}

/// Gives the paths in order, or `None` if `pattern` has no wildcards.
pub fn expand(pattern: &str, folder: &Path, options: Options) -> Option<Vec<String>> {
    let compile = |text| (text, Pattern::new(text, options.extglob, options.nocaseglob));
    let steps: Vec<_> = pattern.split('/').map(compile).collect();
    if steps.iter().all(|(_, step)| step.literal().is_some()) {
        return None;
    }
    let mut search = Search { folder, options, found: Vec::new() };
    search.visit("", &steps);
    search.found.sort_by(|a, b| bytes::encode(a).cmp(&bytes::encode(b)));
    search.found.dedup();
    Some(search.found)
}

struct Search<'a> {
    folder: &'a Path,
    options: Options,
    found: Vec<String>,
}

impl Search<'_> {
    fn locate(&self, path: &str) -> PathBuf {
        self.folder.join(bytes::to_os(path))
    }

    /// `prefix` is empty, or ends with a slash.
    fn visit(&mut self, prefix: &str, steps: &[(&str, Pattern)]) {
        let Some(((text, step), rest)) = steps.split_first() else { return };
        if let Some(name) = step.literal() {
            let path = format!("{prefix}{name}");
            if !rest.is_empty() {
                self.visit(&(path + "/"), rest);
            } else if match &*name {
                "" => !path.is_empty() && self.locate(&path).is_dir(),
                _ => self.locate(&path).symlink_metadata().is_ok(),
            } {
                self.found.push(path);
            }
        } else if *text == "**" && self.options.globstar {
            if rest.is_empty() && !prefix.is_empty() && self.locate(prefix).is_dir() {
                self.found.push(prefix.into());
            }
            self.descend(prefix, rest);
        } else {
            for (name, kind) in self.list(prefix, step.begins_with_dot()) {
                if !step.matches(&name) {
                } else if rest.is_empty() {
                    self.found.push(format!("{prefix}{name}"));
                } else if !kind.is_file() {
                    self.visit(&format!("{prefix}{name}/"), rest);
                }
            }
        }
    }

    /// Tries `rest` in `prefix` and in every folder below it.
    fn descend(&mut self, prefix: &str, rest: &[(&str, Pattern)]) {
        self.visit(prefix, rest);
        for (name, kind) in self.list(prefix, false) {
            if rest.is_empty() {
                self.found.push(format!("{prefix}{name}"));
            }
            if kind.is_dir() {
                self.descend(&format!("{prefix}{name}/"), rest);
            }
        }
    }

    fn list(&self, prefix: &str, wants_hidden: bool) -> Vec<(String, fs::FileType)> {
        (fs::read_dir(self.locate(prefix)).into_iter().flatten().flatten())
            .filter_map(|entry| Some((bytes::from_os(&entry.file_name()), entry.file_type().ok()?)))
            .filter(|(name, _)| wants_hidden || self.options.dotglob || !name.starts_with('.'))
            .collect()
    }
}
