//! Stands between the engine and every formula, node and cell that it evaluates.
//!
//! What the engine cannot compute is an error value to it, which `IFERROR` or `COUNT` would swallow.
//! Here that is an obstacle: the formula that met it has no value, nor has any that reads its cell.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};

use super::cells::Cache;
use super::values::{Grid, MAX_TEXT, add};
use crate::Model;
use crate::arithmetic::bcast_idx;
use crate::calc_result::CalcResult;
use crate::cast::NumberOrArray;
use crate::evaluation::FormulaCell;
use crate::expressions::parser::{ArrayNode, Node};
use crate::expressions::token::{Error, OpSum};
use crate::expressions::types::CellReferenceIndex;

const DEPENDENT: &str = "it depends on a cell that was not computed";
const CIRCULAR: &str = "it is part of a circular reference";
const UNKNOWN_DATE: &str = "it reads text as a date, in a form that the engine does not know";
const NOT_AN_ARRAY_FORMULA: &str = "it works on several values at once, which Excel does only in \
    an array formula (ArrayFormula in openpyxl, write_dynamic_array_formula in xlsxwriter)";

#[derive(Default)]
pub(crate) struct State {
    /// The first that the running formula has met.
    pub(super) obstacle: Option<String>,
    pub(super) obstacles: HashMap<CellReferenceIndex, String>,
    /// Dynamic arrays without a value, which might have filled any cell below or to their right.
    unknown_spills: Vec<CellReferenceIndex>,
    /// Whether it has met text that is no number to the engine, but may be a date to Excel.
    pub(super) met_unknown_date: Cell<bool>,
    pub(super) cache: Cache,
    /// How many columns of the scratch sheet are in use.
    pub(super) scratch_columns: i32,
    pub(super) hidden_rows: HashSet<(u32, i32)>,
    pub(super) filtered_sheets: HashSet<u32>,
}

impl State {
    pub(crate) fn begin_pass(&mut self) {
        self.obstacles.clear();
        self.unknown_spills.clear();
        self.cache = Cache::default();
    }

    /// Notes that the running formula relies on there being nothing in a cell.
    pub(crate) fn found_empty(&mut self, sheet: u32, row: i32, column: i32) {
        let reaches =
            |at: &CellReferenceIndex| at.sheet == sheet && at.row <= row && at.column <= column;
        if self.unknown_spills.iter().any(reaches) {
            self.obstacle.get_or_insert_with(|| DEPENDENT.into());
        }
    }
}

/// Whether an error is the engine's own, and none of Excel's.
pub(super) fn is_failure(error: &Error) -> bool {
    matches!(error, Error::ERROR | Error::NIMPL | Error::CIRC)
}

pub(super) fn error(kind: Error, cell: CellReferenceIndex) -> CalcResult {
    CalcResult::new_error(kind, cell, String::new())
}

