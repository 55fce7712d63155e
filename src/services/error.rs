//! Why a call gave no answer. The guest sees this as an exception, and goes on.

use std::fmt::Display;

use crate::sandbox::Shortage;

pub(crate) type Result<T> = std::result::Result<T, ServiceError>;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ServiceError {
    /// The request cannot be met. The code is Node's where it has one, since JavaScript shows it.
    #[error("{message}")]
    Refused { code: &'static str, message: String },
    #[error("it needs {} MiB more, and {shortage}", .needed.div_ceil(1 << 20))]
    Memory { needed: u64, shortage: Shortage },
    #[error("the result does not fit in the interpreter's memory")]
    NoRoomForAnswer,
    #[error("the cell was stopped")]
    Stopped,
    /// In practice a library panics only on a damaged file.
    #[error("the data is damaged ({0})")]
    Panicked(String),
}

impl ServiceError {
    pub(crate) fn refused(code: &'static str, message: impl Display) -> Self {
        Self::Refused { code, message: message.to_string() }
    }

    /// The header or the body is not what the service takes.
    pub(crate) fn invalid(cause: impl Display) -> Self {
        Self::refused("ERR_INVALID_ARG_VALUE", cause)
    }

    pub(crate) fn is_out_of_memory(&self) -> bool {
        matches!(self, Self::Memory { .. } | Self::NoRoomForAnswer)
    }

    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Refused { code, .. } => code,
            Self::Memory { .. } | Self::NoRoomForAnswer => "ERR_OUT_OF_MEMORY",
            Self::Stopped => "ERR_STOPPED",
            Self::Panicked(_) => "ERR_INTERNAL_ASSERTION",
        }
    }
}
