//! Where a cell is, and how a file says so.

use std::fmt;

use anyhow::{Context, Result, ensure};
use ironcalc_base::expressions::types::CellReferenceIndex;
use ironcalc_base::expressions::utils::{
    is_valid_column_number, is_valid_row, number_to_column, parse_reference_a1,
};
use quick_xml::events::BytesStart;

use super::xml::attribute;

/// Both count from 1. Addresses are ordered as a file lists its cells.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub row: i32,
    pub column: i32,
}

impl Address {
    fn parse(text: &str) -> Result<Self> {
        let parsed = parse_reference_a1(&text.to_ascii_uppercase());
        let address = parsed.map(|parsed| Self { row: parsed.row, column: parsed.column });
        address
            .filter(Self::is_valid)
            .with_context(|| format!("{text:?} is not the address of a cell"))
    }

    fn is_valid(&self) -> bool {
        is_valid_row(self.row) && is_valid_column_number(self.column)
    }

    pub fn on(self, sheet: u32) -> CellReferenceIndex {
        CellReferenceIndex { sheet, row: self.row, column: self.column }
    }

    /// Moves to the start of a `<row>`, which is the next one unless it has a number.
    pub fn enter_row(&mut self, row: &BytesStart<'_>) -> Result<()> {
        let row = attribute(row, "r")?.map_or(Ok(self.row + 1), |number| number.parse());
        let row = row.ok().filter(|row| is_valid_row(*row)).context("a row has no valid number")?;
        ensure!(row > self.row, "row {row} is out of order");
        *self = Self { row, column: 0 };
        Ok(())
    }

    /// Moves to a `<c>`, which is the next one unless it has an address.
    pub fn enter_cell(&mut self, cell: &BytesStart<'_>) -> Result<()> {
        let next = Self { column: self.column + 1, ..*self };
        let next = attribute(cell, "r")?.map_or(Ok(next), |text| Self::parse(&text))?;
        ensure!(
            next.is_valid() && next.row == self.row && next > *self,
            "cell {next} is out of order"
        );
        *self = next;
        Ok(())
    }
}

impl From<CellReferenceIndex> for Address {
    fn from(CellReferenceIndex { row, column, .. }: CellReferenceIndex) -> Self {
        Self { row, column }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", number_to_column(self.column).unwrap_or_default(), self.row)
    }
}

/// A rectangle of cells.
#[derive(Clone, Copy, PartialEq)]
pub struct Area {
    pub first: Address,
    pub last: Address,
}

impl Area {
    pub fn new(first: Address, (width, height): (i32, i32)) -> Self {
        let last = Address { row: first.row + height - 1, column: first.column + width - 1 };
        Self { first, last }
    }

    pub fn parse(text: &str) -> Result<Self> {
        let (first, last) = text.split_once(':').unwrap_or((text, text));
        let (first, last) = (Address::parse(first)?, Address::parse(last)?);
        Ok(Self { first, last: first }.including(last))
    }

    pub fn including(self, Address { row, column }: Address) -> Self {
        let Self { first, last } = self;
        let first = Address { row: first.row.min(row), column: first.column.min(column) };
        Self { first, last: Address { row: last.row.max(row), column: last.column.max(column) } }
    }

    /// The width and the height.
    pub fn extent(self) -> (i32, i32) {
        (self.last.column - self.first.column + 1, self.last.row - self.first.row + 1)
    }

    pub fn cells(self) -> impl Iterator<Item = Address> {
        let Self { first, last } = self;
        let in_row =
            move |row| (first.column..=last.column).map(move |column| Address { row, column });
        (first.row..=last.row).flat_map(in_row)
    }
}

impl fmt::Display for Area {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.first == self.last {
            true => write!(formatter, "{}", self.first),
            false => write!(formatter, "{}:{}", self.first, self.last),
        }
    }
}
