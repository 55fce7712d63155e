//! Tells what a recalculation found.

use std::collections::HashMap;
use std::fmt;

use ironcalc_base::excel::Calculation;
use ironcalc_base::expressions::parser::ArrayNode;
use ironcalc_base::expressions::utils::quote_name;
use serde_json::json;

use super::address::{Address, Area};
use super::sheet::FormulaCell;
use super::workbook::Sheet;

/// The text names this many cells for each cause, and this many causes.
const MAX_LISTED: usize = 20;

/// Cells, each with what is the matter with it.
type Findings = Vec<(String, String)>;

#[derive(Default)]
pub struct Report {
    formulas: usize,
    errors: Findings,
    uncomputed: Findings,
    missing_prefixes: Vec<String>,
}

impl Report {
    pub fn new(sheets: &[Sheet], formulas: &[Vec<FormulaCell>], calculation: &Calculation) -> Self {
        let missing_prefixes = calculation.missing_prefixes().iter().cloned().collect();
        let mut report = Self { missing_prefixes, ..Self::default() };
        for (sheet, formulas) in sheets.iter().zip(formulas) {
            let name = |address: Address| format!("{}!{address}", quote_name(&sheet.name));
            report.formulas += formulas.len();
            for &FormulaCell { at, .. } in formulas {
                if let Some(why) = calculation.obstacle(at) {
                    report.uncomputed.push((name(at.into()), why.into()));
                    continue;
                }
                for address in Area::new(at.into(), calculation.extent(at)).cells() {
                    if let ArrayNode::Error(error) = calculation.value(address.on(at.sheet)) {
                        report.errors.push((name(address), error.to_string()));
                    }
                }
            }
        }
        report
    }

    pub fn is_complete(&self) -> bool {
        self.uncomputed.is_empty()
    }

    /// A line for each reason why cells have no value.
    pub fn obstacles(&self) -> String {
        lines(&self.uncomputed, |why, cells| format!("Not computed, because {why}: {cells}"))
    }

    pub fn to_json(&self) -> serde_json::Value {
        let Self { formulas, errors, uncomputed, .. } = self;
        json!({"formulas": formulas, "errors": errors, "uncomputed": uncomputed, "text": self.to_string()})
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let (formulas, errors) =
            (counted(self.formulas, "formula"), counted(self.errors.len(), "error"));
        write!(formatter, "{formulas}, {errors}")?;
        if !self.is_complete() {
            write!(formatter, ", {} left without a value", self.uncomputed.len())?;
        }
        let errors = lines(&self.errors, |error, cells| format!("{error} in {cells}"));
        write!(formatter, "{errors}{}", self.obstacles())?;
        if !self.missing_prefixes.is_empty() {
            let names = self.missing_prefixes.join(", ");
            write!(
                formatter,
                "\nExcel will show #NAME? unless these functions are written with their prefix: {names}"
            )?;
        }
        Ok(())
    }
}

/// A line for each cause, with its cells. Each line begins with a line break.
fn lines(findings: &Findings, line: impl Fn(&str, &str) -> String) -> String {
    let (mut causes, mut cells) = (Vec::new(), HashMap::<_, Vec<&str>>::new());
    for (cell, cause) in findings {
        cells
            .entry(cause)
            .or_insert_with(|| {
                causes.push(cause);
                Vec::new()
            })
            .push(cell);
    }
    let lines =
        causes.iter().map(|cause| format!("\n{}", line(cause, &shortened(&cells[cause], ", "))));
    shortened(&lines.collect::<Vec<_>>(), "")
}

fn shortened(items: &[impl std::borrow::Borrow<str>], separator: &str) -> String {
    match items.split_at(items.len().min(MAX_LISTED)) {
        (listed, []) => listed.join(separator),
        (listed, rest) => format!("{} and {} more", listed.join(separator), rest.len()),
    }
}
