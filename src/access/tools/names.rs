//! The names of servers and tools, and how code may spell them.

/// No name is longer in practice, and comparing two takes the product of their lengths.
const LONGEST: usize = 128;
/// How many names an error offers.
const OFFERED: usize = 8;

/// Checks a name that the operator gave.
pub(super) fn check(name: &str) -> Result<(), String> {
    if name.is_empty() || name.len() > LONGEST || name.contains(char::is_control) {
        return Err(format!("a name must be one line of 1 to {LONGEST} bytes"));
    }
    Ok(())
}

fn identifier(name: &str) -> impl Iterator<Item = char> {
    name.chars().map(|letter| if letter.is_alphanumeric() { letter } else { '_' })
}

pub(super) fn as_identifier(name: &str) -> String {
    identifier(name).collect()
}

/// Whether the two are the same once they are written as identifiers.
pub(super) fn are_alike(one: &str, other: &str) -> bool {
    identifier(one).eq(identifier(other))
}

/// The name that is exactly `wanted`, or else the only one that is like it.
pub(super) fn find<'a>(
    wanted: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Option<&'a str> {
    names.clone().find(|&name| name == wanted).or_else(|| {
        let mut alike = names.filter(|name| are_alike(name, wanted));
        alike.next().filter(|_| alike.next().is_none())
    })
}

/// A few of `names` for a message, the nearest to `wanted` first. `None` if there are none.
pub(super) fn nearest<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> Option<String> {
    let plain = |name| identifier(name).take(LONGEST).collect::<String>().to_lowercase();
    let wanted = plain(wanted);
    let mut ranked: Vec<_> =
        names.map(|name| (strsim::jaro_winkler(&wanted, &plain(name)), name)).collect();
    ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
    let offered: Vec<_> =
        ranked.iter().take(OFFERED).map(|(_, name)| format!("{name:.LONGEST$}")).collect();
    let offered = offered.join(", ");
    match ranked.len() {
        0 => None,
        1..=OFFERED => Some(offered),
        all => Some(format!("{offered}, and {} more", all - OFFERED)),
    }
}
