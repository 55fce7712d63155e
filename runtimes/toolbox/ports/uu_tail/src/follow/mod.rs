//! Collects the files that `uucore::support::follow` is to follow.

use std::io::BufRead;
use std::path::Path;

use uucore::error::UResult;
use uucore::support::follow::{self, Followed, Options};

use crate::args::{FollowMode, Settings};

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

    pub fn start(&mut self, _: &Settings) -> UResult<()> {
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
