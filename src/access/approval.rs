//! Asks the user to agree to a tool call. Each face has its own way.

use futures_util::future::BoxFuture;

pub(crate) trait Approver: Send + Sync {
    /// Dropping the future withdraws the question.
    fn ask(&self, question: Question) -> BoxFuture<'_, Approval>;
}

/// A call that code wants to make.
#[derive(Debug, Clone)]
pub(crate) struct Question {
    pub(crate) server: String,
    pub(crate) tool: String,
    /// A JSON object, exactly as it would be sent.
    pub(crate) arguments: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Approval {
    Given,
    Declined,
    /// The user was not asked. The text is a clause that says why, such as "this host cannot ask".
    Unasked(String),
}
