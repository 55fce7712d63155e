//! The new file of `sed -i`, which takes the old one's place only when it is whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use sed::sed::command::ProcessingContext;
use support::error::{UResult, USimpleError};
use support::sed::Output;

pub struct Replacement {
    target: PathBuf,
    temporary: PathBuf,
}

fn failed(action: &str, path: &Path) -> impl FnOnce(io::Error) -> USimpleError {
    move |error| USimpleError::new(4, format!("{action} {}: {error}", path.display()))
}

impl Replacement {
    pub fn begin(path: &Path, context: &ProcessingContext) -> UResult<(Self, Output)> {
        let target = if context.follow_symlinks { fs::canonicalize(path)? } else { path.into() };
        let about = fs::metadata(&target).map_err(failed("couldn't edit", path))?;
        if !about.is_file() {
            return Err(failed("couldn't edit", path)(io::Error::other("not a regular file")));
        }
        let mut number = 0;
        let (temporary, file) = loop {
            let temporary = target.with_file_name(format!("sed{number:06}"));
            match File::create_new(&temporary) {
                Ok(file) => break (temporary, file),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                Err(error) => {
                    return Err(failed("couldn't open temporary file", &temporary)(error));
                }
            }
        };
        let replacement = Self { target, temporary };
        file.set_permissions(about.permissions())?;
        Ok((replacement, Output::to_file(file)))
    }

    /// Keeps the old file if there is a `suffix`. A `*` in that stands for the file's path.
    pub fn finish(mut self, suffix: Option<&str>) -> UResult<()> {
        if let Some(suffix) = suffix {
            let backup = match suffix.contains('*') {
                true => suffix.replace('*', &self.target.to_string_lossy()).into(),
                false => [self.target.as_os_str(), suffix.as_ref()].join("".as_ref()),
            };
            fs::rename(&self.target, backup).map_err(failed("cannot rename", &self.target))?;
        }
        fs::rename(&self.temporary, &self.target)
            .map_err(failed("cannot rename", &self.temporary))?;
        // Another sed may take the name from now on.
        self.temporary.clear();
        Ok(())
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        if !self.temporary.as_os_str().is_empty() {
            let _ = fs::remove_file(&self.temporary);
        }
    }
}
