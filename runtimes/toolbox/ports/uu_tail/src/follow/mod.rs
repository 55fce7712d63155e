//! Collects the files that `uucore::support::follow` is to follow.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use uucore::error::{UResult, USimpleError};
use uucore::support::follow::{self, Followed, Options};

use crate::args::{FollowMode, Settings};
use crate::paths::{Input, InputKind};

pub struct Observer {
    pub use_polling: bool,
    files: Vec<Followed>,
    options: Options,
}

impl Observer {
    pub fn from(settings: &Settings) -> Self {
        let options = Options {
            by_name: settings.follow == Some(FollowMode::Name),
            retry: settings.retry,
            headers: settings.verbose,
            interval: settings.sleep_sec,
            pid: settings.pid.filter(|pid| *pid > 0).map(i32::cast_unsigned),
        };
        Self { use_polling: true, files: Vec::new(), options }
    }

    pub fn start(&mut self, settings: &Settings) -> UResult<()> {
        let mut kinds = settings.inputs.iter().map(Input::kind);
        if settings.verbose
            && kinds.any(|kind| matches!(kind, InputKind::File(path) if path.to_str().is_none()))
        {
            return Err(USimpleError::new(
                1,
                "a name that is not UTF-8 cannot be a header; use -q",
            ));
        }
        Ok(())
    }

    pub fn add_path(
        &mut self,
        path: &Path,
        name: &str,
        reader: Option<Box<dyn BufRead>>,
        _: bool,
    ) -> UResult<()> {
        self.files.push(Followed::new(path.into(), name.into(), reader.map(|open| open as _)));
        Ok(())
    }

    pub fn add_bad_path(&mut self, path: &Path, name: &str, _: bool) -> UResult<()> {
        self.add_path(path, name, None, false)
    }

    pub fn follow_name_retry(&self) -> bool {
        self.options.by_name && self.options.retry
    }
}

pub fn follow(observer: Observer, _: &Settings) -> UResult<()> {
    Ok(follow::follow(observer.files, &observer.options)?)
}

/// A path for standard input, if it is a file that is to be followed.
pub fn file_on_stdin(settings: &Settings) -> Option<PathBuf> {
    Some(PathBuf::from("/dev/stdin")).filter(|path| settings.follow.is_some() && path.is_file())
}
