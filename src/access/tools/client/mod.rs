//! A connection to another MCP server, on rmcp's client.
//!
//! rmcp does the handshake, the sessions and the cancelling. The bytes are read here, since its
//! own transports would round large integers, build a tree many times the size of a result, and
//! leave a call waiting when they cannot parse its answer.

mod connection;
mod endpoint;
mod events;
mod http;
mod incoming;
mod process;
mod stdio;
mod wire;

pub(super) use connection::Connection;
pub(super) use endpoint::Endpoint;
pub(super) use process::Program;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

/// Everything that is needed to connect to one server.
pub(crate) struct Peer {
    pub(super) name: String,
    pub(super) target: Target,
    /// The most bytes in one of its messages.
    pub(super) limit: usize,
    pub(super) lifetime: Lifetime,
}

pub(crate) enum Target {
    Program(Program),
    Endpoint(Endpoint),
}

/// Lets cellkeep end all connections, and wait for that.
#[derive(Clone, Default)]
pub(crate) struct Lifetime {
    pub(super) closing: CancellationToken,
    pub(super) tasks: TaskTracker,
}

/// Why a request has no response. Each text is a clause about the server.
#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{0}")]
    NotSent(String),
    /// It was sent, and the server says that it did not act on it.
    #[error("{0}")]
    Rejected(String),
    #[error("{0}")]
    Unanswered(String),
    #[error("its answer is over the operator's limit tool_result_mb")]
    TooLarge,
}

impl Target {
    pub(super) fn is_remote(&self) -> bool {
        matches!(self, Self::Endpoint(_))
    }

    /// An error's text without the credentials that the server may have repeated in it.
    pub(super) fn redacted(&self, text: &str) -> String {
        match self {
            Self::Program(_) => text.into(),
            Self::Endpoint(endpoint) => endpoint.redacted(text),
        }
    }
}
