//! The Model Context Protocol: tools, resources and transports. The only user of rmcp.

mod arguments;
mod call;
mod clients;
mod connections;
mod consent;
mod cors;
mod envelope;
mod figures;
mod hosts;
mod http;
mod instructions;
#[cfg(test)]
mod reference;
mod refusal;
mod reply;
mod resources;
mod schema;
mod server;
mod stdio;
mod stdout;
mod tool;
mod tools;

pub(crate) use http::{HttpSettings, serve_http};
pub(crate) use server::Server;
pub(crate) use stdio::serve_stdio;
pub(crate) use tool::Group;

type Result<T> = std::result::Result<T, refusal::Refusal>;
