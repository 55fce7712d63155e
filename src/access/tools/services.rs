//! The services through which guests find and call tools.

use std::sync::Arc;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;

use super::catalog::{Catalog, Tool};
use super::error::ToolError;
use super::output::Output;
use super::{Source, arguments, search};
use crate::access::cell::Serve;
use crate::access::{Approval, CellAccess, Question};
use crate::services::{Answer, Call, Result, ServiceError};

pub(in crate::access) const SERVICES: &[(&str, Serve)] = &[
    ("tools_list", list),
    ("tool_describe", describe),
    ("tools_search", find),
    ("tool_call", call_tool),
];

const DEFAULT_MATCHES: usize = 10;
/// What a byte of JSON can grow to as a tree of values.
const PARSED_JSON: u64 = 40;

#[derive(Deserialize)]
struct WantedServer {
    server: String,
}

#[derive(Deserialize)]
struct WantedTool {
    server: String,
    tool: String,
}

#[derive(Deserialize)]
struct Search {
    query: Option<String>,
    limit: Option<usize>,
}

#[derive(Serialize)]
struct Matches<'a> {
    tools: &'a [&'a Tool],
    more: usize,
    unavailable: Vec<Unavailable<'a>>,
}

#[derive(Serialize)]
struct Unavailable<'a> {
    server: &'a str,
    error: String,
}

fn list(cell: &CellAccess, call: &mut Call<'_>) -> Result<Answer> {
    let WantedServer { server } = call.header()?;
    let source = cell.access.tools.source(&server)?;
    let catalog = cell.wait(call.meter(), async { Ok(source.catalog(None).await?) })?;
    let tools: Vec<&Tool> = catalog.tools.iter().map(Arc::as_ref).collect();
    answer(call, &tools, &tools)
}

fn describe(cell: &CellAccess, call: &mut Call<'_>) -> Result<Answer> {
    let WantedTool { server, tool } = call.header()?;
    let source = cell.access.tools.source(&server)?;
    let tool = cell.wait(call.meter(), async { Ok(source.tool(&tool).await?) })?;
    answer(call, &[&tool], &tool)
}

fn find(cell: &CellAccess, call: &mut Call<'_>) -> Result<Answer> {
    let Search { query, limit } = call.header()?;
    let sources = &cell.access.tools.sources;
    let asked = sources.values().map(prompt_catalog);
    let catalogs = cell.wait(call.meter(), async { Ok(join_all(asked).await) })?;
    let (mut tools, mut unavailable) = (Vec::new(), Vec::new());
    for (server, catalog) in sources.keys().zip(&catalogs) {
        match catalog {
            Ok(catalog) => tools.extend(catalog.tools.iter().map(Arc::as_ref)),
            Err(error) => unavailable.push(Unavailable { server, error: error.clone() }),
        }
    }
    let ranked = search::rank(&query.unwrap_or_default(), tools);
    let (tools, rest) = ranked.split_at(ranked.len().min(limit.unwrap_or(DEFAULT_MATCHES)));
    answer(call, tools, &Matches { tools, more: rest.len(), unavailable })
}

/// A source's tools, or why they cannot be had soon.
async fn prompt_catalog(source: &Source) -> std::result::Result<Arc<Catalog>, String> {
    let catalog = source.catalog(None);
    let catalog = match source {
        Source::Server(server) => tokio::time::timeout(server.patience(), catalog).await,
        Source::Functions(_) => Ok(catalog.await),
    };
    match catalog {
        Ok(Ok(catalog)) => Ok(catalog),
        Ok(Err(ToolError::Unavailable { cause, .. })) => Err(cause),
        Ok(Err(other)) => Err(other.to_string()),
        Err(_) => Err("it has not yet listed its tools. Search again later".into()),
    }
}

/// `body` as JSON, which is mostly `tools`.
fn answer(call: &mut Call<'_>, tools: &[&Tool], body: &impl Serialize) -> Result<Answer> {
    call.take(tools.iter().map(|tool| tool.size() as u64).sum())?;
    serde_json::to_vec(body).map(Answer::body).map_err(ServiceError::invalid)
}

fn call_tool(cell: &CellAccess, call: &mut Call<'_>) -> Result<Answer> {
    let WantedTool { server, tool } = call.header()?;
    let source = cell.access.tools.source(&server)?;
    let arguments = arguments::read(call)?;
    let Output { kind, body } = cell.wait(call.meter(), async {
        let tool = source.tool(&tool).await?;
        if tool.ask {
            ask(cell, &tool, &arguments).await?;
        }
        let _permit = cell.permit().await?;
        run(cell, call, source, &tool, arguments).await
    })?;
    Ok(Answer { body: body.into_bytes(), ..Answer::header(&json!({ "kind": kind }))? })
}

async fn ask(cell: &CellAccess, tool: &Tool, arguments: &RawValue) -> Result<()> {
    let question = Question {
        server: tool.server.clone(),
        tool: tool.name.clone(),
        arguments: arguments.get().into(),
    };
    let approval = match &cell.approver {
        Some(approver) => approver.ask(question).await,
        None => Approval::Unasked("there is no one here to ask".into()),
    };
    let cause = match approval {
        Approval::Given => return Ok(()),
        Approval::Declined => "the user did not agree to it".into(),
        Approval::Unasked(why) => format!("it needs the user to agree, and {why}"),
    };
    Err(ToolError::Refused { tool: tool.full_name(), cause }.into())
}

async fn run(
    cell: &CellAccess,
    call: &mut Call<'_>,
    source: &Source,
    tool: &Tool,
    arguments: Box<RawValue>,
) -> Result<Output> {
    let count = |call: &Call<'_>| {
        // A call that has waited its turn must not go out after its cell was told to stop.
        call.check_stop()?;
        cell.count_tool_call(&tool.server, &tool.name)
    };
    match source {
        Source::Server(server) => {
            if tool.has_header_arguments {
                call.take(arguments.get().len() as u64 * PARSED_JSON)?;
            }
            // The server may have ended while this call waited for the user or for its turn.
            let listing = server.listing(None).await?;
            count(call)?;
            let response = server.call(&listing, tool, arguments).await?;
            // The response, and the part of it that is copied out.
            call.take(2 * response.len() as u64)?;
            Ok(Output::of_response(&response).map_err(|cause| server.failure(tool, &cause))?)
        }
        Source::Functions(functions) => {
            count(call)?;
            let output = functions.call(tool, arguments).await?;
            call.take(output.body.len() as u64)?;
            Ok(output)
        }
    }
}
