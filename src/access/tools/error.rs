//! Why a tool gave no result. Guests read these, so they hold nothing of a server's settings.

use crate::services::ServiceError;

pub(super) type Result<T> = std::result::Result<T, ToolError>;

/// A tool's own account of its failure is cut to this many characters.
const LONGEST_CAUSE: usize = 20_000;

#[derive(Debug, Clone, thiserror::Error)]
pub(super) enum ToolError {
    #[error("{0}")]
    NoSuchTool(String),
    #[error("{tool} was not called: {cause}")]
    Refused { tool: String, cause: String },
    #[error("the server {server} is unavailable: {cause}. No call was sent")]
    Unavailable { server: String, cause: String },
    #[error("{tool} was sent, but its server turned it away: {cause}")]
    Rejected { tool: String, cause: String },
    #[error("{tool} gave no answer: {cause}. The call was sent and may have taken effect")]
    Unanswered { tool: String, cause: String },
    #[error("{tool} failed: {}", super::help::clipped(.cause, LONGEST_CAUSE))]
    Failed { tool: String, cause: String },
    #[error(
        "{tool} ran, but its result is over {} MiB, the operator's limit tool_result_mb. \
         Ask for less at a time",
        .limit >> 20
    )]
    TooLarge { tool: String, limit: usize },
}

impl From<ToolError> for ServiceError {
    fn from(error: ToolError) -> Self {
        let code = match error {
            ToolError::NoSuchTool(_) => "ERR_NO_SUCH_TOOL",
            ToolError::Refused { .. } => "ERR_TOOL_REFUSED",
            ToolError::Unavailable { .. }
            | ToolError::Rejected { .. }
            | ToolError::Unanswered { .. } => "ERR_TOOL_UNAVAILABLE",
            ToolError::Failed { .. } => "ERR_TOOL_FAILED",
            ToolError::TooLarge { .. } => "ERR_RESULT_TOO_LARGE",
        };
        Self::refused(code, error)
    }
}
