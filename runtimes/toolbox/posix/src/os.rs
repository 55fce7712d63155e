//! `std::os`, with the parts of `unix` that can be true here.

pub use std::os::*;

pub mod unix {
    pub use std::os::fd as io;
    pub use std::os::wasi::ffi;

    pub mod prelude {
        pub use super::ffi::{OsStrExt, OsStringExt};
        pub use super::fs::{FileTypeExt, MetadataExt, PermissionsExt};
        pub use super::io::*;
        pub use super::process::{CommandExt, ExitStatusExt};
    }

    pub mod fs {
        use std::ffi::CString;
        use std::fs::{FileType, Metadata, Permissions};
        use std::io::{Error, Result};
        use std::mem::transmute;
        use std::path::Path;

        use super::ffi::OsStrExt;

        pub fn symlink(original: impl AsRef<Path>, link: impl AsRef<Path>) -> Result<()> {
            let original = CString::new(original.as_ref().as_os_str().as_bytes())?;
            let link = CString::new(link.as_ref().as_os_str().as_bytes())?;
            // SAFETY: both are C strings.
            match unsafe { libc::symlink(original.as_ptr(), link.as_ptr()) } {
                0 => Ok(()),
                _ => Err(Error::last_os_error()),
            }
        }

        pub trait PermissionsExt {
            fn mode(&self) -> u32;
            fn set_mode(&mut self, mode: u32);
            fn from_mode(mode: u32) -> Self;
        }

        // Stable Rust shows none of these numbers on WASI, though each type wraps just the C value.
        // `transmute` stops the build if a release of Rust adds to one.
        impl PermissionsExt for Permissions {
            fn mode(&self) -> u32 {
                // SAFETY: it wraps a `mode_t`.
                unsafe { transmute::<Self, u32>(self.clone()) }
            }

            fn set_mode(&mut self, mode: u32) {
                *self = Self::from_mode(mode);
            }

            fn from_mode(mode: u32) -> Self {
                // SAFETY: it wraps a `mode_t`.
                unsafe { transmute::<u32, Self>(mode) }
            }
        }

        fn stat(metadata: &Metadata) -> libc::stat {
            // SAFETY: it wraps a `stat`.
            unsafe { transmute::<Metadata, libc::stat>(metadata.clone()) }
        }

        macro_rules! metadata_ext {
            ($($name:ident: $type:ty = $($field:ident).+;)*) => {
                pub trait MetadataExt {
                    $(fn $name(&self) -> $type;)*
                }

                impl MetadataExt for Metadata {
                    $(fn $name(&self) -> $type {
                        stat(self).$($field).+ as $type
                    })*
                }
            };
        }

        metadata_ext! {
            dev: u64 = st_dev;
            ino: u64 = st_ino;
            mode: u32 = st_mode;
            nlink: u64 = st_nlink;
            uid: u32 = st_uid;
            gid: u32 = st_gid;
            rdev: u64 = st_rdev;
            size: u64 = st_size;
            atime: i64 = st_atim.tv_sec;
            atime_nsec: i64 = st_atim.tv_nsec;
            mtime: i64 = st_mtim.tv_sec;
            mtime_nsec: i64 = st_mtim.tv_nsec;
            ctime: i64 = st_ctim.tv_sec;
            ctime_nsec: i64 = st_ctim.tv_nsec;
            blksize: u64 = st_blksize;
            blocks: u64 = st_blocks;
        }

        pub trait FileTypeExt {
            fn is_block_device(&self) -> bool;
            fn is_char_device(&self) -> bool;
            fn is_fifo(&self) -> bool;
            fn is_socket(&self) -> bool;
        }

        fn kind(file_type: FileType) -> u32 {
            // SAFETY: it wraps a `mode_t`.
            unsafe { transmute::<FileType, u32>(file_type) & libc::S_IFMT }
        }

        impl FileTypeExt for FileType {
            fn is_block_device(&self) -> bool {
                kind(*self) == libc::S_IFBLK
            }

            fn is_char_device(&self) -> bool {
                kind(*self) == libc::S_IFCHR
            }

            fn is_fifo(&self) -> bool {
                kind(*self) == libc::S_IFIFO
            }

            fn is_socket(&self) -> bool {
                kind(*self) == libc::S_IFSOCK
            }
        }
    }

    pub mod process {
        use std::io::Error;

        use crate::process::{Command, ExitStatus, exit};

        /// `signal` is a method of [`ExitStatus`] itself.
        pub trait ExitStatusExt {
            fn core_dumped(&self) -> bool {
                false
            }
        }

        impl ExitStatusExt for ExitStatus {}

        /// `arg0` is a method of [`Command`] itself.
        pub trait CommandExt {
            /// Runs the command as a child, and exits as it did: a process cannot be replaced.
            fn exec(&mut self) -> Error;
        }

        impl CommandExt for Command {
            fn exec(&mut self) -> Error {
                match self.status() {
                    Ok(status) => {
                        if let Some(signal) = status.signal() {
                            // If the signal is ignored here, the status below stands for it.
                            let _ = crate::host::kill(crate::process::id(), signal);
                        }
                        exit(status.in_shell())
                    }
                    Err(error) => error,
                }
            }
        }
    }
}
