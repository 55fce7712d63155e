//! Numbers, plurals and relative times.
//!
//! ICU4X's currency, percent and compact formatters round as they see fit. So the digits are
//! rounded and formatted here, and those formatters supply only what stands around them.

use fixed_decimal::{Decimal, Sign, SignDisplay, SignedRoundingMode, UnsignedRoundingMode};
use icu_decimal::options::GroupingStrategy;
use icu_decimal::{CompactDecimalFormatter, DecimalFormatter};
use icu_experimental::dimension::currency::CurrencyType;
use icu_experimental::dimension::currency::formatter::CurrencyFormatter;
use icu_experimental::dimension::currency::options::{CurrencyFormatterOptions, CurrencyUsage};
use icu_experimental::dimension::percent::formatter::PercentFormatter;
use icu_experimental::dimension::percent::options::Display;
use icu_experimental::dimension::provider::currency::fractions::CurrencyFractionsV1;
use icu_experimental::provider::Baked;
use icu_experimental::relativetime::options::Numeric;
use icu_experimental::relativetime::{RelativeTimeFormatter, RelativeTimeFormatterOptions};
use icu_locale::Locale;
use icu_plurals::PluralRules;
use icu_provider::{DataProvider, DataRequest, DataResponse};
use serde::Deserialize;
use writeable::Writeable;

use super::{LONGEST_NAME, Parts, locale, refused};
use crate::services::{Answer, Call, Result};

/// Well within the 16 bits in which ICU4X counts digits.
const LONGEST_NUMBER: usize = 10_000;

/// The resolved options of any of the three formatters.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Options {
    locale: String,
    numbering_system: Option<String>,
    style: String,
    currency: String,
    currency_display: String,
    currency_sign: String,
    minimum_integer_digits: u8,
    minimum_fraction_digits: u8,
    maximum_fraction_digits: Option<u8>,
    minimum_significant_digits: u8,
    maximum_significant_digits: Option<u8>,
    use_grouping: String,
    compact_display: Option<String>,
    sign_display: String,
    rounding_mode: String,
    trailing_zero_display: String,
    r#type: String,
    numeric: String,
    unit: String,
}

impl Options {
    fn locale(&self) -> Result<Locale> {
        locale(&self.locale, &[("nu", self.numbering_system.as_deref())])
    }

    fn round(&self, mut value: Decimal) -> Decimal {
        use {SignedRoundingMode as Signed, UnsignedRoundingMode as Unsigned};
        let mode = match &*self.rounding_mode {
            "ceil" => Signed::Ceil,
            "floor" => Signed::Floor,
            "halfCeil" => Signed::HalfCeil,
            "halfFloor" => Signed::HalfFloor,
            "expand" => Signed::Unsigned(Unsigned::Expand),
            "trunc" => Signed::Unsigned(Unsigned::Trunc),
            "halfTrunc" => Signed::Unsigned(Unsigned::HalfTrunc),
            "halfEven" => Signed::Unsigned(Unsigned::HalfEven),
            _ => Signed::Unsigned(Unsigned::HalfExpand),
        };
        let place =
            |value: &Decimal, digits: u8| value.nonzero_magnitude_start() + 1 - i16::from(digits);
        let last = match (self.maximum_significant_digits, self.maximum_fraction_digits) {
            (Some(digits), _) => place(&value, digits),
            (None, Some(digits)) => -i16::from(digits),
            // Compact notation's own rule: whole numbers, but at least two digits.
            (None, None) => place(&value, 2).min(0),
        };
        value.round_with_mode(last, mode);
        value.absolute.trim_start();
        value.absolute.trim_end();
        if self.trailing_zero_display != "stripIfInteger" || value.nonzero_magnitude_end() < 0 {
            let last = match self.maximum_significant_digits {
                Some(_) => place(&value, self.minimum_significant_digits),
                None => -i16::from(self.minimum_fraction_digits),
            };
            value.absolute.pad_end(last);
        }
        value.absolute.pad_start(self.minimum_integer_digits.into());
        value
    }

    fn sign_of(&self, value: &Decimal) -> Sign {
        let display = match &*self.sign_display {
            "never" => SignDisplay::Never,
            "always" => SignDisplay::Always,
            "exceptZero" => SignDisplay::ExceptZero,
            "negative" => SignDisplay::Negative,
            _ => SignDisplay::Auto,
        };
        value.clone().with_sign_display(display).sign
    }

    fn grouping(&self) -> GroupingStrategy {
        match &*self.use_grouping {
            "never" => GroupingStrategy::Never,
            "always" => GroupingStrategy::Always,
            "min2" => GroupingStrategy::Min2,
            _ => GroupingStrategy::Auto,
        }
    }
}

