//! Splits text where its script changes, since each script is shaped by its own rules.

use std::ops::Range;

use unicode_script::{Script, UnicodeScript};

/// The parts of `run`, from left to right. Spaces, digits and marks stay with what precedes them.
pub(crate) fn split(text: &str, run: Range<usize>, is_left_to_right: bool) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut current) = (Vec::new(), run.start, None);
    for (offset, character) in text[run.clone()].char_indices() {
        let script = character.script();
        let is_shared = matches!(script, Script::Common | Script::Inherited | Script::Unknown);
        if !is_shared && current.replace(script).is_some_and(|before| before != script) {
            parts.push(start..run.start + offset);
            start = run.start + offset;
        }
    }
    parts.push(start..run.end);
    if !is_left_to_right {
        parts.reverse();
    }
    parts
}
