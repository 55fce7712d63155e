//! How Excel adds, compares and spells values.

use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::calc_result::CalcResult;
use crate::expressions::parser::ArrayNode;
use crate::number_format::to_excel_precision;

pub(super) type Grid = Vec<Vec<ArrayNode>>;

/// The most characters that a cell holds.
pub(super) const MAX_TEXT: usize = 32_767;
/// The most characters that a number takes as text before it gets an exponent.
const MAX_PLAIN_NUMBER: usize = 20;

impl CalcResult {
    /// Its rows and columns.
    pub(super) fn shape(&self) -> (usize, usize) {
        match self {
            Self::Range { left, right } => {
                ((right.row - left.row + 1) as usize, (right.column - left.column + 1) as usize)
            }
            Self::Array(grid) => (grid.len(), grid.first().map_or(0, Vec::len)),
            _ => (1, 1),
        }
    }

    pub(super) fn is_several(&self) -> bool {
        self.shape() != (1, 1)
    }
}

/// A sum in which only rounding is left is zero, so that two totals that balance differ by nothing.
pub(crate) fn add(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let is_rounding = sum.abs() < a.abs() * 8.0 * f64::EPSILON && sum.fract() != 0.0;
    if is_rounding { 0.0 } else { sum }
}

/// Rounds down what the first 15 digits say.
pub(crate) fn floor(number: f64) -> f64 {
    let is_whole = compare_numbers(number, number.round()).is_eq();
    if is_whole { number.round() } else { number.floor() }
}

/// Compares the first 15 digits.
pub(crate) fn compare_numbers(a: f64, b: f64) -> Ordering {
    let is_close = a != b && (a - b).abs() < a.abs() * 1e-13;
    let round = |number| if is_close { to_excel_precision(number, 15) } else { number };
    round(a).partial_cmp(&round(b)).unwrap_or(Ordering::Equal)
}

/// Alphabetical order: case is ignored, signs come first, and accents only break a tie.
pub(crate) fn compare_texts(a: &str, b: &str) -> Ordering {
    fn lower(text: &str) -> impl Iterator<Item = char> + '_ {
        text.chars().flat_map(char::to_lowercase)
    }
    let rank = |letter: char| (letter.is_alphanumeric(), letter);
    if a.is_ascii() && b.is_ascii() {
        let rank = |byte: u8| rank(byte.to_ascii_lowercase().into());
        return a.bytes().map(rank).cmp(b.bytes().map(rank));
    }
    let bare = |text| lower(text).nfd().filter(|letter| !is_combining_mark(*letter)).map(rank);
    bare(a).cmp(bare(b)).then_with(|| lower(a).cmp(lower(b)))
}

/// The order of two values, if they are of one type.
pub(super) fn compare_alike(a: &ArrayNode, b: &ArrayNode) -> Option<Ordering> {
    match (a, b) {
        (ArrayNode::Number(a), ArrayNode::Number(b)) => Some(compare_numbers(*a, *b)),
        (ArrayNode::String(a), ArrayNode::String(b)) => Some(compare_texts(a, b)),
        (ArrayNode::Boolean(a), ArrayNode::Boolean(b)) => Some(a.cmp(b)),
        _ => None,
    }
}

/// A number where text is wanted, as in `"Total: " & A1`.
pub(crate) fn number_to_text(number: f64) -> String {
    // Adding zero takes the sign from a negative zero.
    let number = to_excel_precision(number, 15) + 0.0;
    if number.abs().to_string().len() <= MAX_PLAIN_NUMBER {
        return number.to_string();
    }
    let scientific = format!("{number:E}");
    let (digits, exponent) = scientific.split_once('E').unwrap_or_default();
    format!("{digits}E{:+03}", exponent.parse().unwrap_or(0))
}
