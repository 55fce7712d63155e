//! Collation, case and lists.

use icu_casemap::CaseMapper;
use icu_collator::Collator;
use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_list::ListFormatter;
use icu_list::options::{ListFormatterOptions, ListLength};
use serde::Deserialize;

use super::{locale, refused};
use crate::services::{Answer, Call, Result, ServiceError};

const LONGEST_COLLATED: usize = 1 << 20;
const LONGEST_CASED: usize = 16 << 20;
const LONGEST_LIST: usize = 1 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Collation {
    locale: String,
    sensitivity: String,
    ignore_punctuation: Option<bool>,
    collation: Option<String>,
    numeric: Option<bool>,
    case_first: Option<String>,
}

/// A text whose characters, compared in order, give the collation's order. Sorting then calls the
/// host once for each item and not for each comparison.
pub(super) fn sort_key(call: &mut Call<'_>) -> Result<Answer> {
    let asked: Collation = call.header()?;
    let numeric = asked.numeric.map(|numeric| if numeric { "true" } else { "false" });
    let keywords =
        [("co", asked.collation.as_deref()), ("kn", numeric), ("kf", asked.case_first.as_deref())];
    let mut options = CollatorOptions::default();
    options.strength = Some(match &*asked.sensitivity {
        "base" | "case" => Strength::Primary,
        "accent" => Strength::Secondary,
        _ => Strength::Tertiary,
    });
    options.case_level = (asked.sensitivity == "case").then_some(CaseLevel::On);
    options.alternate_handling = asked.ignore_punctuation.map(|ignore| {
        if ignore { AlternateHandling::Shifted } else { AlternateHandling::NonIgnorable }
    });
    let collator =
        Collator::try_new(locale(&asked.locale, &keywords)?.into(), options).map_err(refused)?;
    let text = call.text(LONGEST_COLLATED)?;
    let mut key = Vec::new();
    let Ok(()) = collator.write_sort_key_to(&text, &mut key);
    Ok(Answer::body(key.into_iter().map(char::from).collect::<String>()))
}

#[derive(Deserialize)]
struct Casing {
    locale: String,
    upper: bool,
}

pub(super) fn change_case(call: &mut Call<'_>) -> Result<Answer> {
    let (asked, text): (Casing, _) = (call.header()?, call.text(LONGEST_CASED)?);
    // A letter can become three, in a string that grows by doubling.
    call.take(6 * text.len() as u64)?;
    let (mapper, language) = (CaseMapper::new(), locale(&asked.locale, &[])?.id);
    let changed = if asked.upper {
        mapper.uppercase_to_string(&text, &language)
    } else {
        mapper.lowercase_to_string(&text, &language)
    };
    Ok(Answer::body(changed.into_owned()))
}

#[derive(Deserialize)]
struct List {
    locale: String,
    r#type: String,
    style: String,
}

/// The body has the items as a JSON list.
pub(super) fn format_list(call: &mut Call<'_>) -> Result<Answer> {
    let asked: List = call.header()?;
    let items: Vec<String> =
        serde_json::from_str(&call.text(LONGEST_LIST)?).map_err(ServiceError::invalid)?;
    let options = ListFormatterOptions::default().with_length(match &*asked.style {
        "short" => ListLength::Short,
        "narrow" => ListLength::Narrow,
        _ => ListLength::Wide,
    });
    let create = match &*asked.r#type {
        "disjunction" => ListFormatter::try_new_or,
        "unit" => ListFormatter::try_new_unit,
        _ => ListFormatter::try_new_and,
    };
    let formatter = create(locale(&asked.locale, &[])?.into(), options).map_err(refused)?;
    Ok(Answer::body(formatter.format(items.iter()).to_string()))
}
