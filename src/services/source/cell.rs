//! Takes a cell apart so that it can be run again and may hold `import`.
//!
//! Nothing is moved: what a script must not contain is overwritten with spaces, so every token
//! keeps its line and column.

use std::collections::BTreeSet;

use oxc_allocator::Allocator;
use oxc_ast::ast::{
    ArrowFunctionExpression, Class, Declaration, ExportDefaultDeclarationKind, Expression,
    Function, ImportDeclaration, ImportDeclarationSpecifier, Program, Statement,
    VariableDeclaration,
};
use oxc_ast_visit::{Visit, walk};
use oxc_ecmascript::BoundNames;
use oxc_semantic::ScopeFlags;
use oxc_span::{GetSpan, SourceType, Span};
use serde::Serialize;

use super::{Problem, parse};

/// The driver's global that stands for `import.meta`, which is as long.
const IMPORT_META: &str = "$importMeta";

/// See `Prepared` in the driver's `cell/cell.js`.
#[derive(Debug, Default, Serialize)]
pub(super) struct Prepared {
    body: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    functions: Option<String>,
    imports: Vec<Import>,
    lexicals: BTreeSet<String>,
    variables: BTreeSet<String>,
    pub(super) enums: Vec<String>,
    pub(super) echo: bool,
    outlives: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) map: Option<Vec<u32>>,
}

#[derive(Debug, Serialize)]
struct Import {
    specifier: String,
    bindings: Vec<Binding>,
}

#[derive(Debug, Serialize)]
struct Binding {
    local: String,
    /// Absent for the whole namespace.
    imported: Option<String>,
}

pub(super) fn prepare(source: &str) -> Result<Prepared, Problem> {
    let allocator = Allocator::default();
    let program = parse(&allocator, source, SourceType::mjs())?;
    let mut cell =
        Cell { body: source.into(), strict: program.has_use_strict_directive(), ..Cell::default() };
    for statement in &program.body {
        cell.take(statement);
    }
    cell.finish(source, &program)
}

#[derive(Default)]
struct Cell {
    body: Vec<u8>,
    strict: bool,
    imports: Vec<Import>,
    /// Each top-level name, with where it is declared.
    names: Vec<(String, Kind, Span)>,
    functions: Vec<Span>,
    metas: Vec<Span>,
    /// How many functions and classes enclose the node being visited.
    depth: usize,
    has_closures: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Lexical,
    Import,
    Function,
    Variable,
    /// A function in a block, which outside strict mode is a variable too if its name is free.
    BlockFunction,
}

impl Cell {
    fn take(&mut self, statement: &Statement<'_>) {
        let whole = statement.span();
        match statement {
            Statement::ImportDeclaration(import) => {
                self.import(import);
                blank(&mut self.body, whole);
            }
            // There is no one to export to, but a pasted module should run.
            Statement::ExportDeclaration(export) => {
                blank(&mut self.body, Span::new(whole.start, export.declaration.span().start));
                self.declare(&export.declaration);
            }
            Statement::ExportDefaultDeclaration(export) => {
                self.export_default(whole, &export.declaration)
            }
            _ if statement.is_module_declaration() => blank(&mut self.body, whole),
            _ => match statement.as_declaration() {
                Some(declaration) => self.declare(declaration),
                None => self.visit_statement(statement),
            },
        }
    }

    fn export_default(&mut self, whole: Span, exported: &ExportDefaultDeclarationKind<'_>) {
        let keywords = Span::new(whole.start, exported.span().start);
        blank(&mut self.body, keywords);
        match exported {
            ExportDefaultDeclarationKind::FunctionDeclaration(function)
                if function.id.is_some() =>
            {
                self.hoist(function)
            }
            ExportDefaultDeclarationKind::ClassDeclaration(class) if class.id.is_some() => {
                self.declare_class(class)
            }
            _ => {
                overwrite(&mut self.body, keywords.start, ";0,");
                self.visit_export_default_declaration_kind(exported);
            }
        }
    }

