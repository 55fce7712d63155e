//! Ranks tools by the words that they share with a query.

use std::collections::BTreeMap;
use std::ops::Bound;

use serde_json::Value;

use super::catalog::Tool;

/// What a word is worth in each part of a tool.
const IN_NAME: f64 = 5.0;
const IN_SERVER_NAME: f64 = 2.0;
const IN_ARGUMENT: f64 = 1.5;
const IN_DESCRIPTION: f64 = 1.0;
/// The share that a word gets for being only the start of a tool's word.
const PARTIAL: f64 = 0.5;
const SHORTEST_PREFIX: usize = 3;
/// Only the start of a longer query or description is read.
const MOST_QUERY_WORDS: usize = 32;
const MOST_CHARACTERS: usize = 4000;

/// A tool's words, and the worth of each.
#[derive(Default)]
pub(super) struct Words {
    worth: BTreeMap<String, f64>,
    in_name: Vec<String>,
}

impl Words {
    pub(super) fn of_tool(server: &str, name: &str, description: &str, input: &Value) -> Self {
        let arguments = input["properties"].as_object().into_iter().flatten();
        let texts = [(name, IN_NAME), (server, IN_SERVER_NAME), (description, IN_DESCRIPTION)];
        let mut worth = BTreeMap::<String, f64>::new();
        for (text, value) in texts.into_iter().chain(arguments.map(|it| (&**it.0, IN_ARGUMENT))) {
            // `GitHub` is found by `github` as well as by `hub`.
            let mut found = [words(text), words(&text.to_lowercase())].concat();
            found.sort();
            found.dedup();
            found.into_iter().for_each(|word| *worth.entry(word).or_default() += value);
        }
        Self { worth, in_name: words(name) }
    }

    fn worth_of(&self, wanted: &str) -> f64 {
        if let Some(&worth) = self.worth.get(wanted) {
            return worth;
        }
        let partial: Vec<_> = if !wanted.is_ascii() {
            // Some scripts put no spaces between words.
            self.worth.iter().filter(|(word, _)| word.contains(wanted)).collect()
        } else if wanted.len() >= SHORTEST_PREFIX {
            let later = self.worth.range::<str, _>((Bound::Included(wanted), Bound::Unbounded));
            later.take_while(|(word, _)| word.starts_with(wanted)).collect()
        } else {
            Vec::new()
        };
        partial.into_iter().map(|(_, worth)| worth * PARTIAL).fold(0.0, f64::max)
    }
}

/// The tools that match, best first. An empty query matches all.
pub(super) fn rank<'a>(query: &str, tools: Vec<&'a Tool>) -> Vec<&'a Tool> {
    let mut query = words(query);
    query.truncate(MOST_QUERY_WORDS);
    if query.is_empty() {
        return tools;
    }
    let mut scores = vec![0.0; tools.len()];
    for word in &query {
        let worths: Vec<f64> = tools.iter().map(|tool| tool.words.worth_of(word)).collect();
        // A word that most tools have, such as "the", tells little.
        let having = worths.iter().filter(|&&worth| worth > 0.0).count().max(1);
        let rarity = (1.0 + tools.len() as f64 / having as f64).ln();
        scores.iter_mut().zip(worths).for_each(|(score, worth)| *score += worth * rarity);
    }
    let mut ranked: Vec<_> = scores.into_iter().zip(tools).filter(|it| it.0 > 0.0).collect();
    for (score, tool) in &mut ranked {
        // `orders` comes before `cancel_old_orders`.
        let name = &tool.words.in_name;
        let covered = name.iter().filter(|word| query.contains(word)).count();
        *score *= 1.0 + covered as f64 / name.len().max(1) as f64;
    }
    ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
    ranked.into_iter().map(|(_, tool)| tool).collect()
}

/// Splits snake and camel case too, and gives each word in lower case and in the singular.
fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut letters = text.chars().take(MOST_CHARACTERS).peekable();
    let mut previous = ' ';
    while let Some(letter) = letters.next() {
        // The last capital of `HTTPServer` begins a word, and that of `URLs` does not.
        let ends_acronym = previous.is_uppercase()
            && letters.peek().is_some_and(|&next| next.is_lowercase() && next != 's');
        if letter.is_uppercase() && (previous.is_lowercase() || ends_acronym) {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
        previous = letter;
    }
    let words = spaced.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(singular).collect()
}

fn singular(word: &str) -> String {
    let ends = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    match word.len() {
        5.. if ends(&["ies"]) => format!("{}y", &word[..word.len() - 3]),
        5.. if ends(&["sses", "ches", "shes", "xes"]) => word[..word.len() - 2].into(),
        3.. if ends(&["s"]) && !ends(&["ss", "us", "is"]) => word[..word.len() - 1].into(),
        _ => word.into(),
    }
}