fn parse(text: &str) -> Result<Decimal> {
    let value: Decimal =
        text.replace("e+", "e").parse().map_err(|_| refused(format!("Invalid number: {text}")))?;
    if value.magnitude_range().len() > LONGEST_NUMBER {
        Err(refused("The number has too many digits"))
    } else {
        Ok(value)
    }
}

fn currency(code: &str) -> Result<CurrencyType> {
    let value: icu_locale::extensions::unicode::Value = code.parse().map_err(refused)?;
    CurrencyType::try_from(&value).map_err(|_| refused(format!("Invalid currency code : {code}")))
}

pub(super) fn currency_digits(call: &mut Call<'_>) -> Result<Answer> {
    let fractions: DataResponse<CurrencyFractionsV1> =
        Baked.load(DataRequest::default()).map_err(refused)?;
    let currency = currency(&call.text(LONGEST_NAME)?)?;
    Answer::header(&fractions.payload.get().resolve(currency).digits)
}

pub(super) fn format(call: &mut Call<'_>) -> Result<Answer> {
    let (options, text): (Options, _) = (call.header()?, call.text(LONGEST_NUMBER)?);
    let locale = options.locale()?;
    // What is not finite takes the sign and the surroundings of an ordinary number.
    let (special, mut value) = match &*text {
        "NaN" => (Some(("nan", "NaN")), Decimal::from(0)),
        "Infinity" => (Some(("infinity", "∞")), Decimal::from(9)),
        "-Infinity" => (Some(("infinity", "∞")), Decimal::from(-9)),
        _ => (None, parse(&text)?),
    };
    if options.style == "percent" {
        value.multiply_pow10(2);
    }
    let (mut shown, compact) = match &options.compact_display {
        Some(display) => compacted(&options, &locale, display, &value)?,
        None => (options.round(value), None),
    };
    shown.sign = options.sign_of(&shown);

    let formatter =
        DecimalFormatter::try_new((&locale).into(), options.grouping().into()).map_err(refused)?;
    let mut body = Parts::default();
    let unsigned = shown.clone().with_sign(Sign::None);
    match special {
        Some((kind, symbol)) => body.push(kind, symbol),
        None => write_digits(&formatter, unsigned.clone(), options.grouping(), &mut body)?,
    }
    if let Some(sample) = &compact {
        body = surround(body, sample, "compact");
    }
    let (sample, kind) = match &*options.style {
        "currency" => (in_currency(&options, &locale, &shown, compact.is_some())?, "currency"),
        "percent" => {
            let display = if shown.sign == Sign::Positive {
                Display::ExplicitSign
            } else {
                Display::Standard
            };
            let percent =
                PercentFormatter::try_new((&locale).into(), display.into()).map_err(refused)?;
            let value = if shown.sign == Sign::Negative { &shown } else { &unsigned };
            (percent.format(value).to_string(), "percentSign")
        }
        _ => (formatter.format(&shown).to_string(), "literal"),
    };
    Answer::header(&surround(body, &sample, kind).pieces)
}

/// ICU4X leaves four digits ungrouped where the locale does, even when told always to group. It
/// groups five, so a zero is put in front and taken off again.
fn write_digits(
    formatter: &DecimalFormatter,
    mut value: Decimal,
    grouping: GroupingStrategy,
    parts: &mut Parts,
) -> Result<()> {
    let padded = grouping == GroupingStrategy::Always && *value.magnitude_range().end() == 3;
    if padded {
        value.absolute.pad_start(5);
    }
    formatter.format(&value).write_to_parts(parts).map_err(refused)?;
    if padded && let Some((_, digits)) = parts.pieces.first_mut() {
        *digits = digits.chars().skip(1).collect();
    }
    Ok(())
}

/// The rounded number that stands before "K" or "million", and the two together.
fn compacted(
    options: &Options,
    locale: &Locale,
    display: &str,
    value: &Decimal,
) -> Result<(Decimal, Option<String>)> {
    let create = if display == "long" {
        CompactDecimalFormatter::try_new_long
    } else {
        CompactDecimalFormatter::try_new_short
    };
    let formatter = create(locale.into(), options.grouping().into()).map_err(refused)?;
    let scaled = |magnitude| {
        let exponent = formatter.compact_exponent_for_magnitude(magnitude);
        let mut scaled = value.clone();
        scaled.multiply_pow10(-i16::from(exponent));
        (options.round(scaled), exponent)
    };
    // Rounding can carry into the next unit, as from 999.9K to 1M.
    let (first, exponent) = scaled(value.nonzero_magnitude_start());
    let magnitude = first.nonzero_magnitude_start() + i16::from(exponent);
    let (shown, exponent) = scaled(magnitude.max(value.nonzero_magnitude_start()));
    if exponent == 0 {
        return Ok((shown, None));
    }
    let unsigned = shown.clone().with_sign(Sign::None);
    let sample = formatter.format_with_exponent(&unsigned, exponent).map_err(refused)?.to_string();
    Ok((shown, Some(sample)))
}

