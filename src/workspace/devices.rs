//! The files in `/dev`.

use serde::{Deserialize, Serialize};

use super::{Errno, Kind, Stat};

/// Part of the stored format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Device {
    Null,
    Stdin,
    Stdout,
    Stderr,
    Zero,
    Random,
}

pub(super) const DEVICES: [(&str, Device); 7] = [
    ("/dev/null", Device::Null),
    ("/dev/random", Device::Random),
    ("/dev/stderr", Device::Stderr),
    ("/dev/stdin", Device::Stdin),
    ("/dev/stdout", Device::Stdout),
    ("/dev/urandom", Device::Random),
    ("/dev/zero", Device::Zero),
];

impl Device {
    /// Whether it is one of the cell's own three streams.
    pub(super) fn is_stream(self) -> bool {
        matches!(self, Self::Stdin | Self::Stdout | Self::Stderr)
    }

    pub(super) fn stat(self) -> Stat {
        let kind = if self.is_stream() { Kind::Other } else { Kind::Device };
        Stat { kind, inode: self as u64 + 1, permissions: 0o666, ..Stat::default() }
    }

    pub(super) fn read(self, buffer: &mut [u8]) -> Result<usize, Errno> {
        match self {
            Self::Zero => buffer.fill(0),
            Self::Random => getrandom::fill(buffer).map_err(|_| Errno::Io)?,
            _ => return Ok(0),
        }
        Ok(buffer.len())
    }
}
