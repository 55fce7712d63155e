//! Finds the files that zip is to add, and their names in the archive.

use std::collections::HashMap;

use std::io;
use std::path::Path;

use super::source::Source;
use super::zip_options::Options;
use crate::{files, pattern};

pub struct Selection<'a> {
    options: &'a Options,
    archive: Option<(u64, u64)>,
    /// The folders being read, by which a loop of links is found.
    parents: Vec<(u64, u64)>,
    pub sources: Vec<Source>,
    /// The index in `sources` of each name.
    pub by_name: HashMap<String, usize>,
}

pub fn entry_name(mut path: &str) -> &str {
    path = path.trim_start_matches('/');
    while let Some(rest) = path.strip_prefix("./") {
        path = rest.trim_start_matches('/');
    }
    path
}

pub fn is_wanted(options: &Options, name: &str) -> bool {
    let any = |patterns: &[String]| {
        patterns.iter().any(|text| pattern::matches(text.as_bytes(), name.as_bytes(), 0))
    };
    !any(&options.excluded) && (options.included.is_empty() || any(&options.included))
}

impl<'a> Selection<'a> {
    pub fn new(options: &'a Options, archive: &Path) -> Self {
        let archive = archive.metadata().ok().as_ref().map(files::identity);
        Self { options, archive, parents: Vec::new(), sources: Vec::new(), by_name: HashMap::new() }
    }

    /// Gives whether there is such a file.
    pub fn add(&mut self, path: &str) -> io::Result<bool> {
        let options = self.options;
        let stat = if options.keep_links { Path::symlink_metadata } else { Path::metadata };
        let Ok(metadata) = stat(path.as_ref()) else { return Ok(false) };
        let (identity, is_folder) = (files::identity(&metadata), metadata.is_dir());
        if self.parents.contains(&identity) {
            return Ok(false);
        }
        let path = if is_folder && !path.ends_with('/') { &format!("{path}/") } else { path };
        let name = entry_name(path);
        let is_stored =
            !is_folder || !(options.no_folders || options.junk_paths || name.is_empty());
        if is_stored && Some(identity) != self.archive && is_wanted(options, name) {
            let name =
                if options.junk_paths { name.rsplit('/').next().unwrap_or(name) } else { name };
            self.insert(Source { name: name.into(), path: path.into(), metadata })?;
        }
        if is_folder && options.recursive {
            self.parents.push(identity);
            for child in files::names_in(path.as_ref())? {
                let child = format!("{path}{}", child.display());
                if !self.add(&child)? {
                    warn!("\tzip warning: name not matched: {child}");
                }
            }
            self.parents.pop();
        }
        Ok(true)
    }

    pub fn insert(&mut self, source: Source) -> io::Result<()> {
        match self.by_name.get(&source.name).map(|index| &self.sources[*index]) {
            Some(other) if files::same(&other.path, &source.path) => {}
            Some(_) => {
                warn!("\tzip warning: name in zip file repeated: {}", source.name);
                let words = "cannot repeat names in zip file";
                return Err(io::Error::new(io::ErrorKind::InvalidInput, words));
            }
            None => {
                self.by_name.insert(source.name.clone(), self.sources.len());
                self.sources.push(source);
            }
        }
        Ok(())
    }
}
