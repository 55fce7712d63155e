//! What the ports of awk and jq call in the place of the parts that they leave out.

pub mod awk;
pub mod clock;
pub mod jq;
pub mod sort;

/// Whether the environment asks for the locale in which each byte is a character.
pub fn has_c_locale() -> bool {
    let set = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(set);
    matches!(locale.as_deref(), Some("C" | "POSIX"))
}

/// The reason for an error, as the C library words it.
pub fn reason(error: &(impl std::fmt::Display + ?Sized)) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().into()
}
