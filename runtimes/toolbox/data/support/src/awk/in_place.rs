//! `-i inplace`: what is printed while a file is read replaces that file.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;

use super::text;

/// The file keeps its content unless this is finished.
pub struct Edit {
    pub output: File,
    original: OsString,
    draft: OsString,
}

impl Edit {
    pub fn begin(name: &str) -> io::Result<Self> {
        let original = text::for_system(name);
        let draft = text::for_system(&format!("{name}.awk.{}", posix::process::id()));
        let edit = Self { output: File::create_new(&draft)?, original, draft };
        fs::set_permissions(&edit.draft, fs::metadata(&edit.original)?.permissions())?;
        Ok(edit)
    }

    /// With a `suffix`, the old content is kept under the name and that suffix.
    pub fn finish(self, suffix: &str) -> io::Result<()> {
        if !suffix.is_empty() {
            let mut backup = self.original.clone();
            backup.push(text::for_system(suffix));
            fs::rename(&self.original, backup)?;
        }
        fs::rename(&self.draft, &self.original)
    }
}

impl Drop for Edit {
    fn drop(&mut self) {
        // The draft is gone already if it has replaced the file.
        let _ = fs::remove_file(&self.draft);
    }
}
