//! Dates that are text, those of early 1900, which is where an empty cell lies, and `YEARFRAC`.

use std::sync::LazyLock;

use chrono::{Datelike, NaiveDate};
use regex::Regex;

use super::corrections::Outcome;
use super::evaluation::error;
use crate::Model;
use crate::calc_result::CalcResult;
use crate::constants::{EXCEL_DATE_BASE, MAXIMUM_DATE_SERIAL_NUMBER};
use crate::expressions::parser::Node;
use crate::expressions::token::Error;
use crate::expressions::types::CellReferenceIndex;
use crate::functions::Function::{self, *};
use crate::functions::date_and_time::parse_time_of_day;

/// Before this day Excel's calendar is its own, with a 0 January and a 29 February.
const FIRST_OF_MARCH_1900: f64 = 61.0;
const EARLY: &str =
    "it uses a date before March 1900, such as an empty cell, which the engine lacks";

/// Text made only of numbers, months and what separates them, with two of those at least.
static LIKE_A_DATE: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
    let month = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}";
    let start = format!("{month}[ ,./-]*[0-9]|[0-9]+[ ./-]*{month}|(?:[0-9]+ )?[0-9]+[:/-][0-9]");
    Regex::new(&format!("(?i-u)^(?:{start})(?:[0-9 ,.:/-]|{month}|[ap]m)*$"))
});

/// Whether text is like 31/12/2024 or 1.2.2024, whose meaning depends on the reader's country.
fn has_day_first(text: &str) -> bool {
    let mut parts = text.trim().split(['.', '/', '-', ' ']).map(str::parse::<u16>);
    match (parts.next(), parts.next(), parts.next()) {
        (Some(Ok(day @ 1..=31)), Some(Ok(_)), Some(Ok(_))) => {
            (day > 12 && !text.trim().contains(' ')) || text.matches('.').count() == 2
        }
        _ => false,
    }
}

/// How many of a function's first arguments are dates or times.
pub(super) fn date_count(function: &Function) -> usize {
    match function {
        Year | Month | Day | Hour | Minute | Second | Weekday | Weeknum | Isoweeknum => 1,
        Edate | Eomonth | Workday | WorkdayIntl => 1,
        Days | Days360 | Datedif | Yearfrac | Networkdays | NetworkdaysIntl => 2,
        _ => 0,
    }
}

/// `YEARFRAC` on the two bases where the engine is wrong around February: 30/360, and actual days.
fn years_between(first: f64, last: f64, basis: f64) -> Option<f64> {
    let date = |day: f64| {
        let day = Some(day as i32).filter(|day| (1..=MAXIMUM_DATE_SERIAL_NUMBER).contains(day))?;
        NaiveDate::from_num_days_from_ce_opt(day + EXCEL_DATE_BASE)
    };
    let (start, end) = (date(first)?, date(last)?);
    let years = end.year() - start.year();
    if basis == 0.0 {
        let ends_february = |date: NaiveDate| {
            date.month() == 2 && date.succ_opt().is_some_and(|next| next.day() == 1)
        };
        let (from, to) = match (start.day().min(30), end.day()) {
            (30, to) => (30, to.min(30)),
            (_, to) if ends_february(start) => (30, if ends_february(end) { 30 } else { to }),
            days => days,
        };
        let months = years * 12 + end.month() as i32 - start.month() as i32;
        return Some(f64::from(months * 30 + to as i32 - from as i32) / 360.0);
    }
    let leap_days =
        (start.year()..=end.year()).filter_map(|year| NaiveDate::from_ymd_opt(year, 2, 29));
    let year_length = if years == 1 && (start.month(), start.day()) >= (end.month(), end.day()) {
        365.0 + leap_days.filter(|day| (start..=end).contains(day)).count().min(1) as f64
    } else {
        365.0 + leap_days.count() as f64 / f64::from(years + 1)
    };
    (basis == 1.0).then(|| (end - start).num_days() as f64 / year_length)
}

