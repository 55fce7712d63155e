//! Where graphemes, words and sentences end.

use icu_segmenter::options::{SentenceBreakOptions, WordBreakOptions};
use icu_segmenter::{GraphemeClusterSegmenter, SentenceSegmenter, WordSegmenter};
use serde::Deserialize;

use super::{locale, refused};
use crate::services::{Answer, Call, Result};

/// The search for one boundary cannot be stopped, and may have to read the whole text.
const LONGEST_TEXT: usize = 64 << 20;
const BOUNDARIES_IN_A_STEP: usize = 4096;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Granularity {
    Grapheme,
    Word,
    Sentence,
}

#[derive(Deserialize)]
struct Segmenting {
    locale: String,
    granularity: Granularity,
}

/// The answer's body has every boundary, from 0 to the text's length, as a little-endian 32-bit
/// count of UTF-16 units.
pub(super) fn boundaries(call: &mut Call<'_>) -> Result<Answer> {
    let (asked, text): (Segmenting, _) = (call.header()?, call.text(LONGEST_TEXT)?);
    // A byte of text is at most one unit, of two bytes, and one boundary, of four.
    call.take(6 * text.len() as u64)?;
    let mut units = Vec::with_capacity(text.len());
    units.extend(text.encode_utf16());
    let language = locale(&asked.locale, &[])?.id;
    let write = |found: &mut dyn Iterator<Item = usize>| {
        let mut body = Vec::with_capacity(4 * (units.len() + 1));
        for (count, boundary) in found.enumerate() {
            if count.is_multiple_of(BOUNDARIES_IN_A_STEP) {
                call.check_stop()?;
            }
            body.extend(u32::try_from(boundary).map_err(refused)?.to_le_bytes());
        }
        Ok(Answer::body(body))
    };
    match asked.granularity {
        Granularity::Grapheme => write(&mut GraphemeClusterSegmenter::new().segment_utf16(&units)),
        Granularity::Word => {
            let mut options = WordBreakOptions::default();
            options.content_locale = Some(&language);
            let words = WordSegmenter::try_new_for_non_complex_scripts(options).map_err(refused)?;
            write(&mut words.as_borrowed().segment_utf16(&units))
        }
        Granularity::Sentence => {
            let mut options = SentenceBreakOptions::default();
            options.content_locale = Some(&language);
            let sentences = SentenceSegmenter::try_new(options).map_err(refused)?;
            write(&mut sentences.as_borrowed().segment_utf16(&units))
        }
    }
}
