//! The zip archive of an xlsx file: its parts, and how they refer to each other.

use std::collections::HashMap;
use std::io::{BufReader, BufWriter, Cursor, Write};

use anyhow::{Context, Result};
use zip::{ZipArchive, ZipWriter};

use super::xml::Xml;

pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// By name in lower case, since the case of a part's name means nothing.
    indexes: HashMap<String, usize>,
}

pub struct Relationship {
    pub id: String,
    /// The last word of its type, such as `worksheet`.
    pub kind: String,
    pub part: String,
}

impl<'a> Package<'a> {
    pub fn open(file: &'a [u8]) -> Result<Self> {
        let archive = ZipArchive::new(Cursor::new(file))?;
        let mut indexes = HashMap::new();
        for (index, name) in archive.file_names().enumerate() {
            indexes.insert(name?.to_lowercase().replace('\\', "/"), index);
        }
        Ok(Self { archive, indexes })
    }

    fn index(&self, part: &str) -> Option<usize> {
        self.indexes.get(&part.to_lowercase()).copied()
    }

    pub fn xml(&mut self, part: &str) -> Result<Xml<'_>> {
        let index =
            self.index(part).with_context(|| format!("the file is damaged: it lacks {part}"))?;
        let entry =
            self.archive.by_index(index).with_context(|| format!("cannot unpack {part}"))?;
        Ok(Xml::new(BufReader::new(entry)))
    }

    /// The parts that `part` refers to. Those of the package itself are under the empty name.
    pub fn relationships(&mut self, part: &str) -> Result<Vec<Relationship>> {
        let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
        let (list, mut found) = (format!("{folder}_rels/{name}.rels"), Vec::new());
        if self.index(&list).is_none() {
            return Ok(found);
        }
        let mut xml = self.xml(&list)?;
        while let Some(element) = xml.element()? {
            if element.name() == "Relationship" {
                let kind = element.require("Type")?.rsplit('/').next().unwrap_or_default().into();
                let part = resolve(folder, &element.require("Target")?);
                found.push(Relationship { id: element.require("Id")?, kind, part });
            }
        }
        Ok(found)
    }

    /// A copy in which `rewrite` has written each of `parts`, given its index there and its old XML.
    /// Every other part keeps its bytes.
    pub fn copy(
        &mut self,
        parts: &[&str],
        mut rewrite: impl FnMut(usize, Xml<'_>, &mut dyn Write) -> Result<()>,
    ) -> Result<Vec<u8>> {
        let rewritten: Vec<_> = parts.iter().map(|part| self.index(part)).collect();
        let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
        copy.set_raw_comment(self.archive.comment().into())?;
        for index in 0..self.archive.len() {
            let Some(which) = rewritten.iter().position(|each| *each == Some(index)) else {
                copy.raw_copy_file(self.archive.by_index_raw(index)?)?;
                continue;
            };
            let entry = self.archive.by_index(index)?;
            copy.start_file(entry.name()?, entry.options())?;
            let mut output = BufWriter::with_capacity(1 << 16, &mut copy);
            rewrite(which, Xml::new(BufReader::new(entry)), &mut output)?;
            output.flush()?;
        }
        Ok(copy.finish()?.into_inner())
    }
}

fn resolve(folder: &str, target: &str) -> String {
    let start = if target.starts_with('/') { "" } else { folder };
    let mut steps = Vec::new();
    for step in start.split('/').chain(target.split(['/', '\\'])) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            step => steps.push(step),
        }
    }
    steps.join("/")
}
