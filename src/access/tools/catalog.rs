//! The tools of one server, as code sees them.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::error::{Result, ToolError};
use super::output::Text;
use super::policy::Permission;
use super::search::Words;
use super::{help, names};

/// Marks an argument that a request over HTTP must repeat in a header.
pub(super) const HEADER_MARK: &str = "x-mcp-header";

/// A tool as its server lists it. Only its name is required, so one odd tool spoils no list.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Listed {
    pub(super) name: String,
    pub(super) description: Option<Text>,
    pub(super) input_schema: Option<Box<RawValue>>,
    pub(super) output_schema: Option<Box<RawValue>>,
}

/// Guests get this as JSON.
#[derive(Serialize)]
pub(super) struct Tool {
    pub(super) server: String,
    pub(super) name: String,
    description: String,
    input_schema: Box<RawValue>,
    output_schema: Option<Box<RawValue>>,
    pub(super) ask: bool,
    signature: String,
    help: String,
    #[serde(skip)]
    pub(super) words: Words,
    #[serde(skip)]
    pub(super) has_header_arguments: bool,
}

pub(super) struct Catalog {
    server: String,
    /// Those that are lent, in the server's order.
    pub(super) tools: Vec<Arc<Tool>>,
    refused: Vec<String>,
}

impl Tool {
    fn new(server: &str, listed: Listed, ask: bool) -> Self {
        let Listed { name, description, input_schema, output_schema } = listed;
        let description = description.map(|text| text.0).unwrap_or_default();
        let input_schema = input_schema
            .or_else(|| RawValue::from_string(r#"{"type":"object"}"#.into()).ok())
            .unwrap_or_default();
        let parsed = |schema: &RawValue| serde_json::from_str::<Value>(schema.get()).ok();
        let input = parsed(&input_schema).unwrap_or_default();
        let output = output_schema.as_deref().and_then(parsed);
        let signature = help::signature(server, &name, &input);
        Self {
            help: help::text(&signature, &description, &input, output.as_ref(), ask),
            words: Words::of_tool(server, &name, &description, &input),
            has_header_arguments: input_schema.get().contains(HEADER_MARK),
            server: server.into(),
            name,
            description,
            input_schema,
            output_schema,
            ask,
            signature,
        }
    }

    pub(super) fn full_name(&self) -> String {
        format!("{}.{}", self.server, self.name)
    }

    /// Its size as JSON, near enough to count it against a cell's memory.
    pub(super) fn size(&self) -> usize {
        let schemas = self.output_schema.iter().chain([&self.input_schema]);
        let texts = [&self.server, &self.name, &self.description, &self.signature, &self.help];
        schemas.map(|schema| schema.get().len()).chain(texts.map(String::len)).sum()
    }
}

impl Catalog {
    pub(super) fn new(server: &str, listed: Vec<(Listed, Permission)>) -> Self {
        let mut catalog = Self { server: server.into(), tools: Vec::new(), refused: Vec::new() };
        // A list that changes between its pages may have a tool twice.
        let mut seen = HashSet::new();
        for (tool, permission) in listed {
            match permission {
                _ if !seen.insert(tool.name.clone()) => {}
                Permission::Refused => catalog.refused.push(tool.name),
                _ => {
                    let tool = Tool::new(server, tool, permission == Permission::Ask);
                    catalog.tools.push(Arc::new(tool));
                }
            }
        }
        catalog
    }

    pub(super) fn tool(&self, wanted: &str) -> Result<Arc<Tool>> {
        let server = &self.server;
        let lent = self.tools.iter().map(|tool| tool.name.as_str());
        let found =
            names::find(wanted, lent.clone().chain(self.refused.iter().map(|name| &**name)));
        if let Some(tool) = self.tools.iter().find(|tool| Some(&*tool.name) == found) {
            return Ok(tool.clone());
        }
        let offer = match names::nearest(wanted, lent) {
            Some(nearest) => format!("The nearest of those lent are: {nearest}"),
            None => "No tool of this server is lent".into(),
        };
        Err(match found {
            Some(name) => ToolError::Refused {
                tool: format!("{server}.{name}"),
                cause: format!("the operator has not allowed it. {offer}"),
            },
            None => ToolError::NoSuchTool(format!("{server} has no tool {wanted:.100}. {offer}")),
        })
    }
}
