//! A block size that is only a unit, as in `du -BM`, is also printed after each size.

use std::sync::OnceLock;

static UNIT: OnceLock<String> = OnceLock::new();

pub fn note_block_size(argument: Option<&String>) {
    let Some((prefix, rest)) = argument.and_then(|text| text.split_at_checked(1)) else { return };
    let prefix = prefix.to_ascii_uppercase();
    if "KMGTPE".contains(&prefix) {
        UNIT.get_or_init(|| if prefix == "K" && rest == "B" { "kB".into() } else { prefix + rest });
    }
}

pub fn unit() -> &'static str {
    UNIT.get().map_or("", String::as_str)
}
