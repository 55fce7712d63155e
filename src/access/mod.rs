//! What code may reach beyond its sandbox: the tools, web origins and environment variables that
//! the operator lends it. With nothing configured, that is nothing.
//!
//! `docs/lending.md` tells operators how to lend, and `docs/lending-services.md` defines what
//! guests see.

mod approval;
mod cell;
mod io;
pub(crate) mod tools;
mod variables;
pub(crate) mod web;

use std::sync::Arc;

pub(crate) use approval::{Approval, Approver, Question};
pub(crate) use cell::{CallCounts, CellAccess};
use io::IoRuntime;
use tools::Tools;
pub(crate) use variables::Variables;
use web::Web;

/// Everything that the operator lends. Making one starts no process and opens no connection.
#[derive(Default)]
pub(crate) struct Access {
    pub(crate) tools: Tools,
    pub(crate) web: Web,
    pub(crate) variables: Variables,
    limits: AccessLimits,
    io: IoRuntime,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct AccessLimits {
    /// How many tool calls and requests of one cell may be under way. Others wait.
    pub(crate) calls_in_flight: usize,
    /// The most bytes in one message from another MCP server.
    pub(crate) result_bytes: usize,
}

/// Something that the operator wrote cannot be used. The text names the setting and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct SettingError(pub(crate) String);

impl Access {
    pub(crate) fn new(tools: Tools, web: Web, variables: Variables, limits: AccessLimits) -> Self {
        Self { tools, web, variables, limits, io: IoRuntime::default() }
    }

    /// What one cell may use. Without an approver, tools that need the user's consent are refused.
    pub(crate) fn for_cell(
        self: &Arc<Self>,
        approver: Option<Arc<dyn Approver>>,
    ) -> Arc<CellAccess> {
        Arc::new(CellAccess::new(self.clone(), approver))
    }

    /// Whether any tool or origin is lent.
    pub(crate) fn reaches_out(&self) -> bool {
        !self.tools.server_names().is_empty() || !self.web.origins().is_empty()
    }

    /// Ends the other servers that were started.
    pub(crate) async fn close(&self) {
        self.tools.close().await;
    }
}
