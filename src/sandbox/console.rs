//! Standard streams that lead outside while a cell runs, in place of captured ones.

use super::{Stop, Stream};
use crate::workspace::{Errno, FdTable, GuestPath, OpenMode};

/// Where a cell's streams lead when a person runs it. Every wait must end once `stop` has a reason.
pub(crate) trait Console: Send + Sync {
    /// Waits for input. Gives 0 at its end, and [`Errno::Interrupted`] if stopped first.
    fn read(&self, buffer: &mut [u8], stop: &Stop) -> Result<usize, Errno>;

    fn write(&self, stream: Stream, bytes: &[u8], stop: &Stop) -> Result<(), Errno>;

    /// Tells of a figure. A console cannot show one, so it was written to the workspace.
    fn note_figure(&self, name: Result<&str, Errno>);
}

/// Writes `png` under the first free name after number `last`, and gives that name.
pub(super) fn save_figure(files: &FdTable, last: &mut u64, png: &[u8]) -> Result<String, Errno> {
    let mode = OpenMode { write: true, create: true, exclusive: true, ..OpenMode::default() };
    loop {
        *last += 1;
        let name = format!("figure-{last}.png");
        let fd = match files.open(&GuestPath::workspace().join(&name)?, mode) {
            Err(Errno::Exists) => continue,
            opened => opened?,
        };
        let written = files.write(fd, png, None);
        return files.close(fd).and(written).map(|_| name);
    }
}
