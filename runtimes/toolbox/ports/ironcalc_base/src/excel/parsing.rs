//! Turns the text of a formula in a file into nodes that the engine evaluates rightly.
//!
//! Names and tables give way to what they stand for, and whatever cannot be computed to a
//! `ParseErrorKind` that says why.

use std::collections::{BTreeSet, HashMap};

use regex::{Captures, Regex};

use super::calculation::{Formula, Layout};
use super::parameters::{Parameter, parameters};
use crate::expressions::parser::{Node, Parser, new_parser_english};
use crate::expressions::token::Error;
use crate::expressions::types::{CellReferenceIndex, CellReferenceRC};
use crate::functions::Function;
use crate::types::{DefinedName, Table};

/// Excel's own limit.
const MAX_LENGTH: usize = 8192;
/// Twice as deep as Excel nests functions.
const MAX_NESTING: i32 = 128;
/// How many names one formula may use, with those that they use. It ends a name that uses itself.
const MAX_NAMES: usize = 200;
const LINK: &str = "it refers to another workbook";

/// Strings and quoted sheets, which stay as they are, and the references that the parser lacks.
const REFERENCES: &str = r#"(?x) "[^"]*"
    | (?<deleted> (?:'(?:[^']|'')*'|[\w.]+)!\#REF! | \#REF![$A-Z0-9:]+ )
    | '(?:[^']|'')*'
    | (?<corner> !\$?[A-Z]+\$?[0-9]+ ) : (?: '(?:[^']|'')*' | [\w.]+[(!] )
    | (?<link> \[[^\[\]]+\][\w.]*! )
    | (?<first> [\w.]+ ) : [\w.]+!"#;

/// What Excel does with a range where one value is wanted.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    /// It takes the cell in the formula's own row or column.
    Intersecting,
    /// It does the same, but inside `SUM` or the like, where the writer surely meant every cell.
    Misleading,
    /// It computes with every cell.
    Array,
}

pub(super) struct FormulaParser {
    parser: Parser<'static>,
    references: Option<Regex>,
    sheets: Vec<String>,
    /// By their sheet, if they have one, and their name in lower case.
    names: HashMap<(Option<u32>, String), String>,
    pub missing_prefixes: BTreeSet<String>,
}

/// What is known while one formula is resolved.
struct Scope {
    sheet: u32,
    /// In upper case.
    text: String,
    variables: Vec<String>,
    names_used: usize,
    /// Whether the nodes are those of a name, and not the formula's own.
    is_in_name: bool,
    /// Whether they are those of a formula that is not an array formula.
    is_single: bool,
}

fn obstacle(why: impl Into<String>) -> Node {
    let message = why.into();
    Node::ParseErrorKind { formula: String::new(), message, position: 0, expecting: Vec::new() }
}

impl FormulaParser {
    pub fn new(sheets: &[String], names: Vec<DefinedName>, tables: Vec<Table>) -> Self {
        let names =
            names.into_iter().map(|each| ((each.sheet_id, each.name.to_lowercase()), each.formula));
        let mut names: HashMap<_, _> = names.collect();
        let tables = tables.into_iter().map(|table| (table.name.to_lowercase(), table));
        let tables: HashMap<_, _> = tables.collect();
        names.extend(tables.keys().map(|name| ((None, name.clone()), format!("{name}[#Data]"))));
        Self {
            parser: new_parser_english(sheets.to_vec(), Vec::new(), tables),
            references: Regex::new(REFERENCES).ok(),
            sheets: sheets.to_vec(),
            names,
            missing_prefixes: BTreeSet::new(),
        }
    }

    pub fn parse(&mut self, formula: &Formula<'_>) -> Node {
        let mut node = self.read(formula.text, formula.origin);
        let mut scope = Scope {
            sheet: formula.origin.sheet,
            text: formula.text.to_uppercase(),
            variables: Vec::new(),
            names_used: 0,
            is_in_name: false,
            is_single: formula.layout == Layout::Single,
        };
        let context = if scope.is_single { Context::Intersecting } else { Context::Array };
        self.resolve_value(&mut node, context, &mut scope);
        node
    }

