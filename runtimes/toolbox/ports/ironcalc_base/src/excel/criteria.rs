//! `SUMIFS`, `COUNTIFS` and their kin. With the engine's own, `"<>x"` misses numbers and empty
//! cells, and `">10%"` matches nothing.

use std::cmp::Ordering;
use std::rc::Rc;

use super::cells::{Cells, lower_case};
use super::corrections::Outcome;
use super::evaluation::error;
use super::values::{add, compare_alike, compare_numbers};
use crate::Model;
use crate::calc_result::CalcResult;
use crate::cast::calc_result_to_array_node;
use crate::expressions::parser::{ArrayNode, Node};
use crate::expressions::token::{Error, get_error_by_english_name};
use crate::expressions::types::CellReferenceIndex;
use crate::functions::Function;
use crate::functions::util::from_wildcard_to_regex;

/// Takes a cell's value, and the number that it spells if it is text.
type Test = Box<dyn Fn(&ArrayNode, Option<f64>) -> bool>;

struct Condition {
    cells: Rc<Cells>,
    test: Test,
}

impl Condition {
    fn holds_at(&self, row: usize, column: usize) -> bool {
        let Some(index) = self.cells.index(row, column) else {
            return (self.test)(&ArrayNode::Empty, None);
        };
        let spelled = self.cells.spelled_numbers.get().and_then(|numbers| numbers[index]);
        (self.test)(&self.cells.values[index], spelled)
    }
}

/// The test for text that has `*`, `?` or `~` in it.
pub(super) fn wildcards(pattern: &ArrayNode) -> Option<impl Fn(&ArrayNode) -> bool> {
    let ArrayNode::String(pattern) = pattern else { return None };
    let has_wildcards = pattern.contains(['*', '?', '~']);
    let pattern = has_wildcards.then(|| from_wildcard_to_regex(pattern, true))?.ok()?;
    Some(
        move |value: &ArrayNode| matches!(value, ArrayNode::String(text) if pattern.is_match(text)),
    )
}

