//! Work on the user's source text, with oxc.

mod cell;
mod enums;
mod nesting;
mod typescript;

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::Parser;
use oxc_span::SourceType;
use serde::Serialize;
use serde_json::json;

use super::calls::{Call, Function, Reply};
use super::quickjs::Outcome;

const LARGEST_SOURCE: usize = 2 << 20;
const TREE_BYTES_PER_BYTE: u64 = 32;

pub(super) const FUNCTIONS: &[Function] = &[
    ("prepareCell", |call| {
        let (source, is_typescript) = (source(call)?, call.flag(1)?);
        reply(nesting::guarded(&source, is_typescript, || prepare_cell(&source, is_typescript)))
    }),
    ("stripTypes", |call| {
        let source = source(call)?;
        reply(nesting::guarded(&source, true, || typescript::strip(&source, false)))
    }),
];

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

fn source(call: &mut Call<'_, '_, '_>) -> Outcome<String> {
    let source = call.short_text(0, LARGEST_SOURCE)?;
    call.hold(TREE_BYTES_PER_BYTE * source.len() as u64)?;
    Ok(source)
}

fn reply(result: Result<impl Serialize, Problem>) -> Outcome<Reply> {
    match result {
        Ok(value) => Reply::json(&value),
        Err(problem) => Reply::json(&json!({ "error": problem })),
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

fn prepare_cell(source: &str, is_typescript: bool) -> Result<cell::Prepared, Problem> {
    let prepare = |source: &str| {
        if !is_typescript {
            return cell::prepare(source);
        }
        let stripped = typescript::strip(source, true)?;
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