impl Model<'_> {
    /// The number that text spells. If Excel might know one that the engine does not, that is noted.
    pub(crate) fn cast_number(&self, text: &str) -> Option<f64> {
        let number = self.spelled_number(text);
        let is_like_a_date = || LIKE_A_DATE.as_ref().is_ok_and(|like| like.is_match(text.trim()));
        if number.is_none() && (is_like_a_date() || has_day_first(text)) {
            self.evaluation.excel.met_unknown_date.set(true);
        }
        number
    }

    pub(super) fn spelled_number(&self, text: &str) -> Option<f64> {
        if !text.contains(|letter: char| letter.is_ascii_digit()) || has_day_first(text) {
            return None;
        }
        let in_brackets = || {
            let inner = text.strip_prefix('(')?.strip_suffix(')')?;
            self.cast_number_unchecked(inner)
                .filter(|_| !inner.contains(['-', '/', ':']))
                .map(|number| -number)
        };
        let date = |text: &str| {
            if text.starts_with(' ') {
                return None;
            }
            let formats = ["%d %B %Y", "%B %d, %Y", "%Y-%m-%d", "%m/%d/%Y"];
            let date =
                formats.iter().find_map(|format| NaiveDate::parse_from_str(text, format).ok());
            // "March 2024" must not pass for the 20th of a year 24.
            date.filter(|date| date.year() > 1900)
                .map(|date| f64::from(date.num_days_from_ce() - EXCEL_DATE_BASE))
        };
        let with_time = || {
            let (day, time) = text.split_at(text[..text.find(':')?].rfind(' ')?);
            Some(date(day)? + parse_time_of_day(time.trim())?)
        };
        self.cast_number_unchecked(text)
            .or_else(in_brackets)
            .or_else(|| date(text))
            .or_else(with_time)
    }

    pub(super) fn with_dates(
        &mut self,
        function: &Function,
        args: &[Node],
        cell: CellReferenceIndex,
    ) -> Outcome {
        let mut args = args.to_vec();
        for arg in args.iter_mut().take(date_count(function)) {
            let mut day = match self.argument(arg, cell)? {
                CalcResult::Boolean(_) => continue,
                value => self.cast_to_number(value, cell)?,
            };
            if (0.0..FIRST_OF_MARCH_1900).contains(&day) {
                let (month, date) = if day < 32.0 { (1.0, day) } else { (2.0, day - 31.0) };
                match function {
                    Year => return Ok(CalcResult::Number(1900.0)),
                    Month => return Ok(CalcResult::Number(month)),
                    Day => return Ok(CalcResult::Number(date.floor())),
                    Weekday => day += 70.0,
                    Hour | Minute | Second => {}
                    _ => return Err(self.give_up(EARLY, cell)),
                }
            }
            *arg = Node::NumberKind(day);
        }
        if let (Yearfrac, [Node::NumberKind(a), Node::NumberKind(b), rest @ ..]) =
            (function, &args[..])
        {
            let basis = rest.first().map_or(Ok(0.0), |arg| self.get_number_no_bools(arg, cell))?;
            if let Some(years) =
                years_between(a.min(*b), a.max(*b), basis.floor()).filter(|_| rest.len() < 2)
            {
                return Ok(CalcResult::Number(years));
            }
        }
        Ok(self.evaluate_function(function, &args, cell))
    }

    pub(super) fn date(&mut self, args: &[Node], cell: CellReferenceIndex) -> Outcome {
        match self.evaluate_function(&Date, args, cell) {
            CalcResult::Number(day) if day <= FIRST_OF_MARCH_1900 => Err(self.give_up(EARLY, cell)),
            result => Ok(result),
        }
    }

    /// `DATEVALUE` and `TIMEVALUE`.
    pub(super) fn date_in_text(
        &mut self,
        function: &Function,
        args: &[Node],
        cell: CellReferenceIndex,
    ) -> Outcome {
        let result = self.evaluate_function(function, args, cell);
        let text = match self.argument(&args[0], cell)? {
            CalcResult::String(text) if result.is_error() || has_day_first(&text) => text,
            _ => return Ok(result),
        };
        let moment = self
            .cast_number(&text)
            .filter(|_| self.cast_number_unchecked(&text).is_none() && !text.contains('('));
        let moment = moment.ok_or(error(Error::VALUE, cell))?;
        Ok(CalcResult::Number(if *function == Datevalue { moment.floor() } else { moment.fract() }))
    }
}
