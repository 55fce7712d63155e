//! Calls a function with each argument in the form that it handles rightly.

use super::evaluation::{is_failure, stretched};
use super::parameters::{Parameter, is_lazy, needs_ranges, parameters, skips_empty_cells};
use super::values::Grid;
use crate::Model;
use crate::calc_result::CalcResult;
use crate::cast::calc_result_to_array_node;
use crate::constants::{LAST_COLUMN, LAST_ROW};
use crate::expressions::parser::{ArrayNode, Node};
use crate::expressions::token::Error;
use crate::expressions::types::CellReferenceIndex;
use crate::functions::Function;

impl Model<'_> {
    pub(super) fn call(
        &mut self,
        function: &Function,
        args: &[Node],
        cell: CellReferenceIndex,
    ) -> CalcResult {
        let result = match is_lazy(function) {
            true => self.evaluate_function(function, args, cell),
            false => self.call_with_values(function, args, cell),
        };
        let has_failed = |value: &ArrayNode| matches!(value, ArrayNode::Error(e) if is_failure(e));
        let detail = match &result {
            CalcResult::Error { error, message, .. } if is_failure(error) => message.as_str(),
            CalcResult::Array(grid) if grid.iter().flatten().any(has_failed) => "",
            _ => return result,
        };
        let name = function.to_localized_name(self.language);
        let why = format!("the engine cannot compute this use of {name}: {detail}");
        self.give_up(why.trim_end_matches(": "), cell)
    }

    fn call_with_values(
        &mut self,
        function: &Function,
        args: &[Node],
        cell: CellReferenceIndex,
    ) -> CalcResult {
        let parameters = parameters(function, args.len());
        let values: Vec<_> =
            args.iter().map(|arg| self.evaluate_node_with_reference(arg, cell)).collect();
        let is_repeated = (values.iter().zip(&parameters))
            .any(|(value, parameter)| *parameter == Parameter::Value && value.is_several());
        let first_column = self.evaluation.excel.scratch_columns;
        let string_count = self.workbook.shared_strings.len();

        let (mut nodes, mut grids) = (Vec::new(), Vec::new());
        for (value, parameter) in values.into_iter().zip(parameters) {
            let node = match (parameter, value) {
                (Parameter::Value | Parameter::Choice, value)
                    if is_repeated && value.is_several() =>
                {
                    grids.push((nodes.len(), self.grid(value)));
                    Node::EmptyArgKind
                }
                (Parameter::Value | Parameter::Choice, CalcResult::Range { left, right })
                    if left == right =>
                {
                    reference(left)
                }
                (Parameter::Range, CalcResult::Range { left, right })
                    if left == right
                        && matches!(function, Function::Type | Function::Gcd | Function::Lcm) =>
                {
                    reference(left)
                }
                (Parameter::Range, CalcResult::Range { left, right })
                    if skips_empty_cells(function) =>
                {
                    range(left, self.last_used(left, right))
                }
                (Parameter::Value, value @ CalcResult::Array(_)) => {
                    let value = self.first_value(value, cell);
                    self.node(value, cell)
                }
                (Parameter::Range, CalcResult::Array(grid)) if needs_ranges(function) => {
                    self.lay_out(grid, cell)
                }
                (
                    Parameter::Array,
                    value
                    @ (CalcResult::Number(_) | CalcResult::Boolean(_) | CalcResult::String(_)),
                ) if nodes.is_empty()
                    || matches!(
                        function,
                        Function::Filter | Function::Hstack | Function::Vstack
                    ) =>
                {
                    Node::ArrayKind(self.grid(value))
                }
                (_, value) => self.node(value, cell),
            };
            nodes.push(node);
        }
        let result = match is_repeated {
            true => self.repeat(function, nodes, &grids, cell),
            false => self.apply(function, &nodes, cell),
        };
        self.clear_scratch(first_column);
        self.workbook.shared_strings.truncate(string_count);
        result
    }

    /// Applies a function to each element of the `grids`, which stand for the arguments they name.
    fn repeat(
        &mut self,
        function: &Function,
        mut args: Vec<Node>,
        grids: &[(usize, Grid)],
        cell: CellReferenceIndex,
    ) -> CalcResult {
        if matches!(function, Function::Offset | Function::Indirect | Function::Isformula) {
            return CalcResult::new_error(Error::NIMPL, cell, "it is given several values".into());
        }
        let height = grids.iter().map(|(_, grid)| grid.len()).max().unwrap_or(0);
        let width = grids.iter().filter_map(|(_, grid)| grid.first()).map(Vec::len).max();
        let mut results = vec![Vec::new(); height];
        for (row, results) in results.iter_mut().enumerate() {
            for column in 0..width.unwrap_or(0) {
                for (index, grid) in grids {
                    args[*index] = self.literal(stretched(grid, row, column).clone());
                }
                // Excel has no arrays of arrays, and takes the first value of each.
                let result = self.apply(function, &args, cell);
                results.push(calc_result_to_array_node(self.first_value(result, cell)));
            }
        }
        CalcResult::Array(results)
    }

    pub(super) fn grid(&mut self, value: CalcResult) -> Grid {
        match value {
            CalcResult::Range { left, right } => self.evaluate_range(left, right),
            CalcResult::Array(grid) => grid,
            value => vec![vec![calc_result_to_array_node(value)]],
        }
    }

    /// A node whose result is `value`.
    fn node(&mut self, value: CalcResult, cell: CellReferenceIndex) -> Node {
        match value {
            CalcResult::Range { left, right } => range(left, right),
            CalcResult::Array(grid) => Node::ArrayKind(grid),
            CalcResult::EmptyArg => Node::EmptyArgKind,
            CalcResult::Lambda(_) => {
                self.give_up("it gives a LAMBDA to a function that takes values", cell);
                Node::ErrorKind(Error::VALUE)
            }
            value => self.literal(calc_result_to_array_node(value)),
        }
    }

    fn literal(&self, value: ArrayNode) -> Node {
        match value {
            ArrayNode::Boolean(value) => Node::BooleanKind(value),
            ArrayNode::Number(value) => Node::NumberKind(value),
            ArrayNode::String(text) => Node::StringKind(text.replace('"', "\"\"")),
            ArrayNode::Error(error) => Node::ErrorKind(error),
            ArrayNode::Empty => reference(self.scratch(1, LAST_COLUMN)),
        }
    }

    fn scratch(&self, row: i32, column: i32) -> CellReferenceIndex {
        CellReferenceIndex { sheet: self.workbook.worksheets.len() as u32 - 1, row, column }
    }

    /// Puts an array in the next free columns of the scratch sheet, and refers to them.
    fn lay_out(&mut self, grid: Grid, cell: CellReferenceIndex) -> Node {
        let used = self.evaluation.excel.scratch_columns;
        let (height, width) = (grid.len() as i32, grid.first().map_or(0, Vec::len) as i32);
        if !(1..=LAST_ROW).contains(&height) || !(1..LAST_COLUMN - used).contains(&width) {
            self.give_up("an array in it is larger than a sheet", cell);
            return Node::ErrorKind(Error::VALUE);
        }
        for (values, row) in grid.into_iter().zip(1..) {
            for (value, column) in values.into_iter().zip(used + 1..) {
                self.put_value(self.scratch(row, column), value);
            }
        }
        self.evaluation.excel.scratch_columns += width;
        range(self.scratch(1, used + 1), self.scratch(height, used + width))
    }

    fn clear_scratch(&mut self, kept_columns: i32) {
        let used = std::mem::replace(&mut self.evaluation.excel.scratch_columns, kept_columns);
        let Some(sheet) = self.workbook.worksheets.last_mut().filter(|_| used > kept_columns)
        else {
            return;
        };
        for row in sheet.sheet_data.rows() {
            for column in (kept_columns + 1..=used).rev() {
                sheet.sheet_data.remove_cell(row, column);
            }
        }
    }
}

fn reference(at: CellReferenceIndex) -> Node {
    Node::ReferenceKind {
        sheet_name: None,
        sheet_index: at.sheet,
        absolute_row: true,
        absolute_column: true,
        row: at.row,
        column: at.column,
    }
}

fn range(left: CellReferenceIndex, right: CellReferenceIndex) -> Node {
    Node::RangeKind {
        sheet_name: None,
        sheet_index: left.sheet,
        absolute_row1: true,
        absolute_column1: true,
        row1: left.row,
        column1: left.column,
        absolute_row2: true,
        absolute_column2: true,
        row2: right.row,
        column2: right.column,
    }
}
