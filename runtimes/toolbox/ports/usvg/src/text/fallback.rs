//! Takes from a second font the characters that the first one lacks.

use std::collections::BTreeMap;

use super::layout::Glyph;

/// Replaces each cluster of `glyphs` that has a gap by the same text from `spare`, if that has none.
pub(crate) fn fill_gaps(glyphs: &[Glyph], spare: &[Glyph]) -> Vec<Glyph> {
    let (clusters, spare) = (by_start(glyphs), by_start(spare));
    let has_gap = |cluster: &[Glyph]| cluster.iter().any(Glyph::is_missing);
    let mut filled = Vec::new();
    for cluster in glyphs.chunk_by(|a, b| a.byte_idx == b.byte_idx) {
        let start = cluster[0].byte_idx.value();
        let end = clusters.range(start + 1..).next().map_or(usize::MAX, |(next, _)| *next);
        // In the spare font, this text may be part of a ligature that began earlier.
        let first = spare.range(..=start).next_back().map_or(start, |(first, _)| *first);
        let is_wanted = clusters.range(first..end).all(|(_, cluster)| has_gap(cluster));
        if is_wanted && !spare.range(first..end).any(|(_, cluster)| has_gap(cluster)) {
            filled.extend(spare.range(start..end).flat_map(|(_, cluster)| cluster.iter().cloned()));
        } else {
            filled.extend_from_slice(cluster);
        }
    }
    filled
}

/// The clusters, by where each starts in the text.
fn by_start(glyphs: &[Glyph]) -> BTreeMap<usize, &[Glyph]> {
    let clusters = glyphs.chunk_by(|a, b| a.byte_idx == b.byte_idx);
    clusters.map(|cluster| (cluster[0].byte_idx.value(), cluster)).collect()
}
