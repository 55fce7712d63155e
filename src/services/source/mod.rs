//! Work on JavaScript and TypeScript source text, with oxc.

mod cell;
mod enums;
mod nesting;
mod typescript;

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::Parser;
use oxc_span::SourceType;
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::typescript::Unit;
use super::{Answer, Call, Service, ServiceError};

const LARGEST_SOURCE: usize = 2 << 20;
const TREE_BYTES_PER_BYTE: u64 = 32;

pub(super) fn services() -> Vec<Service> {
    vec![
        Service::inline("prepare_cell", |call| {
            let (Options { dialect }, source) = (call.header()?, source(call)?);
            answer(nesting::guarded(&source, dialect, || prepare_cell(&source, dialect)))
        }),
        Service::inline("strip_types", |call| {
            let source = source(call)?;
            let strip = || typescript::strip(&source, Unit::File);
            answer(nesting::guarded(&source, Dialect::TypeScript, strip))
        }),
    ]
}

#[derive(Deserialize)]
struct Options {
    dialect: Dialect,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Dialect {
    JavaScript,
    TypeScript,
}

/// A syntax error. Lines and columns count from 1.
#[derive(Debug, Serialize)]
struct Problem {
    message: String,
    line: usize,
    column: usize,
}

impl Problem {
    fn at(source: &str, offset: u32, message: impl ToString) -> Self {
        let before = source.get(..offset as usize).unwrap_or(source);
        let line = before.rsplit('\n').next().unwrap_or_default();
        Self {
            message: message.to_string(),
            line: before.matches('\n').count() + 1,
            column: line.encode_utf16().count() + 1,
        }
    }

    /// Moves it from generated code to the original.
    fn through(self, map: &[u32]) -> Self {
        let place = (self.line, self.column);
        match map
            .as_chunks()
            .0
            .iter()
            .rfind(|[line, column, ..]: &&[u32; 4]| (*line as usize, *column as usize) <= place)
        {
            Some(&[.., line, column]) => {
                Self { line: line as usize, column: column as usize, ..self }
            }
            None => self,
        }
    }
}

fn source(call: &mut Call<'_>) -> Result<String, ServiceError> {
    let source = call.text(LARGEST_SOURCE)?;
    call.take(TREE_BYTES_PER_BYTE * source.len() as u64)?;
    Ok(source)
}

fn answer(result: Result<impl Serialize, Problem>) -> Result<Answer, ServiceError> {
    match result {
        Ok(value) => Answer::header(&value),
        Err(problem) => Answer::header(&json!({ "error": problem })),
    }
}

fn parse<'a>(
    allocator: &'a Allocator,
    source: &'a str,
    kind: SourceType,
) -> Result<Program<'a>, Problem> {
    let parsed = Parser::new(allocator, source, kind).parse();
    match parsed.diagnostics.errors().next() {
        Some(error) => Err(Problem::at(
            source,
            error.labels.first().map_or(0, |label| label.offset()),
            &error.message,
        )),
        None => Ok(parsed.program),
    }
}

fn prepare_cell(source: &str, dialect: Dialect) -> Result<cell::Prepared, Problem> {
    let prepare = |source: &str| {
        if dialect == Dialect::JavaScript {
            return cell::prepare(source);
        }
        let stripped = typescript::strip(source, Unit::Cell)?;
        let mut prepared =
            cell::prepare(&stripped.code).map_err(|problem| problem.through(&stripped.map))?;
        prepared.echo = stripped.ends_in_expression;
        prepared.enums = stripped.enums;
        prepared.map = Some(stripped.map);
        Ok(prepared)
    };
    // As at Node's prompt, `{ a: 1 }` is an object and not a block.
    if source.trim_start().starts_with('{')
        && source.trim_end().ends_with('}')
        && let Ok(prepared) = prepare(&format!("({source})"))
    {
        return Ok(prepared);
    }
    prepare(source)
}
