//! `MATCH`, `VLOOKUP` and their kin. The engine's own choose wrongly among equal keys, and are
//! misled by empty cells, headings and errors.

use std::cmp::Ordering;

use super::cells::{Cells, lower_case};
use super::corrections::Outcome;
use super::criteria::wildcards;
use super::evaluation::error;
use super::values::compare_alike;
use crate::Model;
use crate::calc_result::CalcResult;
use crate::cast::calc_result_to_array_node;
use crate::expressions::parser::{ArrayNode, Node};
use crate::expressions::token::Error;
use crate::expressions::types::CellReferenceIndex;

/// The direction in which a lookup searches.
#[derive(Clone, Copy)]
pub(super) enum Along {
    Column,
    Row,
}

impl Along {
    fn of(source: &CalcResult) -> Self {
        let (height, width) = source.shape();
        if width > height { Self::Row } else { Self::Column }
    }

    fn across(self) -> Self {
        match self {
            Self::Column => Self::Row,
            Self::Row => Self::Column,
        }
    }

    fn length(self, source: &CalcResult) -> usize {
        match self {
            Self::Column => source.shape().0,
            Self::Row => source.shape().1,
        }
    }

    /// The column or the row at `index`, if there is one.
    fn line(self, source: &CalcResult, index: usize) -> Option<CalcResult> {
        (index < self.across().length(source)).then(|| match (source, self) {
            (&CalcResult::Range { mut left, mut right }, Self::Column) => {
                left.column += index as i32;
                right.column = left.column;
                CalcResult::Range { left, right }
            }
            (&CalcResult::Range { mut left, mut right }, Self::Row) => {
                left.row += index as i32;
                right.row = left.row;
                CalcResult::Range { left, right }
            }
            (CalcResult::Array(grid), Self::Column) => {
                CalcResult::Array(grid.iter().map(|row| vec![row[index].clone()]).collect())
            }
            (CalcResult::Array(grid), Self::Row) => CalcResult::Array(vec![grid[index].clone()]),
            (value, _) => value.clone(),
        })
    }
}

