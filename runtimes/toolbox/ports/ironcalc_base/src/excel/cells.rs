//! The values that lookups and criteria search. A range is read once, however many formulas use it.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use crate::Model;
use crate::calc_result::CalcResult;
use crate::expressions::parser::ArrayNode;
use crate::expressions::types::CellReferenceIndex;

/// Ranges that grow by a row in each formula would otherwise fill memory.
const MAX_CACHED_VALUES: usize = 1_000_000;

#[derive(Default)]
pub(super) struct Cache {
    ranges: HashMap<(CellReferenceIndex, CellReferenceIndex), Rc<Cells>>,
    value_count: usize,
}

#[derive(Default)]
pub(super) struct Cells {
    /// Row by row, with text in lower case. The empty rows and columns at the end are left out.
    pub values: Vec<ArrayNode>,
    pub height: usize,
    pub width: usize,
    /// For each value that is text, the number that it spells.
    pub spelled_numbers: OnceCell<Vec<Option<f64>>>,
    first_positions: OnceCell<HashMap<Key, usize>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Number(u64),
    Text(String),
    Boolean(bool),
}

fn key(value: &ArrayNode) -> Option<Key> {
    match value {
        ArrayNode::Number(number) => Some(Key::Number((number + 0.0).to_bits())),
        ArrayNode::String(text) => Some(Key::Text(text.clone())),
        ArrayNode::Boolean(value) => Some(Key::Boolean(*value)),
        ArrayNode::Error(_) | ArrayNode::Empty => None,
    }
}

pub(super) fn lower_case(value: ArrayNode) -> ArrayNode {
    match value {
        ArrayNode::String(text) => ArrayNode::String(text.to_lowercase()),
        value => value,
    }
}

impl Cells {
    /// The index in `values` of a place, unless it was left out.
    pub fn index(&self, row: usize, column: usize) -> Option<usize> {
        (row < self.height && column < self.width).then_some(row * self.width + column)
    }

    pub fn first_position(&self, value: &ArrayNode) -> Option<usize> {
        let positions = self.first_positions.get_or_init(|| {
            let last_first = self.values.iter().enumerate().rev();
            last_first.filter_map(|(position, value)| Some((key(value)?, position))).collect()
        });
        positions.get(&key(value)?).copied()
    }
}

impl Model<'_> {
    pub(super) fn cells(&mut self, source: CalcResult) -> Rc<Cells> {
        let range = match source {
            CalcResult::Range { left, right } => Some((left, right)),
            _ => None,
        };
        let known = range.and_then(|range| self.evaluation.excel.cache.ranges.get(&range));
        if let Some(cells) = known {
            return cells.clone();
        }
        let grid = self.used_grid(source);
        let (height, width) = (grid.len(), grid.first().map_or(0, Vec::len));
        let values = grid.into_iter().flatten().map(lower_case).collect();
        let cells = Rc::new(Cells { values, height, width, ..Cells::default() });
        // The next reader must meet an obstacle for itself.
        let is_settled = self.evaluation.excel.obstacle.is_none() && !self.is_abandoning();
        if let Some(range) = range.filter(|_| is_settled) {
            let cache = &mut self.evaluation.excel.cache;
            if cache.value_count > MAX_CACHED_VALUES {
                *cache = Cache::default();
            }
            // An entry costs about as much as a few values.
            cache.value_count += cells.values.len() + 8;
            cache.ranges.insert(range, cells.clone());
        }
        cells
    }

    /// The values of a range or an array, without the part beyond the sheet's last cell.
    pub(super) fn used_grid(&mut self, source: CalcResult) -> Vec<Vec<ArrayNode>> {
        match source {
            CalcResult::Range { left, right } => {
                let last = self.last_used(left, right);
                self.evaluate_range(left, last)
            }
            source => self.grid(source),
        }
    }

    /// The corner up to which a range may hold something.
    pub(super) fn last_used(
        &mut self,
        left: CellReferenceIndex,
        right: CellReferenceIndex,
    ) -> CellReferenceIndex {
        let sheet = left.sheet;
        let used = self.workbook.worksheets[sheet as usize].dimension();
        let row = used.max_row.clamp(left.row, right.row);
        let column = used.max_column.clamp(left.column, right.column);
        self.record_seen_empty_range(sheet, row + 1, left.column, right.row, right.column);
        self.record_seen_empty_range(sheet, left.row, column + 1, row, right.column);
        CellReferenceIndex { sheet, row, column }
    }
}
