//! The functions that the engine lacks or gets wrong: each is mended, replaced or refused.

use super::dates::date_count;
use super::evaluation::error;
use super::lookups::Along;
use crate::Model;
use crate::calc_result::CalcResult;
use crate::expressions::parser::{ArrayNode, Node};
use crate::expressions::token::Error;
use crate::expressions::types::CellReferenceIndex;
use crate::functions::Function::{self, *};

/// A result, or the error that ended a function early.
pub(super) type Outcome = Result<CalcResult, CalcResult>;

impl Model<'_> {
    /// Applies a function to arguments that are already values, ranges or arrays.
    pub(super) fn apply(
        &mut self,
        function: &Function,
        args: &[Node],
        cell: CellReferenceIndex,
    ) -> CalcResult {
        if args.contains(&Node::EmptyArgKind) {
            let filled = self.with_defaults(function, args, cell);
            if filled != args {
                return self.apply(function, &filled, cell);
            }
        }
        let outcome = match (function, args.len()) {
            (Match, 2..=3) => self.match_(args, cell),
            (Vlookup, 3..=4) => self.table_lookup(Along::Column, args, cell),
            (Hlookup, 3..=4) => self.table_lookup(Along::Row, args, cell),
            (Lookup, 2..=3) => self.lookup(args, cell),
            (Xlookup, 3..=6) => self.xlookup(args, cell),
            (Xmatch, 2..=4) => self.xmatch(args, cell),
            (Countif, 2) => self.count_if(args, cell),
            (Countifs, count @ 2..) if count % 2 == 0 => self.count_if(args, cell),
            (Countblank, 1) => self.count_if(&[args[0].clone(), Node::StringKind("".into())], cell),
            (Sumif | Averageif, 2..=3) => {
                let numbers = args.get(2).filter(|arg| **arg != Node::EmptyArgKind);
                self.total_if(function, numbers.unwrap_or(&args[0]), &args[..2], cell)
            }
            (Sumifs | Averageifs | Maxifs | Minifs, count @ 3..) if count % 2 == 1 => {
                self.total_if(function, &args[0], &args[1..], cell)
            }
            (Subtotal, 2..) => self.subtotal(args, cell),
            (Concat | Concatenate, 1..) => self.join("", true, args, cell),
            (Textjoin, 3..) => self.textjoin(args, cell),
            (Text, 2) => self.text(args, cell),
            (Fixed | Dollar, 1..) => self.rounded_first(function, args, cell),
            (Value, 1) => self.get_number_no_bools(&args[0], cell).map(CalcResult::Number),
            (And | Or, _) => self.without_errors(function, args, cell),
            (Date, _) => self.date(args, cell),
            (Datevalue | Timevalue, 1) => self.date_in_text(function, args, cell),
            _ if date_count(function) > 0 => self.with_dates(function, args, cell),
            (Stdev | StDevS | StDevP | StDevPCompat | Stdeva | Stdevpa | Devsq, 1..)
            | (VarCompat | VarS | VarP | VarPCompat | VarA | VarpA, 1..) => {
                self.spread(function, args, cell)
            }
            (Correl | Pearson | Rsq | Slope | Intercept | Steyx, 2)
            | (CovarCompat | CovarianceP | CovarianceS, 2)
            | (Forecast | ForecastLinear, 3) => self.of_pairs(function, args, cell),
            (Linest | Logest | Trend | Growth, 2..) => self.regression(function, args, cell),
            // They tell of things that the engine is not given.
            (Cell | Info | Formulatext | Sheet | Sheets, _) => {
                let name = function.to_localized_name(self.language);
                Err(self.give_up(&format!("the engine lacks the function {name}"), cell))
            }
            _ => Ok(self.delegate(function, args, cell)),
        };
        outcome.unwrap_or_else(|error| error)
    }

    pub(super) fn argument(&mut self, arg: &Node, cell: CellReferenceIndex) -> Outcome {
        match self.evaluate_node_in_context(arg, cell) {
            error @ CalcResult::Error { .. } => Err(error),
            value => Ok(value),
        }
    }

    /// The result of the engine's own function, unless that may be wrong.
    fn delegate(
        &mut self,
        function: &Function,
        args: &[Node],
        cell: CellReferenceIndex,
    ) -> CalcResult {
        let result = self.evaluate_function(function, args, cell);
        let CalcResult::Error { error: kind @ (Error::VALUE | Error::NUM | Error::REF), .. } =
            &result
        else {
            return result;
        };
        match (function, kind) {
            (Indirect, Error::REF) => {
                self.give_up("the text of its INDIRECT is not an address in this workbook", cell)
            }
            (Irr | Xirr, Error::NUM) if self.changes_sign(&args[0], cell) => {
                CalcResult::new_error(Error::NIMPL, cell, "it finds no rate".into())
            }
            (Rate, Error::NUM) => {
                CalcResult::new_error(Error::NIMPL, cell, "it finds no rate".into())
            }
            _ => result,
        }
    }

    fn changes_sign(&mut self, arg: &Node, cell: CellReferenceIndex) -> bool {
        let source = self.evaluate_node_in_context(arg, cell);
        let values = self.used_grid(source).concat();
        let has = |sign: f64| {
            values.iter().any(|value| matches!(value, ArrayNode::Number(n) if n * sign > 0.0))
        };
        has(1.0) && has(-1.0)
    }

    /// An argument that is left empty has its default, where the engine would take it for 0.
    fn with_defaults(
        &mut self,
        function: &Function,
        args: &[Node],
        cell: CellReferenceIndex,
    ) -> Vec<Node> {
        let mut args = args.to_vec();
        for index in 0..args.len() {
            let default = match (function, index) {
                _ if args[index] != Node::EmptyArgKind => continue,
                (Offset, 3) | (Take, 1) => {
                    self.evaluate_node_with_reference(&args[0], cell).shape().0
                }
                (Offset, 4) | (Take, 2) => {
                    self.evaluate_node_with_reference(&args[0], cell).shape().1
                }
                (Address, 2 | 3) | (Sort, 1 | 2) | (Textafter | Textbefore, 2) => 1,
                (Linest | Logest, 2) | (Trend | Growth, 3) => 1,
                (Sortby, _) if index % 2 == 0 => 1,
                (Ddb, 4) | (Vdb, 5) | (Dollar | Fixed, 1) => 2,
                (Db, 4) => 12,
                _ => continue,
            };
            args[index] = Node::NumberKind(default as f64);
        }
        args
    }

    /// `AND` and `OR` fail if any value is an error, also after one that decides them.
    fn without_errors(
        &mut self,
        function: &Function,
        args: &[Node],
        cell: CellReferenceIndex,
    ) -> Outcome {
        for arg in args {
            let source = self.argument(arg, cell)?;
            for value in self.used_grid(source).into_iter().flatten() {
                if let ArrayNode::Error(kind) = value {
                    return Err(error(kind, cell));
                }
            }
        }
        Ok(self.evaluate_function(function, args, cell))
    }

    /// `FIXED` and `DOLLAR` round as `ROUND` does.
    fn rounded_first(
        &mut self,
        function: &Function,
        args: &[Node],
        cell: CellReferenceIndex,
    ) -> Outcome {
        let mut args = args.to_vec();
        let digits = args.get(1).cloned().unwrap_or(Node::NumberKind(2.0));
        let rounded = self.evaluate_function(&Round, &[args[0].clone(), digits], cell);
        args[0] = Node::NumberKind(self.cast_to_number(rounded, cell)?);
        Ok(self.evaluate_function(function, &args, cell))
    }
}