    fn read(&mut self, text: &str, at: CellReferenceIndex) -> Node {
        let text = text.trim().trim_start_matches('=');
        let depths = text.bytes().scan(0, |depth, byte| {
            *depth += i32::from(b"({".contains(&byte)) - i32::from(b")}".contains(&byte));
            Some(*depth)
        });
        if text.chars().count() > MAX_LENGTH || depths.max() > Some(MAX_NESTING) {
            return obstacle("it is longer or more deeply nested than Excel allows");
        }
        let mut has_link = false;
        let mend = |found: &Captures<'_>| {
            has_link |= found.name("link").is_some();
            match found.name("first").and_then(|first| self.sheet_index(first.as_str())) {
                Some(_) => format!("'{}'!", found[0].trim_end_matches('!')),
                None if found.name("deleted").is_some() => "#REF!".into(),
                // The space keeps the parser from looking for the end of a plain range.
                None if found.name("corner").is_some() => found[0].replacen(':', " :", 1),
                None => found[0].into(),
            }
        };
        let text = match &self.references {
            Some(references) if text.contains('!') => references.replace_all(text, mend),
            _ => text.into(),
        };
        if has_link {
            return obstacle(LINK);
        }
        let sheet = self.sheets[at.sheet as usize].clone();
        match self.parser.parse(&text, &CellReferenceRC { sheet, row: at.row, column: at.column }) {
            Node::ParseErrorKind { message, .. } => {
                obstacle(format!("the engine cannot read it: {message}"))
            }
            _ if !self.parser.is_at_end() => obstacle("the engine cannot read all of it"),
            node => node,
        }
    }

    fn sheet_index(&self, name: &str) -> Option<usize> {
        self.sheets.iter().position(|sheet| sheet.to_lowercase() == name.to_lowercase())
    }

    /// Resolves a node in a place where one value is wanted.
    fn resolve_value(&mut self, node: &mut Node, context: Context, scope: &mut Scope) {
        self.resolve(node, context, scope);
        let is_intersected = match node {
            _ if context == Context::Array => return,
            Node::RangeKind { .. }
            | Node::FunctionKind { kind: Function::Row | Function::Column, .. } => {
                context == Context::Intersecting
            }
            Node::OpRangeKind { .. }
            | Node::FunctionKind {
                kind: Function::Index | Function::Offset | Function::Indirect | Function::Xlookup,
                ..
            } => false,
            Node::FunctionKind { kind, args }
                if parameters(kind, args.len()).contains(&Parameter::Choice) =>
            {
                for (parameter, arg) in parameters(kind, args.len()).into_iter().zip(args) {
                    if parameter == Parameter::Choice && matches!(arg, Node::RangeKind { .. }) {
                        intersect(arg, context == Context::Intersecting);
                    }
                }
                return;
            }
            _ => return,
        };
        intersect(node, is_intersected);
    }

    fn resolve(&mut self, node: &mut Node, context: Context, scope: &mut Scope) {
        let outer_variables = scope.variables.len();
        match node {
            Node::OpSumKind { left, right, .. }
            | Node::OpProductKind { left, right, .. }
            | Node::OpPowerKind { left, right }
            | Node::OpConcatenateKind { left, right }
            | Node::CompareKind { left, right, .. } => {
                self.resolve_value(left, context, scope);
                self.resolve_value(right, context, scope);
            }
            Node::UnaryKind { right, .. } => self.resolve_value(right, context, scope),
            Node::OpRangeKind { left, right } => {
                self.resolve(left, context, scope);
                self.resolve(right, context, scope);
            }
            Node::ImplicitIntersection { child, .. } | Node::SpillRangeOperator { child } => {
                self.resolve(child, context, scope);
            }
            Node::FunctionKind { kind, args } => self.resolve_call(kind, args, context, scope),
            Node::LambdaDefKind { parameters, body } => {
                for parameter in parameters {
                    parameter.name = parameter.name.to_lowercase();
                    scope.variables.push(parameter.name.clone());
                }
                self.resolve(body, Context::Array, scope);
            }
            Node::LambdaCallKind { lambda, args } => {
                for each in args.iter_mut().chain([&mut **lambda]) {
                    self.resolve(each, Context::Array, scope);
                }
            }
            Node::NamedFunctionKind { name, args, .. } => {
                args.iter_mut().for_each(|arg| self.resolve(arg, Context::Array, scope));
                *name = name.to_lowercase();
                if !scope.variables.contains(name) {
                    *node = self.named_call(name, std::mem::take(args), scope);
                }
            }
            Node::NamedVariableKind { name, .. } | Node::TableNameKind(name) => {
                *name = name.to_lowercase();
                if !scope.variables.contains(name) {
                    *node = self.definition(name, scope).unwrap_or(Node::ErrorKind(Error::NAME));
                }
            }
            Node::WrongReferenceKind { sheet_name: Some(sheet), .. }
            | Node::WrongRangeKind { sheet_name: Some(sheet), .. } => {
                if sheet.contains(['[', '/', '\\']) {
                    *node = obstacle(LINK);
                } else if sheet.contains(':') {
                    *node = obstacle("it gives several sheets to a function that takes one");
                }
            }
            Node::ReferenceKind { absolute_row: true, absolute_column: true, .. }
            | Node::RangeKind {
                absolute_row1: true,
                absolute_column1: true,
                absolute_row2: true,
                absolute_column2: true,
                ..
            } => {}
            Node::ReferenceKind { .. } | Node::RangeKind { .. } if scope.is_in_name => {
                *node = obstacle("it uses a name whose reference is relative, without $");
            }
            _ => {}
        }
        scope.variables.truncate(outer_variables);
    }

    fn resolve_call(
        &mut self,
        function: &Function,
        args: &mut Vec<Node>,
        context: Context,
        scope: &mut Scope,
    ) {
        let stored_name = stored_name(function);
        if let Some(name) = stored_name.strip_prefix("_xlfn") {
            if !scope.text.contains(name.trim_start_matches("._xlws")) {
                self.missing_prefixes.insert(stored_name);
            }
        }
        // Those that take any number of ranges also take a span of sheets.
        if parameters(function, 9)[7..] == [Parameter::Range; 2] {
            *args = args.drain(..).flat_map(|arg| self.on_each_sheet(arg)).collect();
        }
        let kinds = parameters(function, args.len());
        // These do not pass on the arrays of a function around them, as SUMPRODUCT(IF(...)) shows.
        let is_branch = matches!(function, Function::If | Function::Iferror | Function::Ifna);
        let context = match context {
            Context::Array if is_branch && scope.is_single => Context::Misleading,
            context => context,
        };
        for index in 0..args.len() {
            let is_declaration =
                *function == Function::Let && index % 2 == 0 && index + 1 < args.len();
            match (&mut args[index], kinds[index]) {
                (Node::NamedVariableKind { name, .. }, _) if is_declaration => {
                    *name = name.to_lowercase()
                }
                (arg, Parameter::Value) => self.resolve_value(arg, context, scope),
                (arg, Parameter::Choice) => self.resolve(arg, context, scope),
                (arg, Parameter::Range) if context != Context::Array => {
                    self.resolve(arg, Context::Misleading, scope);
                }
                (arg, Parameter::Range | Parameter::Array) => {
                    self.resolve(arg, Context::Array, scope)
                }
            }
            // A variable of LET is known from the end of its value on.
            if *function == Function::Let && index % 2 == 1 {
                if let Node::NamedVariableKind { name, .. } = &args[index - 1] {
                    scope.variables.push(name.clone());
                }
            }
        }
    }

    /// The references that one such as `Jan:Dec!B2` stands for, or else the node itself.
    fn on_each_sheet(&self, node: Node) -> Vec<Node> {
        let (Node::WrongReferenceKind { sheet_name: Some(span), .. }
        | Node::WrongRangeKind { sheet_name: Some(span), .. }) = &node
        else {
            return vec![node];
        };
        let ends =
            span.split_once(':').and_then(|(a, b)| self.sheet_index(a).zip(self.sheet_index(b)));
        let Some((first, last)) = ends else { return vec![node] };
        let on_sheet = |index: usize| match node {
            Node::WrongReferenceKind { absolute_row, absolute_column, row, column, .. } => {
                let (sheet_name, sheet_index) = (None, index as u32);
                Node::ReferenceKind {
                    sheet_name,
                    sheet_index,
                    absolute_row,
                    absolute_column,
                    row,
                    column,
                }
            }
            Node::WrongRangeKind {
                absolute_row1,
                absolute_column1,
                row1,
                column1,
                absolute_row2,
                absolute_column2,
                row2,
                column2,
                ..
            } => Node::RangeKind {
                sheet_name: None,
                sheet_index: index as u32,
                absolute_row1,
                absolute_column1,
                row1,
                column1,
                absolute_row2,
                absolute_column2,
                row2,
                column2,
            },
            _ => node.clone(),
        };
        (first.min(last)..=first.max(last)).map(on_sheet).collect()
    }

    /// A call of what is neither a variable nor one of the engine's functions.
    fn named_call(&mut self, name: &str, args: Vec<Node>, scope: &mut Scope) -> Node {
        if let Some(lambda) = self.definition(name, scope) {
            return Node::LambdaCallKind { lambda: lambda.into(), args };
        }
        match name.trim_start_matches("_xlfn.").to_uppercase() {
            name if name == "AGGREGATE" => Node::NamedFunctionKind { id: None, name, args },
            name => obstacle(format!("the engine lacks the function {name}")),
        }
    }

    /// What a defined name or a table stands for.
    fn definition(&mut self, name: &str, scope: &mut Scope) -> Option<Node> {
        let defined_in = |sheet| self.names.get(&(sheet, name.to_owned()));
        let text = defined_in(Some(scope.sheet)).or(defined_in(None))?.clone();
        scope.names_used += 1;
        if scope.names_used > MAX_NAMES {
            return Some(obstacle("it uses too many names, or one that is defined by itself"));
        }
        let mut node =
            self.read(&text, CellReferenceIndex { sheet: scope.sheet, row: 1, column: 1 });
        let mut inner = Scope {
            text: text.to_uppercase(),
            variables: Vec::new(),
            is_in_name: true,
            is_single: false,
            ..*scope
        };
        self.resolve(&mut node, Context::Array, &mut inner);
        scope.names_used = inner.names_used;
        Some(node)
    }
}

/// A function's name in a file. Those that came after Excel 2007 have a prefix there.
fn stored_name(function: &Function) -> String {
    use Function::*;
    let name = function.to_xlsx_string();
    let bare = name.trim_start_matches("_xlfn.");
    match function {
        Ceiling | EcmaCeiling | IsoCeiling | GammaLn => bare.into(),
        Days | ForecastLinear | GammaDist | Gauss | Imsech | Percentof => format!("_xlfn.{bare}"),
        _ => name,
    }
}

/// Makes a node give one value: by Excel's `@`, or else by refusing several.
fn intersect(node: &mut Node, is_meant: bool) {
    let child = Box::new(std::mem::replace(node, Node::EmptyArgKind));
    *node = Node::ImplicitIntersection { automatic: !is_meant, child };
}
