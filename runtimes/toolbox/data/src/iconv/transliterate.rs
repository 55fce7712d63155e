//! What `//TRANSLIT` puts for a character that the target lacks.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// The common characters that do not decompose into ASCII, each with its spelling.
const SPELLINGS: &str = "ßss ẞSS ÆAE æae ŒOE œoe ØO øo ÐD ðd ĐD đd ÞTH þth ŁL łl ĦH ħh ıi ŊN ŋn \
    ŦT ŧt ƒf µu ‘' ’' ‚, ‛' “\" ”\" „,, ‟\" ‹< ›> «<< »>> ‐- ‑- ‒- –- —-- ―- −- \u{ad}- •o ·. †+ \
    ×x ÷/ ±+- ©(C) ®(R) ™(TM) €EUR £GBP ¥JPY ¢c ₹INR ₽RUB ₩KRW ¡! ´' ¸, ˆ^ ˜~ ʼ' ¦| ¬! ⁄/ ←<- \
    →-> ↔<-> ⇐<= ⇒=> ⇔<=> ≤<= ≥>= ≠!= ≪<< ≫>> ─- │| ┌+ ┐+ └+ ┘+ ├+ ┤+ ┬+ ┴+ ┼+ ◦o \
    ĸq ĿL ŀl ŉ'n ₣Fr. ₤L. ₪ILS ₫Dong ₱PHP ₴UAH ₸KZT ₺TL \u{200b} \u{2060} \u{feff}";

pub fn ascii(c: char) -> String {
    if let Some(spelling) = SPELLINGS.split(' ').find_map(|entry| entry.strip_prefix(c)) {
        return spelling.into();
    }
    let mut parts = String::new();
    decompose_compatible(c, |part| parts.extend(Some(part).filter(|it| !is_combining_mark(*it))));
    match &parts[..] {
        _ if parts.contains('⁄') => format!(" {} ", parts.replace('⁄', "/")),
        " " if !c.is_whitespace() => "?".into(),
        "Æ" | "æ" | "Ø" | "ø" => parts.chars().map(ascii).collect(),
        _ if parts.is_ascii() => parts,
        _ => "?".into(),
    }
}
