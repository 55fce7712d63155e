//! `SUBTOTAL`, of which the engine's knows only the filters of tables, and `AGGREGATE`, which it lacks.

use super::corrections::Outcome;
use super::evaluation::error;
use crate::Model;
use crate::calc_result::CalcResult;
use crate::expressions::parser::{ArrayNode, Node};
use crate::expressions::token::Error;
use crate::expressions::types::CellReferenceIndex;
use crate::functions::Function::{self, *};

/// What `SUBTOTAL` and `AGGREGATE` compute, by their first argument. `SUBTOTAL` has the first 11.
#[rustfmt::skip]
const TOTALS: [Function; 19] = [
    Average, Count, Counta, Max, Min, Product, StDevS, StDevP, Sum, VarS, VarP,
    Median, ModeSingl, Large, Small, PercentileInc, QuartileInc, PercentileExc, QuartileExc,
];

/// The cells that a total passes over.
struct Skipped {
    hidden_rows: bool,
    errors: bool,
    other_totals: bool,
}

impl Model<'_> {
    pub(super) fn subtotal(&mut self, args: &[Node], cell: CellReferenceIndex) -> Outcome {
        let number = self.get_number(&args[0], cell)? as usize;
        if !matches!(number, 1..=11 | 101..=111) {
            return Err(error(Error::VALUE, cell));
        }
        let skipped = Skipped { hidden_rows: number > 100, errors: false, other_totals: true };
        let values = self.gather(&args[1..], &skipped, cell)?;
        Ok(self.call(&TOTALS[number % 100 - 1], &[values], cell))
    }

    pub(super) fn aggregate(&mut self, args: &[Node], cell: CellReferenceIndex) -> CalcResult {
        let mut compute = || {
            let [number, options, rest @ ..] = args else {
                return Err(CalcResult::new_args_number_error(cell));
            };
            let number = self.get_number(number, cell)? as usize;
            let options = self.get_number(options, cell)? as usize;
            // From LARGE on, they take one range and a rank.
            let range_count = if number > 13 { 1 } else { rest.len() };
            if !(1..=TOTALS.len()).contains(&number) || options > 7 || rest.is_empty() {
                return Err(error(Error::VALUE, cell));
            }
            let [hidden_rows, errors, keeps_totals] = [1, 2, 4].map(|bit| options & bit != 0);
            let skipped = Skipped { hidden_rows, errors, other_totals: !keeps_totals };
            let mut args = vec![self.gather(&rest[..range_count], &skipped, cell)?];
            args.extend_from_slice(&rest[range_count..]);
            Ok(self.call(&TOTALS[number - 1], &args, cell))
        };
        compute().unwrap_or_else(|error| error)
    }

    /// The values that a total counts, as one column.
    fn gather(
        &mut self,
        args: &[Node],
        skipped: &Skipped,
        cell: CellReferenceIndex,
    ) -> Result<Node, CalcResult> {
        // An array cannot be without a row.
        let mut values = vec![ArrayNode::Empty];
        for arg in args {
            match self.evaluate_node_with_reference(arg, cell) {
                CalcResult::Range { left, right } => {
                    let last = self.last_used(left, right);
                    for row in left.row..=last.row {
                        for column in left.column..=last.column {
                            let at = CellReferenceIndex { row, column, ..left };
                            if !self.is_skipped(at, skipped) {
                                let value = self.evaluate_cell(at);
                                values.push(crate::cast::calc_result_to_array_node(value));
                            }
                        }
                    }
                }
                error @ CalcResult::Error { .. } => return Err(error),
                other => values.extend(self.grid(other).into_iter().flatten()),
            }
        }
        values.retain(|value| !(skipped.errors && matches!(value, ArrayNode::Error(_))));
        Ok(Node::ArrayKind(values.into_iter().map(|value| vec![value]).collect()))
    }

    fn is_skipped(&self, at: CellReferenceIndex, skipped: &Skipped) -> bool {
        let state = &self.evaluation.excel;
        let skips_hidden = skipped.hidden_rows || state.filtered_sheets.contains(&at.sheet);
        let is_total = || {
            let index = self.fetch_cell(at).and_then(|cell| cell.get_formula());
            index.is_some_and(|index| {
                has_total(&self.parsed_formulas[at.sheet as usize][index as usize].0)
            })
        };
        (skips_hidden && state.hidden_rows.contains(&(at.sheet, at.row)))
            || (skipped.other_totals && is_total())
    }
}

fn has_total(node: &Node) -> bool {
    match node {
        Node::FunctionKind { kind, args } => *kind == Subtotal || args.iter().any(has_total),
        Node::NamedFunctionKind { name, .. } => name == "AGGREGATE",
        Node::OpSumKind { left, right, .. } | Node::OpProductKind { left, right, .. } => {
            has_total(left) || has_total(right)
        }
        Node::UnaryKind { right: child, .. } | Node::ImplicitIntersection { child, .. } => {
            has_total(child)
        }
        _ => false,
    }
}
