//! Spreads and regressions. The engine sums squares, and so loses every digit of numbers that are
//! large and close together, such as timestamps.

use super::corrections::Outcome;
use super::evaluation::error;
use super::values::Grid;
use crate::Model;
use crate::calc_result::CalcResult;
use crate::expressions::parser::{ArrayNode, Node};
use crate::expressions::token::Error;
use crate::expressions::types::CellReferenceIndex;
use crate::functions::Function::{self, *};

/// Up to this ratio of size to spread, a regression keeps seven digits.
const MAX_CLOSENESS: f64 = 1e4;

fn number(value: &ArrayNode) -> Option<f64> {
    match value {
        ArrayNode::Number(number) => Some(*number),
        _ => None,
    }
}

fn are_close<'a>(values: impl Iterator<Item = &'a ArrayNode> + Clone) -> bool {
    let numbers = values.filter_map(number);
    let ends = numbers.clone().reduce(f64::min).zip(numbers.reduce(f64::max));
    ends.is_some_and(|(least, most)| least < most && (most - least) * MAX_CLOSENESS < most.abs())
}

impl Model<'_> {
    /// A variance, a standard deviation or `DEVSQ`.
    pub(super) fn spread(
        &mut self,
        function: &Function,
        args: &[Node],
        cell: CellReferenceIndex,
    ) -> Outcome {
        let counts_all = matches!(function, Stdeva | Stdevpa | VarA | VarpA);
        let mut numbers = Vec::new();
        for arg in args {
            let source = self.argument(arg, cell)?;
            if !matches!(source, CalcResult::Range { .. }) {
                numbers.push(self.cast_to_number(source, cell)?);
                continue;
            }
            for value in self.used_grid(source).into_iter().flatten() {
                match value {
                    ArrayNode::Number(number) => numbers.push(number),
                    ArrayNode::Boolean(value) if counts_all => numbers.push(value.into()),
                    ArrayNode::String(_) if counts_all => numbers.push(0.0),
                    ArrayNode::Error(kind) => return Err(error(kind, cell)),
                    _ => {}
                }
            }
        }
        let count = numbers.len() as f64;
        let offsets = || numbers.iter().map(|number| number - numbers[0]);
        let mean = offsets().sum::<f64>() / count;
        let squares: f64 = offsets().map(|offset| (offset - mean).powi(2)).sum();
        let divisor = match function {
            Devsq if numbers.is_empty() => return Err(error(Error::NUM, cell)),
            Devsq => 1.0,
            StDevP | StDevPCompat | Stdevpa | VarP | VarPCompat | VarpA => count,
            _ => count - 1.0,
        };
        match function {
            _ if divisor < 1.0 => Err(error(Error::DIV, cell)),
            Stdev | StDevS | StDevP | StDevPCompat | Stdeva | Stdevpa => {
                Ok(CalcResult::Number((squares / divisor).sqrt()))
            }
            _ => Ok(CalcResult::Number(squares / divisor)),
        }
    }

    /// A function of two series, which end its arguments. It gets them moved close to zero.
    pub(super) fn of_pairs(
        &mut self,
        function: &Function,
        args: &[Node],
        cell: CellReferenceIndex,
    ) -> Outcome {
        let ys = self.series(&args[args.len() - 2], cell)?;
        let xs = self.series(&args[args.len() - 1], cell)?;
        if ys.len() != xs.len() {
            return Err(error(Error::NA, cell));
        }
        // A pair counts only if both are numbers.
        let (ys, xs): (Vec<_>, Vec<_>) =
            ys.into_iter().zip(xs).filter_map(|(y, x)| y.zip(x)).unzip();
        let (&y_start, &x_start) = ys.first().zip(xs.first()).ok_or(error(Error::DIV, cell))?;
        let [ys, xs] = [&ys, &xs].map(|numbers| {
            Node::ArrayKind(vec![
                numbers.iter().map(|each| ArrayNode::Number(each - numbers[0])).collect(),
            ])
        });
        let x = match function {
            Forecast | ForecastLinear => self.get_number(&args[0], cell)?,
            Intercept => 0.0,
            _ => return Ok(self.evaluate_function(function, &[ys, xs], cell)),
        };
        let y = self.evaluate_function(&Forecast, &[Node::NumberKind(x - x_start), ys, xs], cell);
        Ok(CalcResult::Number(self.cast_to_number(y, cell)? + y_start))
    }

    fn series(
        &mut self,
        arg: &Node,
        cell: CellReferenceIndex,
    ) -> Result<Vec<Option<f64>>, CalcResult> {
        let source = self.argument(arg, cell)?;
        let read = |value| match value {
            ArrayNode::Error(kind) => Err(error(kind, cell)),
            value => Ok(number(&value)),
        };
        self.grid(source).into_iter().flatten().map(read).collect()
    }

    /// `LINEST`, `LOGEST`, `TREND` and `GROWTH`.
    pub(super) fn regression(
        &mut self,
        function: &Function,
        args: &[Node],
        cell: CellReferenceIndex,
    ) -> Outcome {
        let (ys, xs) = (self.argument(&args[0], cell)?, self.argument(&args[1], cell)?);
        let (height, width) = ys.shape();
        let xs: Grid = match xs {
            CalcResult::EmptyArg => {
                let position = |row, column| ArrayNode::Number((row * width + column + 1) as f64);
                (0..height)
                    .map(|row| (0..width).map(|column| position(row, column)).collect())
                    .collect()
            }
            xs => self.grid(xs),
        };
        let has_close_series = match height {
            1 => xs.iter().any(|row| are_close(row.iter())),
            _ => (0..xs[0].len()).any(|column| are_close(xs.iter().map(|row| &row[column]))),
        };
        if has_close_series {
            return Err(
                self.give_up("its x values are too large and close together for the engine", cell)
            );
        }
        let mut args = args.to_vec();
        args[1] = Node::ArrayKind(xs);
        Ok(self.evaluate_function(function, &args, cell))
    }
}