    fn import(&mut self, import: &ImportDeclaration<'_>) {
        let mut bindings = Vec::new();
        for specifier in import.specifiers.iter().flatten() {
            let imported = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) => {
                    Some(named.imported.name().to_string())
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default".into()),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
            };
            self.name(specifier.local(), Kind::Import);
            bindings.push(Binding { local: specifier.local().name.to_string(), imported });
        }
        self.imports.push(Import { specifier: import.source.value.to_string(), bindings });
    }

    fn declare(&mut self, declaration: &Declaration<'_>) {
        match declaration {
            Declaration::FunctionDeclaration(function) => self.hoist(function),
            Declaration::ClassDeclaration(class) => self.declare_class(class),
            Declaration::VariableDeclaration(variables) if !variables.kind.is_var() => {
                self.name(&**variables, Kind::Lexical);
                self.visit_variable_declaration(variables);
            }
            _ => self.visit_declaration(declaration),
        }
    }

    fn declare_class(&mut self, class: &Class<'_>) {
        self.name(class, Kind::Lexical);
        self.visit_class(class);
    }

    fn hoist(&mut self, function: &Function<'_>) {
        self.name(function, Kind::Function);
        self.functions.push(function.span);
        self.inside(|cell| walk::walk_function(cell, function, ScopeFlags::Function));
    }

    fn name<'a>(&mut self, node: &impl BoundNames<'a>, kind: Kind) {
        node.bound_names(&mut |id| self.names.push((id.name.to_string(), kind, id.span)));
    }

    fn inside(&mut self, visit: impl FnOnce(&mut Self)) {
        self.has_closures = true;
        self.depth += 1;
        visit(self);
        self.depth -= 1;
    }

    fn finish(mut self, source: &str, program: &Program<'_>) -> Result<Prepared, Problem> {
        for &meta in &self.metas {
            if !meta.source_text(source).contains('\n') {
                blank(&mut self.body, meta);
                overwrite(&mut self.body, meta.start, IMPORT_META);
            }
        }
        let functions = (!self.functions.is_empty()).then(|| {
            let mut only = self.body.clone();
            let mut from = program.directives.last().map_or(0, |directive| directive.span.end);
            for &function in &self.functions {
                blank(&mut only, Span::new(from, function.start));
                blank(&mut self.body, function);
                from = function.end;
            }
            only.truncate(from as usize);
            String::from_utf8_lossy(&only).into_owned()
        });
        let mut prepared = Prepared {
            body: String::from_utf8_lossy(&self.body).into_owned(),
            functions,
            imports: self.imports,
            echo: ends_in_expression(program),
            outlives: self.has_closures,
            ..Prepared::default()
        };

        // The engine sees only a part of the declarations at a time, so clashes are found here.
        self.names.sort_by(|a, b| (&a.0, a.1).cmp(&(&b.0, b.1)));
        for group in self.names.chunk_by(|a, b| a.0 == b.0) {
            let [(name, kind, first), others @ ..] = group else { continue };
            let clash =
                others.iter().find(|other| *kind <= Kind::Import && other.1 != Kind::BlockFunction);
            if let Some((_, _, second)) = clash {
                let message = format!("Identifier '{name}' has already been declared");
                return Err(Problem::at(source, first.start.max(second.start), message));
            }
            match kind {
                Kind::Lexical => prepared.lexicals.insert(name.clone()),
                Kind::Variable | Kind::BlockFunction => prepared.variables.insert(name.clone()),
                Kind::Import | Kind::Function => continue,
            };
        }
        Ok(prepared)
    }
}

impl<'a> Visit<'a> for Cell {
    fn visit_variable_declaration(&mut self, declaration: &VariableDeclaration<'a>) {
        if self.depth == 0 && declaration.kind.is_var() {
            self.name(declaration, Kind::Variable);
        }
        walk::walk_variable_declaration(self, declaration);
    }

    fn visit_function(&mut self, function: &Function<'a>, flags: ScopeFlags) {
        let plain = function.is_declaration() && !function.r#async && !function.generator;
        if self.depth == 0 && plain && !self.strict {
            self.name(function, Kind::BlockFunction);
        }
        self.inside(|cell| walk::walk_function(cell, function, flags));
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        self.inside(|cell| walk::walk_arrow_function_expression(cell, arrow));
    }

    fn visit_class(&mut self, class: &Class<'a>) {
        self.inside(|cell| walk::walk_class(cell, class));
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        if let Expression::ImportMeta(meta) = expression {
            self.metas.push(meta.span);
        }
        walk::walk_expression(self, expression);
    }
}

pub(super) fn ends_in_expression(program: &Program<'_>) -> bool {
    match program.body.iter().rfind(|statement| !matches!(statement, Statement::EmptyStatement(_)))
    {
        Some(last) => matches!(last, Statement::ExpressionStatement(_)),
        // A string alone is parsed as a directive.
        None => program.directives.last().is_some_and(|last| last.directive != "use strict"),
    }
}

/// Leaves an empty statement, so that the code on either side does not run together.
fn blank(text: &mut [u8], span: Span) {
    let bytes = text.get_mut(span.start as usize..span.end as usize).unwrap_or_default();
    let mut filler = b';';
    for byte in bytes.iter_mut().filter(|byte| !matches!(byte, b'\n' | b'\r')) {
        *byte = std::mem::replace(&mut filler, b' ');
    }
}

fn overwrite(text: &mut [u8], at: u32, with: &str) {
    for (byte, new) in text.iter_mut().skip(at as usize).zip(with.bytes()) {
        *byte = new;
    }
}
