//! Reads the cells of a sheet into the calculation.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result, bail, ensure};
use calamine::{Data, DataType};
use ironcalc_base::excel::{Calculation, Formula, Layout};
use ironcalc_base::expressions::parser::ArrayNode;
use ironcalc_base::expressions::token::{Error, get_error_by_english_name};
use ironcalc_base::expressions::types::CellReferenceIndex;
use ironcalc_base::types::MergedCell;

use super::address::{Address, Area};
use super::package::Package;
use super::workbook::Sheet;
use super::xml::{Element, Xml};

/// A few bytes can declare an array of billions of cells.
const MAX_ARRAY_CELLS: i64 = 4_000_000;

pub struct FormulaCell {
    pub at: CellReferenceIndex,
    /// The cells that hold its result in the file.
    pub area: Area,
    pub had_value: bool,
}

struct Loader<'a> {
    sheet: u32,
    calculation: &'a mut Calculation,
    formulas: Vec<FormulaCell>,
    /// The text of each shared formula, and the cell that it was written for.
    shared: HashMap<String, (String, CellReferenceIndex)>,
    /// The cells that hold the old results of arrays.
    results: BTreeSet<Address>,
}

/// Returns the sheet's formulas, in order.
pub fn load(
    package: &mut Package<'_>,
    sheet: &Sheet,
    calculation: &mut Calculation,
) -> Result<Vec<FormulaCell>> {
    let (mut xml, mut address) = (package.xml(&sheet.part)?, Address::default());
    let (formulas, shared, results) = Default::default();
    let mut loader = Loader { sheet: sheet.index, calculation, formulas, shared, results };
    let mut is_filtered = sheet.has_filtered_table;
    while let Some(element) = xml.element()? {
        match element.name() {
            "sheetData" => {
                while let Some(element) = xml.element_in(&element)? {
                    if element.name() == "row" {
                        address.enter_row(&element.tag)?;
                        if element.flag("hidden")? == Some(true) {
                            loader.calculation.hide_row(sheet.index, address.row);
                        }
                    } else if element.name() == "c" {
                        address.enter_cell(&element.tag)?;
                        loader
                            .cell(&mut xml, &element, address)
                            .with_context(|| format!("cell {address}"))?;
                    }
                }
            }
            // These have filters too, which are not at work.
            "customSheetViews" => drop(xml.text(&element)?),
            "filterColumn" => is_filtered |= xml.element_in(&element)?.is_some(),
            "mergeCell" => {
                let area = Area::parse(&element.require("ref")?)?;
                let (Address { row, column }, (width, height)) = (area.first, area.extent());
                loader.calculation.merge(sheet.index, MergedCell { row, column, width, height });
            }
            _ => {}
        }
    }
    if is_filtered {
        loader.calculation.set_filtered(sheet.index);
    }
    Ok(loader.formulas)
}

impl Loader<'_> {
    fn cell(&mut self, xml: &mut Xml<'_>, cell: &Element, address: Address) -> Result<()> {
        let (mut formula, mut value) = (None, None);
        while let Some(element) = xml.element_in(cell)? {
            match element.name() {
                "f" if formula.is_none() => formula = Some((xml.text(&element)?, element)),
                "v" => value = Some(xml.text(&element)?),
                "is" => value = Some(xml.rich_text(&element)?),
                _ => {}
            }
        }
        // An `<f>` with neither text nor type only marks a cell of an array.
        if let Some((text, element)) = formula
            && (!text.is_empty() || element.get("t")?.is_some_and(|kind| kind != "normal"))
        {
            ensure!(
                !self.results.contains(&address),
                "it has a formula, but is within an array formula"
            );
            let (at, area) =
                (address.on(self.sheet), self.formula(cell, &element, &text, address)?);
            let had_value = value.is_some_and(|value| !value.is_empty());
            self.formulas.push(FormulaCell { at, area, had_value });
        } else if let Some(value) = value.filter(|_| !self.results.contains(&address)) {
            // `vm` points to the real value, such as a picture, which the engine cannot have.
            if cell.get("vm")?.is_some() {
                self.calculation.set_value(address.on(self.sheet), ArrayNode::Error(Error::NIMPL));
                return Ok(());
            }
            self.constant(cell.get("t")?.as_deref().unwrap_or("n"), value, address.on(self.sheet))?;
        }
        Ok(())
    }

    fn formula(
        &mut self,
        cell: &Element,
        element: &Element,
        text: &str,
        address: Address,
    ) -> Result<Area> {
        let at = address.on(self.sheet);
        let mut formula = Formula { text, origin: at, layout: Layout::Single };
        let mut area = Area::new(address, (1, 1));
        match element.get("t")?.as_deref() {
            Some("shared") if text.is_empty() => {
                let first = self.shared.get(&element.require("si")?);
                let (text, origin) = first.context("the formula that it shares is missing")?;
                (formula.text, formula.origin) = (text, *origin);
            }
            Some("shared") => drop(self.shared.insert(element.require("si")?, (text.into(), at))),
            Some(kind @ ("array" | "dataTable")) => {
                area = Area::parse(&element.require("ref")?)?;
                ensure!(
                    area.first == address,
                    "its array formula is for {area}, which begins elsewhere"
                );
                let (width, height) = area.extent();
                let count = self.results.len() as i64 + i64::from(width) * i64::from(height);
                ensure!(
                    count <= MAX_ARRAY_CELLS,
                    "its array formula for {area} has too many cells"
                );
                self.results.extend(area.cells());
                let is_dynamic = cell.get("cm")?.is_some();
                formula.layout =
                    if is_dynamic { Layout::Spilling } else { Layout::Fixed(width, height) };
                if kind == "dataTable" {
                    // As Excel shows it. The engine names it as a function that it lacks.
                    formula.text = "TABLE()";
                }
            }
            _ => {}
        }
        self.calculation.set_formula(at, &formula);
        Ok(area)
    }

    fn constant(&mut self, kind: &str, text: String, at: CellReferenceIndex) -> Result<()> {
        let value = match kind {
            "str" | "inlineStr" => Some(ArrayNode::String(text.clone())),
            _ if text.is_empty() => return Ok(()),
            "s" => {
                let is_known = text
                    .trim()
                    .parse()
                    .is_ok_and(|index| self.calculation.set_shared_string(at, index));
                ensure!(is_known, "the file is damaged: it lacks string number {text}");
                return Ok(());
            }
            "n" => text
                .trim()
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
                .map(ArrayNode::Number),
            "b" => Some(ArrayNode::Boolean(matches!(text.trim(), "1" | "true"))),
            "e" => Some(ArrayNode::Error(get_error_by_english_name(&text).unwrap_or(Error::NIMPL))),
            "d" => serial_number(&text).map(ArrayNode::Number),
            _ => bail!("it has the unknown type {kind:?}"),
        };
        self.calculation.set_value(at, value.with_context(|| format!("{text:?} is not a number"))?);
        Ok(())
    }
}

/// The days since Excel's epoch, for a date or a time in ISO 8601.
fn serial_number(text: &str) -> Option<f64> {
    let read = |text: &str| Data::DateTimeIso(text.into());
    let (epoch, given) =
        (read("1899-12-30T00:00:00").as_datetime()?, read(text.trim_end_matches('Z')));
    let day = given.as_date().unwrap_or(epoch.date());
    let time = given.as_time().or(given.as_date().map(|_| epoch.time()))?;
    Some((day.and_time(time) - epoch).num_milliseconds() as f64 / 86_400_000.0)
}
