//! The errors that a guest sees from a file call.

use std::io::{self, ErrorKind};

macro_rules! errnos {
    ($($variant:ident = $code:literal, $name:literal, $text:literal;)*) => {
        /// An error for the guest to handle, as opposed to a trap that ends it.
        /// The discriminants are those of WASI preview 1.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
        #[repr(u16)]
        pub(crate) enum Errno {
            $(#[error($text)] $variant = $code,)*
        }

        impl Errno {
            /// The POSIX name, such as `ENOENT`.
            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

errnos! {
    Access = 2, "EACCES", "permission denied";
    WouldBlock = 6, "EAGAIN", "resource temporarily unavailable";
    BadDescriptor = 8, "EBADF", "bad file descriptor";
    Busy = 10, "EBUSY", "resource busy or locked";
    Cancelled = 11, "ECANCELED", "operation canceled";
    NoChild = 12, "ECHILD", "no child processes";
    Quota = 19, "EDQUOT", "disk quota exceeded";
    Exists = 20, "EEXIST", "file already exists";
    Fault = 21, "EFAULT", "bad address";
    TooBig = 22, "EFBIG", "file too large";
    NotUtf8 = 25, "EILSEQ", "illegal byte sequence";
    Interrupted = 27, "EINTR", "interrupted system call";
    Invalid = 28, "EINVAL", "invalid argument";
    Io = 29, "EIO", "i/o error";
    IsFolder = 31, "EISDIR", "illegal operation on a directory";
    Loop = 32, "ELOOP", "too many symbolic links encountered";
    TooManyOpen = 33, "EMFILE", "too many open files";
    NameTooLong = 37, "ENAMETOOLONG", "name too long";
    NotFound = 44, "ENOENT", "no such file or directory";
    NotProgram = 45, "ENOEXEC", "exec format error";
    NoMemory = 48, "ENOMEM", "not enough memory";
    NoSpace = 51, "ENOSPC", "no space left on device";
    NotFolder = 54, "ENOTDIR", "not a directory";
    NotEmpty = 55, "ENOTEMPTY", "directory not empty";
    Unsupported = 58, "ENOTSUP", "operation not supported";
    NotPermitted = 63, "EPERM", "operation not permitted";
    BrokenPipe = 64, "EPIPE", "broken pipe";
    ReadOnly = 69, "EROFS", "read-only file system";
    NotSeekable = 70, "ESPIPE", "invalid seek";
    NoProcess = 71, "ESRCH", "no such process";
    CrossDevice = 75, "EXDEV", "cross-device link not permitted";
}

impl Errno {
    /// Whether this says that nothing can be reached at a path, and not that the host failed to look.
    pub(super) fn means_absent(self) -> bool {
        matches!(
            self,
            Self::NotFound | Self::NotFolder | Self::Loop | Self::NameTooLong | Self::Access
        )
    }
}

/// Gives `None` where nothing can be reached, and any failure of the host as it is.
pub(super) fn unless_absent<T>(result: Result<T, impl Into<Errno>>) -> Result<Option<T>, Errno> {
    match result.map_err(Into::into) {
        Err(errno) if errno.means_absent() => Ok(None),
        other => other.map(Some),
    }
}

impl From<io::Error> for Errno {
    fn from(error: io::Error) -> Self {
        Self::from(&error)
    }
}

impl From<&io::Error> for Errno {
    fn from(error: &io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Self::NotFound,
            ErrorKind::PermissionDenied => Self::Access,
            ErrorKind::AlreadyExists => Self::Exists,
            ErrorKind::NotADirectory => Self::NotFolder,
            ErrorKind::IsADirectory => Self::IsFolder,
            ErrorKind::DirectoryNotEmpty => Self::NotEmpty,
            ErrorKind::ReadOnlyFilesystem => Self::ReadOnly,
            ErrorKind::InvalidInput => Self::Invalid,
            ErrorKind::InvalidFilename => Self::NameTooLong,
            ErrorKind::StorageFull => Self::NoSpace,
            ErrorKind::QuotaExceeded => Self::Quota,
            ErrorKind::FileTooLarge => Self::TooBig,
            ErrorKind::ResourceBusy => Self::Busy,
            ErrorKind::CrossesDevices => Self::CrossDevice,
            ErrorKind::BrokenPipe => Self::BrokenPipe,
            ErrorKind::OutOfMemory => Self::NoMemory,
            ErrorKind::Unsupported => Self::Unsupported,
            _ => super::host::unclassified(error).unwrap_or(Self::Io),
        }
    }
}
