//! What a program uses: it puts the cells in, evaluates, and takes the results out.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::parsing::FormulaParser;
use crate::Model;
use crate::cast::calc_result_to_array_node;
use crate::expressions::parser::ArrayNode;
use crate::expressions::parser::static_analysis::StaticResult;
use crate::expressions::types::CellReferenceIndex;
use crate::types::{ArrayKind, Cell, DefinedName, FormulaValue, MergedCell, Table};

/// A formula as a file has it.
pub struct Formula<'a> {
    pub text: &'a str,
    /// The cell that the text was written for, which differs if several cells share it.
    pub origin: CellReferenceIndex,
    pub layout: Layout,
}

/// Which cells take a formula's result.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Single,
    /// An array formula, entered in an area of this width and height.
    Fixed(i32, i32),
    /// A dynamic array, which takes as many as it needs.
    Spilling,
}

pub struct Calculation {
    model: Model<'static>,
    parser: FormulaParser,
    /// For each column, the index of its last formula, which the next one often repeats.
    formulas_above: Vec<usize>,
}

impl Calculation {
    /// A name's `sheet_id` is the index of its sheet. `utc_offset` is in seconds.
    pub fn new(
        sheets: &[String],
        names: Vec<DefinedName>,
        tables: Vec<Table>,
        strings: Vec<String>,
        utc_offset: i32,
    ) -> Result<Self, String> {
        let mut model = Model::new_empty("", "en", "0", "en")?;
        model.tz = crate::tz::Tz::parse(&utc_offset.to_string())?;
        let blank = model.workbook.worksheets.remove(0);
        // One more sheet, which no formula can name, holds arrays for functions that need ranges.
        for name in sheets.iter().map(String::as_str).chain(["[scratch]"]) {
            let mut sheet = blank.clone();
            sheet.name = name.into();
            // The engine passes over a sheet that has none.
            sheet.shared_formulas.push(String::new());
            model.workbook.worksheets.push(sheet);
        }
        model.parsed_formulas = model.workbook.worksheets.iter().map(|_| Vec::new()).collect();
        model.workbook.shared_strings = strings;
        let parser = FormulaParser::new(sheets, names, tables);
        let formulas_above = vec![0; crate::constants::LAST_COLUMN as usize + 1];
        Ok(Self { model, parser, formulas_above })
    }

    pub fn set_value(&mut self, at: CellReferenceIndex, value: ArrayNode) {
        self.model.put_value(at, value);
    }

    /// Returns false if there is no such string.
    pub fn set_shared_string(&mut self, at: CellReferenceIndex, index: usize) -> bool {
        self.model.put(at, Cell::SharedString { si: index as i32, s: 0 });
        index < self.model.workbook.shared_strings.len()
    }

    pub fn set_formula(&mut self, at: CellReferenceIndex, formula: &Formula<'_>) {
        let node = self.parser.parse(formula);
        let parsed = &mut self.model.parsed_formulas[at.sheet as usize];
        let index = &mut self.formulas_above[at.column as usize];
        if parsed.get(*index).is_none_or(|(above, _)| **above != node) {
            *index = parsed.len();
            parsed.push((Arc::new(node), StaticResult::Unknown));
        }
        let (f, s, v) = (*index as i32, 0, FormulaValue::Unevaluated);
        let cell = match formula.layout {
            Layout::Single => Cell::CellFormula { f, s, v },
            Layout::Spilling => Cell::ArrayFormula { f, s, v, r: (1, 1), kind: ArrayKind::Dynamic },
            Layout::Fixed(width, height) => {
                for row in at.row..at.row + height {
                    for column in at.column..at.column + width {
                        let v = crate::types::SpillValue::Number(0.0);
                        let part = Cell::SpillCell { s, v, a: (at.row, at.column) };
                        self.model.put(CellReferenceIndex { row, column, ..at }, part);
                    }
                }
                Cell::ArrayFormula { f, s, v, r: (width, height), kind: ArrayKind::Cse }
            }
        };
        self.model.put(at, cell);
    }

    pub fn hide_row(&mut self, sheet: u32, row: i32) {
        self.model.evaluation.excel.hidden_rows.insert((sheet, row));
    }

    /// Says that a filter is at work on the sheet, and so is why its rows are hidden.
    pub fn set_filtered(&mut self, sheet: u32) {
        self.model.evaluation.excel.filtered_sheets.insert(sheet);
    }

    pub fn merge(&mut self, sheet: u32, cells: MergedCell) {
        self.model.workbook.worksheets[sheet as usize].merged_cells.push(cells);
    }

    pub fn evaluate(&mut self) {
        self.model.evaluate();
    }

    /// Why a formula has no value, if it has none.
    pub fn obstacle(&self, at: CellReferenceIndex) -> Option<&str> {
        self.model.evaluation.excel.obstacles.get(&at).map(String::as_str)
    }

    pub fn value(&self, at: CellReferenceIndex) -> ArrayNode {
        let value = self.model.fetch_cell(at).map(|cell| self.model.get_cell_value(&cell, at));
        value.map_or(ArrayNode::Empty, calc_result_to_array_node)
    }

    /// The width and height of a formula's result.
    pub fn extent(&self, at: CellReferenceIndex) -> (i32, i32) {
        match self.model.fetch_cell(at).as_deref() {
            Some(Cell::ArrayFormula { r, .. }) => *r,
            _ => (1, 1),
        }
    }

    /// The names that Excel needs for the functions that were written without their prefix.
    pub fn missing_prefixes(&self) -> &BTreeSet<String> {
        &self.parser.missing_prefixes
    }
}

impl Model<'_> {
    fn put(&mut self, at: CellReferenceIndex, cell: Cell) {
        self.workbook.worksheets[at.sheet as usize].sheet_data.set_cell(at.row, at.column, cell);
    }

    pub(super) fn put_value(&mut self, at: CellReferenceIndex, value: ArrayNode) {
        let cell = match value {
            ArrayNode::Empty => return,
            ArrayNode::Boolean(v) => Cell::BooleanCell { v, s: 0 },
            ArrayNode::Number(v) => Cell::NumberCell { v, s: 0 },
            ArrayNode::Error(ei) => Cell::ErrorCell { ei, s: 0 },
            ArrayNode::String(text) => {
                self.workbook.shared_strings.push(text);
                Cell::SharedString { si: self.workbook.shared_strings.len() as i32 - 1, s: 0 }
            }
        };
        self.put(at, cell);
    }
}
