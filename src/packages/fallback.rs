//! How far back to go, in either language, when the newest release of a package cannot be used.
//!
//! Many a native package began as a placeholder or a prototype, which would install and then not do
//! what the package is known for. Not every index gives dates, so age is counted in releases.

/// A release this near to the newest is never too old.
pub(super) const RECENT: usize = 4;

/// How many of a package's releases may be tried, given their numbers from the newest to the oldest.
/// That leaves out the first third of its history, and versions 0.0.x if it has moved on from those.
pub(super) fn reach(releases: &[[u64; 2]]) -> usize {
    let is_placeholder = |major_and_minor: &[u64; 2]| *major_and_minor == [0, 0];
    let real = match releases.first() {
        Some(newest) if !is_placeholder(newest) => {
            releases.iter().take_while(|release| !is_placeholder(release)).count()
        }
        _ => releases.len(),
    };
    real.min((releases.len() - releases.len() / 3).max(RECENT))
}