impl Model<'_> {
    pub(super) fn match_(&mut self, args: &[Node], cell: CellReferenceIndex) -> Outcome {
        let (wanted, keys) = (self.wanted(&args[0], cell)?, self.argument(&args[1], cell)?);
        let order = args.get(2).map_or(Ok(1.0), |arg| self.get_number(arg, cell))?;
        if keys.shape().0 > 1 && keys.shape().1 > 1 {
            return Err(error(Error::NA, cell));
        }
        let keys = self.cells(keys);
        let position = match order.partial_cmp(&0.0) {
            Some(Ordering::Greater) => find_ascending(&keys, &wanted),
            Some(Ordering::Less) => find_descending(&keys, &wanted),
            _ => find_exact(&keys, &wanted),
        };
        Ok(CalcResult::Number(position.ok_or(error(Error::NA, cell))? as f64 + 1.0))
    }

    /// `VLOOKUP` and `HLOOKUP`.
    pub(super) fn table_lookup(
        &mut self,
        along: Along,
        args: &[Node],
        cell: CellReferenceIndex,
    ) -> Outcome {
        let (wanted, table) = (self.wanted(&args[0], cell)?, self.argument(&args[1], cell)?);
        if matches!(table, CalcResult::String(_)) {
            return Err(error(Error::VALUE, cell));
        }
        let index = (self.get_number(&args[2], cell)? as usize).checked_sub(1);
        let is_sorted = args.get(3).map_or(Ok(true), |arg| self.get_boolean(arg, cell))?;
        let keys = self.cells(along.line(&table, 0).ok_or(error(Error::NA, cell))?);
        let find = if is_sorted { find_ascending } else { find_exact };
        let position = find(&keys, &wanted).ok_or(error(Error::NA, cell))?;
        let results = along.line(&table, index.ok_or(error(Error::VALUE, cell))?);
        let found = results.and_then(|results| along.across().line(&results, position));
        Ok(self.first_value(found.ok_or(error(Error::REF, cell))?, cell))
    }

    pub(super) fn lookup(&mut self, args: &[Node], cell: CellReferenceIndex) -> Outcome {
        let (wanted, table) = (self.wanted(&args[0], cell)?, self.argument(&args[1], cell)?);
        let along = Along::of(&table);
        let results = match args.get(2) {
            Some(arg) => Some(self.argument(arg, cell)?),
            None => along.line(&table, along.across().length(&table).saturating_sub(1)),
        };
        let keys = self.cells(along.line(&table, 0).ok_or(error(Error::NA, cell))?);
        let (position, results) =
            find_ascending(&keys, &wanted).zip(results).ok_or(error(Error::NA, cell))?;
        match Along::of(&results).across().line(&results, position) {
            Some(found) if !found.is_several() => Ok(self.first_value(found, cell)),
            _ => Err(self.give_up("the two ranges of its LOOKUP differ in size", cell)),
        }
    }

    pub(super) fn xlookup(&mut self, args: &[Node], cell: CellReferenceIndex) -> Outcome {
        let (keys, results) = (self.argument(&args[1], cell)?, self.argument(&args[2], cell)?);
        let is_row = keys.shape().0 == 1 && (keys.shape().1 > 1 || results.shape().0 > 1);
        let along = if is_row { Along::Row } else { Along::Column };
        if along.length(&keys) != along.length(&results) {
            return Err(error(Error::VALUE, cell));
        }
        let position = self.find(&args[0], keys, args.get(4..).unwrap_or_default(), cell)?;
        match (position.and_then(|position| along.across().line(&results, position)), args.get(3)) {
            (Some(found), _) => Ok(found),
            (None, None | Some(Node::EmptyArgKind)) => Err(error(Error::NA, cell)),
            (None, Some(fallback)) => Ok(self.evaluate_node_with_reference(fallback, cell)),
        }
    }

    pub(super) fn xmatch(&mut self, args: &[Node], cell: CellReferenceIndex) -> Outcome {
        let keys = self.argument(&args[1], cell)?;
        let position = self.find(&args[0], keys, &args[2..], cell)?;
        Ok(CalcResult::Number(position.ok_or(error(Error::NA, cell))? as f64 + 1.0))
    }

    /// The search of `XLOOKUP` and `XMATCH`, whose `modes` say what matches and where to begin.
    fn find(
        &mut self,
        wanted: &Node,
        keys: CalcResult,
        modes: &[Node],
        cell: CellReferenceIndex,
    ) -> Result<Option<usize>, CalcResult> {
        let wanted = self.wanted(wanted, cell)?;
        let mut mode = |index: usize, default| match modes.get(index) {
            None | Some(Node::EmptyArgKind) => Ok(default),
            Some(arg) => self.get_number(arg, cell).map(|number| number as i32),
        };
        let (matching, direction) = (mode(0, 0)?, mode(1, 1)?);
        let (height, width) = keys.shape();
        if height.min(width) > 1
            || !(-1..=3).contains(&matching)
            || !matches!(direction, -2 | -1 | 1 | 2)
        {
            return Err(error(Error::VALUE, cell));
        }
        let keys = self.cells(keys);
        if matching == 3 {
            return Err(self.give_up("the engine cannot look up a regular expression", cell));
        }
        if direction.abs() == 2 {
            let order = if direction > 0 { Ordering::Less } else { Ordering::Greater };
            let mut pairs = keys.values.windows(2).filter(|pair| pair[1] != ArrayNode::Empty);
            if matching == 2 || !pairs.all(|pair| compare(&pair[0], &pair[1]) == order) {
                return Err(self.give_up("its binary search has unsorted or repeated keys", cell));
            }
        }
        if (matching, direction) == (0, 1) && wanted != ArrayNode::Empty {
            return Ok(keys.first_position(&wanted));
        }
        // The empty cells that were left out count too, and only their ends can be found.
        let left_out = keys.values.len()..height * width;
        let ends = left_out.clone().take(1).chain(left_out.rev().take(1));
        let mut candidates: Vec<_> = keys.values.iter().enumerate().collect();
        candidates.extend(ends.map(|position| (position, &ArrayNode::Empty)));
        if direction < 0 {
            candidates.reverse();
        }
        let mut candidates = candidates.into_iter();
        let found = match (matching, wildcards(&wanted)) {
            (2, Some(pattern)) => candidates.find(|(_, key)| pattern(key)),
            (-1, _) => candidates
                .filter(|(_, key)| compare(key, &wanted).is_le())
                .min_by(|a, b| compare(b.1, a.1)),
            (1, _) => candidates
                .filter(|(_, key)| !matches!(key, ArrayNode::Error(_)))
                .filter(|(_, key)| compare(key, &wanted).is_ge())
                .min_by(|a, b| compare(a.1, b.1)),
            _ => candidates.find(|(_, key)| **key == wanted),
        };
        Ok(found.map(|(position, _)| position))
    }

    fn wanted(&mut self, arg: &Node, cell: CellReferenceIndex) -> Result<ArrayNode, CalcResult> {
        self.argument(arg, cell).map(|value| lower_case(calc_result_to_array_node(value)))
    }
}

/// The order of any two values.
fn compare(a: &ArrayNode, b: &ArrayNode) -> Ordering {
    let rank = |value: &ArrayNode| match value {
        ArrayNode::Number(_) => 0,
        ArrayNode::String(_) => 1,
        ArrayNode::Boolean(_) => 2,
        ArrayNode::Empty => 3,
        ArrayNode::Error(_) => 4,
    };
    compare_alike(a, b).unwrap_or_else(|| rank(a).cmp(&rank(b)))
}

fn find_exact(keys: &Cells, wanted: &ArrayNode) -> Option<usize> {
    match wildcards(wanted) {
        Some(pattern) => keys.values.iter().position(pattern),
        None => keys.first_position(wanted),
    }
}

/// The last key that is not greater, by a binary search that passes over keys of other types.
fn find_ascending(keys: &Cells, wanted: &ArrayNode) -> Option<usize> {
    let order = |position: usize| compare_alike(&keys.values[position], wanted);
    let (mut low, mut high, mut found) = (0, keys.values.len(), None);
    while low < high {
        let middle = (low + high - 1) / 2;
        match (middle..high).find_map(|position| Some((position, order(position)?))) {
            Some((position, Ordering::Less)) => (found, low) = (Some(position), position + 1),
            Some((position, Ordering::Equal)) => {
                let alike = (position..high).filter_map(|next| Some((next, order(next)?)));
                return alike.take_while(|(_, order)| order.is_eq()).last().map(|(last, _)| last);
            }
            _ => high = middle,
        }
    }
    found
}

fn find_descending(keys: &Cells, wanted: &ArrayNode) -> Option<usize> {
    let mut found = None;
    for (position, key) in keys.values.iter().enumerate() {
        match compare_alike(key, wanted) {
            Some(Ordering::Equal) => return Some(position),
            Some(Ordering::Greater) => found = Some(position),
            Some(Ordering::Less) => break,
            None => {}
        }
    }
    found
}