impl Model<'_> {
    pub(super) fn give_up(&mut self, why: &str, cell: CellReferenceIndex) -> CalcResult {
        self.evaluation.excel.obstacle.get_or_insert_with(|| why.into());
        error(Error::NIMPL, cell)
    }

    pub(crate) fn compute_or_give_up(
        &mut self,
        cell: CellReferenceIndex,
        formula: FormulaCell,
    ) -> CalcResult {
        let outer = self.evaluation.excel.obstacle.take();
        let outer_met_date = self.evaluation.excel.met_unknown_date.take();
        let result = match (self.compute_formula(cell, formula.f), formula.array) {
            (result @ CalcResult::Array(_), None) if result.is_several() => {
                self.give_up(NOT_AN_ARRAY_FORMULA, cell)
            }
            (CalcResult::Array(grid), Some((false, area))) => CalcResult::Array(fit(&grid, area)),
            (result, _) => result,
        };
        let mut obstacle = std::mem::replace(&mut self.evaluation.excel.obstacle, outer);
        if self.evaluation.excel.met_unknown_date.replace(outer_met_date) {
            obstacle.get_or_insert_with(|| UNKNOWN_DATE.into());
        }
        if self.evaluation.circular.contains(&(cell.sheet, cell.row, cell.column)) {
            obstacle = Some(CIRCULAR.into());
        }
        match obstacle {
            Some(why) if !self.is_abandoning() => {
                self.leave_without_value(cell, formula, why);
                error(Error::NIMPL, cell)
            }
            _ => result,
        }
    }

    /// For a formula that is known to be circular before it runs.
    pub(crate) fn skip_circular(
        &mut self,
        cell: CellReferenceIndex,
        formula: FormulaCell,
    ) -> CalcResult {
        self.leave_without_value(cell, formula, CIRCULAR.into());
        error(Error::CIRC, cell)
    }

    fn leave_without_value(&mut self, cell: CellReferenceIndex, formula: FormulaCell, why: String) {
        self.evaluation.excel.obstacles.insert(cell, why);
        if let Some((true, _)) = formula.array {
            self.evaluation.excel.unknown_spills.push(cell);
        }
    }

    /// Whether the engine will run the formula again, and meanwhile reads every cell as empty.
    pub(super) fn is_abandoning(&self) -> bool {
        self.evaluation.unwinding || self.evaluation.restart.is_some()
    }

    pub(crate) fn evaluate_cell(&mut self, cell: CellReferenceIndex) -> CalcResult {
        match self.evaluate_cell_unchecked(cell) {
            CalcResult::Error { error, .. } if is_failure(&error) => self.give_up(DEPENDENT, cell),
            value => value,
        }
    }

    pub(crate) fn evaluate_node_in_context(
        &mut self,
        node: &Node,
        cell: CellReferenceIndex,
    ) -> CalcResult {
        let result = match node {
            Node::RangeKind { .. } | Node::ArrayKind(_) => {
                return self.evaluate_node_unchecked(node, cell);
            }
            Node::ParseErrorKind { message, .. } => self.give_up(message, cell),
            Node::FunctionKind { .. }
            | Node::OpRangeKind { .. }
            | Node::ImplicitIntersection { automatic: true, .. } => {
                self.evaluate_node_with_reference(node, cell)
            }
            Node::NamedFunctionKind { id: None, name, args } if name == "AGGREGATE" => {
                self.aggregate(args, cell)
            }
            Node::OpSumKind { kind, left, right } => {
                let sign = if *kind == OpSum::Add { 1.0 } else { -1.0 };
                self.handle_arithmetic(left, right, cell, &|a, b| Ok(add(a, sign * b)))
            }
            _ => self.evaluate_node_unchecked(node, cell),
        };
        match result {
            CalcResult::Error { error, message, .. } if is_failure(&error) => {
                self.give_up(&format!("the engine cannot compute it: {message}"), cell)
            }
            CalcResult::Number(number) if !number.is_finite() => error(Error::NUM, cell),
            CalcResult::String(text)
                if text.len() > MAX_TEXT && text.chars().count() > MAX_TEXT =>
            {
                error(Error::VALUE, cell)
            }
            result if result.is_several() => result,
            result => self.first_value(result, cell),
        }
    }

    pub(crate) fn evaluate_node_with_reference(
        &mut self,
        node: &Node,
        cell: CellReferenceIndex,
    ) -> CalcResult {
        match node {
            Node::FunctionKind { kind, args } => self.call(kind, args, cell),
            // Only this way puts the corners of a copied range in order.
            Node::RangeKind { .. } => self.evaluate_node_unchecked(node, cell),
            Node::OpRangeKind { left, right } => self.span(left, right, cell),
            Node::ImplicitIntersection { automatic: true, child } => {
                match self.evaluate_node_with_reference(child, cell) {
                    result if result.is_several() => self.give_up(NOT_AN_ARRAY_FORMULA, cell),
                    result => result,
                }
            }
            _ => self.evaluate_reference_unchecked(node, cell),
        }
    }

    /// An operand of arithmetic. Text in an array counts as the number that it spells.
    pub(crate) fn operand_numbers(
        &mut self,
        node: &Node,
        cell: CellReferenceIndex,
    ) -> Result<NumberOrArray, CalcResult> {
        let mut operand = self.get_number_or_array(node, cell)?;
        if let NumberOrArray::Array(grid) = &mut operand {
            for value in grid.iter_mut().flatten() {
                if let ArrayNode::String(text) = value {
                    *value = self
                        .cast_number(text)
                        .map_or(ArrayNode::Error(Error::VALUE), ArrayNode::Number);
                }
            }
        }
        Ok(operand)
    }

    /// The operator `:`, which gives the least range that holds both of its sides.
    fn span(&mut self, from: &Node, to: &Node, cell: CellReferenceIndex) -> CalcResult {
        match (self.get_reference(from, cell), self.get_reference(to, cell)) {
            (Ok(from), Ok(to)) if from.left.sheet == to.left.sheet => {
                let (mut left, mut right) = (from.left, from.right);
                (left.row, left.column) =
                    (left.row.min(to.left.row), left.column.min(to.left.column));
                (right.row, right.column) =
                    (right.row.max(to.right.row), right.column.max(to.right.column));
                CalcResult::Range { left, right }
            }
            (Ok(_), Ok(_)) => self.give_up("a range in it has its ends on two sheets", cell),
            (Err(error), _) | (_, Err(error)) => error,
        }
    }

    pub(super) fn first_value(
        &mut self,
        result: CalcResult,
        cell: CellReferenceIndex,
    ) -> CalcResult {
        match result {
            CalcResult::Range { left, .. } => self.evaluate_cell(left),
            CalcResult::Array(grid) => crate::model::top_left_of_array(&grid, cell),
            value => value,
        }
    }
}

/// The value at a place in a larger area: a single row or column repeats, and others run out.
pub(super) fn stretched(grid: &Grid, row: usize, column: usize) -> &ArrayNode {
    static MISSING: ArrayNode = ArrayNode::Error(Error::NA);
    let row = bcast_idx(grid.len(), row).map(|row| &grid[row]);
    row.and_then(|row| row.get(bcast_idx(row.len(), column)?)).unwrap_or(&MISSING)
}

fn fit(grid: &Grid, (width, height): (i32, i32)) -> Grid {
    let row =
        |row| (0..width as usize).map(|column| stretched(grid, row, column).clone()).collect();
    (0..height as usize).map(row).collect()
}
