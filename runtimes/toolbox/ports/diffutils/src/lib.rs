//! Only cmp. The crate's diff has few options, and needs memory for every pair of lines.

pub mod cmp;

mod utils {
    use std::ffi::OsString;

    pub fn format_failure_to_read_input_file(
        command: &OsString,
        path: &OsString,
        error: &std::io::Error,
    ) -> String {
        format!("{}: {}: {}", command.display(), path.display(), support::error::strip_errno(error))
    }
}