/// The amount as the locale writes it.
fn in_currency(
    options: &Options,
    locale: &Locale,
    amount: &Decimal,
    compact: bool,
) -> Result<String> {
    let (preferences, code) = (locale.into(), currency(&options.currency)?);
    let mut usage = CurrencyFormatterOptions::default();
    if options.currency_sign == "accounting" {
        usage.usage = CurrencyUsage::Accounting;
    }
    let formatter = match &*options.currency_display {
        "narrowSymbol" => CurrencyFormatter::try_new_symbol_narrow(preferences, code, usage),
        "code" => CurrencyFormatter::try_new_code(preferences, code, usage),
        "name" => CurrencyFormatter::try_new_name(preferences, code),
        _ => CurrencyFormatter::try_new_symbol(preferences, code, usage),
    };
    let formatter = formatter.map_err(refused)?;
    let sample =
        if compact { Decimal::from(1_000_000).with_sign(amount.sign) } else { amount.clone() };
    Ok(formatter.format_fixed_decimal(&sample).to_string())
}

/// Puts `body` in the place of the digits of `sample`, whose words and symbols are of type `kind`.
fn surround(body: Parts, sample: &str, kind: &'static str) -> Parts {
    let mut parts = Parts::default();
    let add_affix = |parts: &mut Parts, affix: &str| {
        let is_frame = |character: char| {
            character.is_whitespace() || "()+-−\u{200E}\u{200F}\u{61C}".contains(character)
        };
        let start = affix.len() - affix.trim_start_matches(is_frame).len();
        let end = affix.trim_end_matches(is_frame).len();
        for (at, character) in affix.char_indices() {
            let kind = match character {
                _ if (start..end).contains(&at) => kind,
                '+' => "plusSign",
                '-' | '−' => "minusSign",
                _ => "literal",
            };
            parts.push(kind, character.encode_utf8(&mut [0; 4]));
        }
    };
    // French has "mille" with no digit at all.
    let Some((prefix, _)) = sample.split_once(char::is_numeric) else {
        add_affix(&mut parts, sample);
        return parts;
    };
    add_affix(&mut parts, prefix);
    parts.pieces.extend(body.pieces);
    add_affix(&mut parts, sample.rsplit(char::is_numeric).next().unwrap_or_default());
    parts
}

pub(super) fn plural_category(call: &mut Call<'_>) -> Result<Answer> {
    let (options, value): (Options, _) = (call.header()?, parse(&call.text(LONGEST_NUMBER)?)?);
    let create = if options.r#type == "ordinal" {
        PluralRules::try_new_ordinal
    } else {
        PluralRules::try_new_cardinal
    };
    let category =
        create(options.locale()?.into()).map_err(refused)?.category_for(&options.round(value));
    Ok(Answer::body(format!("{category:?}").to_lowercase()))
}

pub(super) fn format_relative_time(call: &mut Call<'_>) -> Result<Answer> {
    use RelativeTimeFormatter as F;
    let (options, value): (Options, _) = (call.header()?, parse(&call.text(LONGEST_NUMBER)?)?);
    let [long, short, narrow] = match &*options.unit {
        "second" => [F::try_new_long_second, F::try_new_short_second, F::try_new_narrow_second],
        "minute" => [F::try_new_long_minute, F::try_new_short_minute, F::try_new_narrow_minute],
        "hour" => [F::try_new_long_hour, F::try_new_short_hour, F::try_new_narrow_hour],
        "day" => [F::try_new_long_day, F::try_new_short_day, F::try_new_narrow_day],
        "week" => [F::try_new_long_week, F::try_new_short_week, F::try_new_narrow_week],
        "month" => [F::try_new_long_month, F::try_new_short_month, F::try_new_narrow_month],
        "quarter" => [F::try_new_long_quarter, F::try_new_short_quarter, F::try_new_narrow_quarter],
        "year" => [F::try_new_long_year, F::try_new_short_year, F::try_new_narrow_year],
        unit => return Err(refused(format!("Invalid unit argument for format() '{unit}'"))),
    };
    let create = match &*options.style {
        "short" => short,
        "narrow" => narrow,
        _ => long,
    };
    let numeric = if options.numeric == "auto" { Numeric::Auto } else { Numeric::Always };
    let formatter = create(
        options.locale()?.into(),
        RelativeTimeFormatterOptions::default().with_numeric(numeric),
    );
    Ok(Answer::body(formatter.map_err(refused)?.format(options.round(value)).to_string()))
}
