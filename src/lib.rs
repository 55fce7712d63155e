//! A Python and JavaScript notebook for AI agents, sandboxed in WebAssembly and served over MCP.
//!
//! Each module uses only those listed after it: `cli`, `mcp`, `session`, `store`, `runtime`,
//! `sandbox`, `workspace`. `docs/architecture.md` tells how they fit together.

mod cli;
mod mcp;
mod runtime;
mod sandbox;
mod session;
mod store;
mod workspace;

pub use cli::main;
