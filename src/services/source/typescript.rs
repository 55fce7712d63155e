//! Turns TypeScript into JavaScript. Types are removed, not checked.

use std::path::Path;

use oxc_allocator::Allocator;
use oxc_ast::ast::{Declaration, Statement};
use oxc_codegen::{Codegen, CodegenOptions};
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;
use oxc_transformer::{TransformOptions, Transformer};
use serde::Serialize;

use super::cell::ends_in_expression;
use super::{Problem, enums, parse};

#[derive(Serialize)]
pub(super) struct Stripped {
    pub(super) code: String,
    /// Runs of four numbers counted from 1: a line and a column of `code`, then of the original.
    pub(super) map: Vec<u32>,
    /// The top-level enums.
    #[serde(skip)]
    pub(super) enums: Vec<String>,
    #[serde(skip)]
    pub(super) ends_in_expression: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    /// An import that is not used yet is kept for the cells to come.
    Cell,
    File,
}

pub(super) fn strip(source: &str, unit: Unit) -> Result<Stripped, Problem> {
    let (allocator, path) = (Allocator::default(), Path::new("source.ts"));
    let kind = if unit == Unit::Cell {
        SourceType::ts().with_module(true)
    } else {
        SourceType::ts().with_unambiguous(true)
    };
    let mut program = parse(&allocator, source, kind)?;
    let ends_in_expression = ends_in_expression(&program);
    let enums = program.body.iter().filter_map(|statement| {
        let declaration = match statement {
            Statement::ExportDeclaration(export) => &export.declaration,
            _ => statement.as_declaration()?,
        };
        let Declaration::TSEnumDeclaration(declared) = declaration else { return None };
        Some(declared.id.name.to_string())
    });
    let enums = enums.collect();

    enums::check_growth(source, &program)?;
    let scoping =
        SemanticBuilder::new().with_enum_eval(true).build(&program).semantic.into_scoping();
    let mut options = TransformOptions::default();
    options.typescript.only_remove_type_imports = unit == Unit::Cell;
    let transformed =
        Transformer::new(&allocator, path, &options).build_with_scoping(scoping, &mut program);
    if let Some(error) = transformed.diagnostics.errors().next() {
        return Err(Problem::at(
            source,
            error.labels.first().map_or(0, |label| label.offset()),
            &error.message,
        ));
    }

    // Indentation would make the output grow with the square of the nesting.
    let options = CodegenOptions {
        source_map_path: Some(path.into()),
        indent_width: 0,
        ..CodegenOptions::default()
    };
    let generated = Codegen::new().with_options(options).build(&program);
    let map = generated.map.iter().flat_map(|map| map.get_tokens()).flat_map(|token| {
        [token.get_dst_line(), token.get_dst_col(), token.get_src_line(), token.get_src_col()]
            .map(|number| number + 1)
    });
    Ok(Stripped { map: map.collect(), code: generated.code, enums, ends_in_expression })
}
