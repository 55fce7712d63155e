//! What each function takes for each of its arguments.

use crate::expressions::parser::static_analysis::{Signature, get_function_args_signature};
use crate::functions::Function::{self, *};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Parameter {
    /// One value. Given several, the function is applied to each.
    Value,
    /// One of the things that the function may return, such as a branch of `IF`.
    Choice,
    /// A range. Only an array formula may compute one from others, as in `SUM(A1:A9 * B1:B9)`.
    Range,
    /// A range or an array, which any formula may compute, as in `SUMPRODUCT(A1:A9 * B1:B9)`.
    Array,
}

/// Whether a function decides for itself which arguments to evaluate, and how often.
pub(super) fn is_lazy(function: &Function) -> bool {
    matches!(function, If | Iferror | Ifna | Isomitted) || binds_variables(function)
}

fn binds_variables(function: &Function) -> bool {
    matches!(function, Let | Lambda | Map | Reduce | Scan | Bycol | Byrow | Makearray)
}

pub(super) fn parameters(function: &Function, count: usize) -> Vec<Parameter> {
    let signature = get_function_args_signature(function, count);
    let parameter = |index: usize| {
        let is_odd = index % 2 == 1;
        let takes_many = match function {
            _ if binds_variables(function) => true,
            If | Iferror | Ifna | Choose if index > 0 => return Parameter::Choice,
            Ifs if is_odd => return Parameter::Choice,
            Switch if index > 0 && (!is_odd || index + 1 == count) => return Parameter::Choice,
            Filter if index == 2 => return Parameter::Choice,
            Xlookup if index == 3 => return Parameter::Choice,
            Countif | Countifs | Sumif | Averageif => !is_odd,
            Sumifs | Averageifs | Maxifs | Minifs => is_odd || index == 0,
            Match | Xmatch | Vlookup | Hlookup => index == 1,
            Lookup | Xlookup => index == 1 || index == 2,
            Workday | Networkdays => index == 2,
            WorkdayIntl | NetworkdaysIntl => index == 3,
            Choosecols | Chooserows | Imsum | Improduct => true,
            Sort => index < 3,
            Textjoin => index != 1,
            Textafter | Textbefore => index == 1,
            Daverage | Dcount | Dcounta | Dget | Dmax | Dmin | Dproduct | Dstdev | Dstdevp
            | Dsum | Dvar | Dvarp => !is_odd,
            _ => matches!(signature.get(index), Some(Signature::Vector)),
        };
        match takes_many {
            true if computes_arrays(function) => Parameter::Array,
            true => Parameter::Range,
            false => Parameter::Value,
        }
    };
    (0..count).map(parameter).collect()
}

#[rustfmt::skip]
fn computes_arrays(function: &Function) -> bool {
    binds_variables(function) || matches!(
        function,
        Sumproduct | Sumx2my2 | Sumx2py2 | Sumxmy2 | Mmult | Mdeterm | Minverse | Frequency
            | Index | Lookup | Xlookup | Xmatch | Rows | Columns
            | Correl | Pearson | Rsq | Slope | Intercept | Steyx | Forecast | ForecastLinear
            | CovarCompat | CovarianceP | CovarianceS | Linest | Logest | Trend | Growth
            | Filter | Sort | Sortby | Unique | Take | Drop | Expand | Choosecols | Chooserows
            | Hstack | Vstack | Tocol | Torow | Wrapcols | Wraprows | Textsplit | Arraytotext
    )
}

/// Whether a function must be given its arrays as ranges: many refuse an array, or skip it.
pub(super) fn needs_ranges(function: &Function) -> bool {
    let reads_arrays = matches!(
        function,
        Sum | Match | Vlookup | Hlookup | Concat | Textjoin | Transpose | Trimrange
    );
    let asks_what_it_is = matches!(function, Row | Column | Offset | Isref | Type | Areas);
    let excel_refuses_arrays = matches!(
        function,
        Countblank
            | Countif
            | Countifs
            | Sumif
            | Sumifs
            | Averageif
            | Averageifs
            | Maxifs
            | Minifs
            | Subtotal
    );
    !(reads_arrays || asks_what_it_is || excel_refuses_arrays || computes_arrays(function))
}

/// Whether a function's range may end at the last cell of the sheet, so that `A:A` is quick.
#[rustfmt::skip]
pub(super) fn skips_empty_cells(function: &Function) -> bool {
    matches!(
        function,
        Sum | Product | Min | Max | Average | Count | Counta | Median | Large | Small | Npv
            | ModeCompat | ModeSingl | RankCompat | RankEq | RankAvg
            | PercentileCompat | PercentileInc | PercentileExc
            | QuartileCompat | QuartileInc | QuartileExc
    )
}