impl Model<'_> {
    /// `pairs` are ranges, each with its criterion.
    pub(super) fn count_if(&mut self, pairs: &[Node], cell: CellReferenceIndex) -> Outcome {
        let (conditions, shape) = self.conditions(pairs, cell)?;
        let holds_at = |row, column| conditions.iter().all(|each| each.holds_at(row, column));
        let height = conditions.iter().map(|each| each.cells.height).max().unwrap_or(0);
        let width = conditions.iter().map(|each| each.cells.width).max().unwrap_or(0);
        let in_row = |row| (0..width).filter(|column| holds_at(row, *column)).count();
        let mut count = (0..height).map(in_row).sum::<usize>() as f64;
        if holds_at(height, width) {
            count += shape.0 as f64 * shape.1 as f64 - (height * width) as f64;
        }
        Ok(CalcResult::Number(count))
    }

    pub(super) fn total_if(
        &mut self,
        function: &Function,
        numbers: &Node,
        pairs: &[Node],
        cell: CellReferenceIndex,
    ) -> Outcome {
        let (conditions, shape) = self.conditions(pairs, cell)?;
        let numbers = self.argument(numbers, cell)?;
        // These two take only the corner from their range of numbers.
        let fits =
            matches!(function, Function::Sumif | Function::Averageif) || numbers.shape() == shape;
        let (CalcResult::Range { left, .. }, true) = (numbers, fits) else {
            return Err(error(Error::VALUE, cell));
        };
        let (row, column) = (left.row + shape.0 as i32 - 1, left.column + shape.1 as i32 - 1);
        let last = self.last_used(left, CellReferenceIndex { row, column, ..left });
        let mut chosen = Vec::new();
        for (down, row) in (left.row..=last.row).enumerate() {
            for (across, column) in (left.column..=last.column).enumerate() {
                if conditions.iter().all(|each| each.holds_at(down, across)) {
                    match self.evaluate_cell(CellReferenceIndex { row, column, ..left }) {
                        CalcResult::Number(number) => chosen.push(number),
                        error @ CalcResult::Error { .. } => return Err(error),
                        _ => {}
                    }
                }
            }
        }
        let each = chosen.iter().copied();
        Ok(CalcResult::Number(match function {
            Function::Maxifs => each.reduce(f64::max).unwrap_or(0.0),
            Function::Minifs => each.reduce(f64::min).unwrap_or(0.0),
            Function::Sumif | Function::Sumifs => each.fold(0.0, add),
            _ => each.reduce(add).ok_or(error(Error::DIV, cell))? / chosen.len() as f64,
        }))
    }

    /// The conditions, and the shape that all their ranges have.
    fn conditions(
        &mut self,
        pairs: &[Node],
        cell: CellReferenceIndex,
    ) -> Result<(Vec<Condition>, (usize, usize)), CalcResult> {
        let (mut conditions, mut shape) = (Vec::new(), None);
        for pair in pairs.chunks_exact(2) {
            let range = self.argument(&pair[0], cell)?;
            if !matches!(range, CalcResult::Range { .. }) {
                return Err(
                    self.give_up("SUMIF and its kin take a range, not a computed array", cell)
                );
            }
            if *shape.get_or_insert(range.shape()) != range.shape() {
                return Err(error(Error::VALUE, cell));
            }
            let cells = self.cells(range);
            let criterion =
                calc_result_to_array_node(self.evaluate_node_in_context(&pair[1], cell));
            conditions.push(Condition { test: self.test(criterion, &cells), cells });
        }
        Ok((conditions, shape.unwrap_or_default()))
    }

    fn test(&self, criterion: ArrayNode, cells: &Cells) -> Test {
        let (operator, operand) = match criterion {
            ArrayNode::String(text) => {
                let operators = ["<=", ">=", "<>", "<", ">", "="];
                let operator =
                    operators.into_iter().find(|each| text.starts_with(each)).unwrap_or("");
                (operator, self.operand(&text[operator.len()..]))
            }
            ArrayNode::Empty => ("=", ArrayNode::Number(0.0)),
            value => ("=", value),
        };
        let is_blank = operand == ArrayNode::String(String::new());
        let accepts = match (operator, &operand) {
            ("<", _) => Ordering::is_lt,
            ("<=", _) => Ordering::is_le,
            (">", _) => Ordering::is_gt,
            (">=", _) => Ordering::is_ge,
            ("", _) if is_blank => {
                return Box::new(move |value, _| *value == ArrayNode::Empty || *value == operand);
            }
            ("" | "=", &ArrayNode::Number(wanted)) => {
                cells.spelled_numbers.get_or_init(|| {
                    let spelled = |value: &ArrayNode| match value {
                        ArrayNode::String(text) => self.spelled_number(text),
                        _ => None,
                    };
                    cells.values.iter().map(spelled).collect()
                });
                return Box::new(move |value, spelled| match (value, spelled) {
                    (&ArrayNode::Number(number), _) | (_, Some(number)) => {
                        compare_numbers(number, wanted).is_eq()
                    }
                    _ => false,
                });
            }
            _ => {
                let (pattern, is_negated) = (wildcards(&operand), operator == "<>");
                return Box::new(move |value, _| {
                    let is_equal = match (&pattern, value) {
                        (Some(pattern), _) => pattern(value),
                        _ if is_blank => *value == ArrayNode::Empty,
                        (_, ArrayNode::Number(_)) => {
                            compare_alike(value, &operand) == Some(Ordering::Equal)
                        }
                        _ => *value == operand,
                    };
                    is_equal != is_negated
                });
            }
        };
        Box::new(move |value, _| !is_blank && compare_alike(value, &operand).is_some_and(accepts))
    }

    /// A criterion's text means what it would if it were typed into a cell.
    fn operand(&self, text: &str) -> ArrayNode {
        let number = self.spelled_number(text).map(ArrayNode::Number);
        let boolean = || text.to_lowercase().parse().ok().map(ArrayNode::Boolean);
        let error = || get_error_by_english_name(&text.to_uppercase()).map(ArrayNode::Error);
        let typed = number.or_else(boolean).or_else(error);
        typed.unwrap_or_else(|| lower_case(ArrayNode::String(text.into())))
    }
}
