//! Collects the ways in which a picture differs from its file, so that they can be told.
//!
//! They arrive as warnings through `log`: from usvg and resvg, from the ports of hayro, and from
//! this module's own checks.

use std::cell::RefCell;

use log::{LevelFilter, Log, Metadata, Record};

use crate::fonts;

/// A hostile file can have any number of flaws, and put any text in them.
const MOST_TOLD: usize = 8;
const LONGEST_FLAW: usize = 200;

thread_local!(static FOUND: RefCell<Found> = RefCell::default());

#[derive(Default)]
struct Found {
    replaced_fonts: Vec<String>,
    missing_characters: Vec<String>,
    others: Vec<String>,
}

struct Collector;

impl Log for Collector {
    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    fn log(&self, record: &Record) {
        let text = record.args().to_string();
        let printable = text.trim_end_matches(['.', ' ']).chars().filter(|c| !c.is_control());
        let text: String = printable.take(LONGEST_FLAW).collect();
        FOUND.with_borrow_mut(|found| {
            let list = match record.target() {
                "replaced font" if fonts::has_twin(&text) => return,
                "replaced font" => &mut found.replaced_fonts,
                "missing character" => &mut found.missing_characters,
                _ => &mut found.others,
            };
            if !text.trim().is_empty() && list.len() <= MOST_TOLD && !list.contains(&text) {
                list.push(text);
            }
        });
    }

    fn flush(&self) {}
}

pub fn collect() {
    log::set_max_level(LevelFilter::Warn);
    log::set_logger(&Collector).expect("nothing else sets a logger");
}

/// Tells, in one line of standard error, what was found since the last call. `subject` begins
/// the sentence.
pub fn tell(command: &str, subject: &str) {
    let Found { replaced_fonts, missing_characters, others } = FOUND.take();
    let numbered =
        |text: &String| format!("{text} (U+{:04X})", text.chars().next().map_or(0, u32::from));
    let missing = missing_characters.iter().map(numbered).collect();
    let parts = [
        listed(others, "; "),
        listed(missing, ", ").map(|list| format!("there is no glyph for {list}")),
        listed(replaced_fonts, ", ").map(|list| format!("another font stands in for {list}")),
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    if !parts.is_empty() {
        eprintln!("{command}: {subject} is not exact: {}.", parts.join("; "));
    }
}

fn listed(mut items: Vec<String>, separator: &str) -> Option<String> {
    if let Some(last) = items.get_mut(MOST_TOLD) {
        *last = "and more".into();
    }
    (!items.is_empty()).then(|| items.join(separator))
}
