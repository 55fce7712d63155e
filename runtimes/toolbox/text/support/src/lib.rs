//! What the ports of sed and findutils call, and what the text commands share.
//!
//! Those ports also know this crate as `uucore`. They use only a few small items of the real one,
//! which would bring its translation machinery into the module.

pub mod binary;
pub mod error;
pub mod find;
pub mod sed;
pub mod stdio;
pub mod xargs;

use std::ffi::OsStr;
use std::sync::OnceLock;
use std::time::SystemTime;

use chrono::{DateTime, FixedOffset, Offset, Utc};

pub use find::owners as entries;
pub use find::permissions as fs;

static COMMAND: OnceLock<String> = OnceLock::new();

/// The command that this process is. The first call takes up the working folder too.
pub fn util_name() -> &'static str {
    COMMAND.get_or_init(posix::begin)
}

/// `time` in the zone that `TZ` names.
pub fn local_time(time: SystemTime) -> DateTime<FixedOffset> {
    let zone = jiff::tz::TimeZone::system();
    let seconds = time.try_into().map_or(0, |moment| zone.to_offset(moment).seconds());
    DateTime::<Utc>::from(time).with_timezone(&FixedOffset::east_opt(seconds).unwrap_or(Utc.fix()))
}

/// Writes `word` as the shell would read it.
pub fn quote(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref().to_string_lossy();
    let is_plain = |c: char| c.is_alphanumeric() || "%+,-./:@_{}~".contains(c);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.into_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

pub mod display {
    use std::path::Path;

    pub trait Quotable {
        fn quote(&self) -> String;
    }

    impl Quotable for Path {
        fn quote(&self) -> String {
            format!("'{}'", self.display())
        }
    }
}

pub mod diagnostics {
    /// Drawings of the place of an error are for terminals.
    pub fn enabled() -> bool {
        false
    }
}
