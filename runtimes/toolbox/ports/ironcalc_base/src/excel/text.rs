//! `TEXT`, which the engine rounds wrongly, and the functions that join texts.

use ssfmt::ast::FormatPart;
use ssfmt::{FormatOptions, NumberFormat};

use super::corrections::Outcome;
use super::evaluation::error;
use crate::Model;
use crate::calc_result::CalcResult;
use crate::cast::array_node_to_string;
use crate::expressions::parser::Node;
use crate::expressions::token::Error;
use crate::expressions::types::CellReferenceIndex;
use crate::number_format::to_excel_precision;

const HALF_A_SECOND: f64 = 0.5 / 86_400.0;
const LAST_DAY: f64 = crate::constants::MAXIMUM_DATE_SERIAL_NUMBER as f64;

impl Model<'_> {
    pub(super) fn text(&mut self, args: &[Node], cell: CellReferenceIndex) -> Outcome {
        let (value, code) = (self.argument(&args[0], cell)?, self.get_string(&args[1], cell)?);
        let number = match &value {
            CalcResult::String(text) if code != "@" => self.cast_number(text),
            CalcResult::String(_) | CalcResult::Boolean(_) => None,
            _ => Some(self.cast_to_number(value.clone(), cell)?),
        };
        let text = match (NumberFormat::parse(&code).ok(), number) {
            (_, Some(_)) if code.is_empty() => Some(String::new()),
            (_, None) if !code.contains(['@', ';']) => Some(self.cast_to_string(value, cell)?),
            (Some(format), None) => Some(
                format.format_text(&self.cast_to_string(value, cell)?, &FormatOptions::default()),
            )
            .filter(|_| code == "@" || !code.contains('@')),
            (Some(format), Some(number))
                if format.is_date_format() && !(0.0..LAST_DAY + 1.0).contains(&number) =>
            {
                return Err(error(Error::VALUE, cell));
            }
            (Some(format), Some(number)) => formatted(number, &format, &code),
            (None, _) => None,
        };
        text.map(CalcResult::String)
            .ok_or_else(|| self.give_up(&format!("the engine lacks the format {code:?}"), cell))
    }

    pub(super) fn textjoin(&mut self, args: &[Node], cell: CellReferenceIndex) -> Outcome {
        let separator = self.get_string(&args[0], cell)?;
        let skips_empty = args[1] == Node::EmptyArgKind || self.get_boolean(&args[1], cell)?;
        self.join(&separator, skips_empty, &args[2..], cell)
    }

    pub(super) fn join(
        &mut self,
        separator: &str,
        skips_empty: bool,
        args: &[Node],
        cell: CellReferenceIndex,
    ) -> Outcome {
        let mut texts = Vec::new();
        for arg in args {
            let source = self.argument(arg, cell)?;
            let grid = if skips_empty { self.used_grid(source) } else { self.grid(source) };
            for value in grid.iter().flatten() {
                texts.push(array_node_to_string(value).map_err(|kind| error(kind, cell))?);
            }
        }
        texts.retain(|text| !(skips_empty && text.is_empty()));
        Ok(CalcResult::String(texts.join(separator)))
    }
}

/// Gives nothing where ssfmt is known to differ from Excel.
fn formatted(number: f64, format: &NumberFormat, code: &str) -> Option<String> {
    let apply = |number| format.try_format(number, &FormatOptions::default()).ok();
    if format.is_date_format() {
        let parts = || format.sections().iter().flat_map(|section| &section.parts);
        let has_digits = parts().any(|part| matches!(part, FormatPart::Digit(_)));
        let is_foreign = code.contains("[$") && !code.contains("[$-409]");
        // A time that rounds to midnight is on the next day.
        let rounds_up =
            code.contains(':') && !code.contains(".0") && number.ceil() - number < HALF_A_SECOND;
        return apply(if rounds_up { number.ceil() } else { number })
            .filter(|_| !has_digits && !is_foreign);
    }
    if code.contains(";;") || code.starts_with(';') || code.ends_with(';') {
        return None;
    }
    // Excel rounds the decimal digits, and 1.005 is a little less than that in binary.
    let number = to_excel_precision(number, 15);
    // ssfmt would cut off the thousands of a whole number, and not round them.
    let is_exact = number.fract() == 0.0 && !(code.contains(',') && number.abs() < 1e14);
    let number = if is_exact { number } else { number * (1.0 + 2.0 * f64::EPSILON) };
    let loses_sign = number < 0.0 && format.sections().len() == 1 && apply(-number) == apply(0.0);
    let text = apply(if loses_sign { 0.0 } else { number })?;
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let upper = code.to_uppercase();
    let has_carried = upper.contains("E+") && text.trim_start_matches('-').starts_with("10");
    let has_long_exponent = number == 0.0 && upper.ends_with("E+0");
    let has_vanished = matches!(upper.as_str(), "GENERAL" | "@") && text == "0" && number != 0.0;
    let is_wrong = has_carried || has_long_exponent || has_vanished;
    Some(text).filter(|_| digits.trim_matches('0').len() <= 15 && !is_wrong)
}
