//! The names that Windows cannot give a file.
//!
//! Windows does not refuse all of them: it takes `a:b` for a hidden stream of `a`, `a\b` for a
//! path, `a.` for `a`, and `nul.txt` for a device. So they are stopped before they reach it.

/// In UTF-16 units.
const LONGEST_NAME: usize = 255;

/// Why Windows cannot store a name. It follows the name in a sentence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum BadName {
    #[error("holds {0:?}, which Windows, where this server runs, does not allow in a name")]
    Character(char),
    #[error(
        "has a name that ends in a dot or a space, which Windows, where this server runs, drops"
    )]
    Ending,
    #[error(
        "has a name that Windows, where this server runs, keeps for a device, such as CON or NUL"
    )]
    Device,
    #[error("has a name that is too long for Windows, where this server runs")]
    Length,
    #[error("is not UTF-8, as a name must be on Windows, where this server runs")]
    NotUtf8,
}

/// Checks that this host can store a path, whose names are divided by slashes.
pub(crate) fn check_names(path: &str) -> Result<(), BadName> {
    if cfg!(windows) { check_for_windows(path) } else { Ok(()) }
}

/// Follows "Naming Files, Paths, and Namespaces" in Microsoft's documentation.
fn check_for_windows(path: &str) -> Result<(), BadName> {
    if str::from_utf8(&super::unescape(path)).is_err() {
        return Err(BadName::NotUtf8);
    }
    if let Some(bad) = path.chars().find(|c| *c < ' ' || r#"<>:"\|?*"#.contains(*c)) {
        return Err(BadName::Character(bad));
    }
    path.split('/').try_for_each(|name| {
        if name.ends_with(['.', ' ']) {
            Err(BadName::Ending)
        } else if is_device(name) {
            Err(BadName::Device)
        } else if name.encode_utf16().count() > LONGEST_NAME {
            Err(BadName::Length)
        } else {
            Ok(())
        }
    })
}

fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    match stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT")) {
        Some(port) => matches!(port.as_bytes(), [b'0'..=b'9']) || matches!(port, "¹" | "²" | "³"),
        None => matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_windows_would_take_for_something_else_are_refused() {
        use BadName::{Character, Device, Ending, Length, NotUtf8};
        for (path, why) in [
            ("report 12:30.csv", Character(':')),
            ("a::$DATA", Character(':')),
            ("C:/Windows", Character(':')),
            (r"a\..\..\b", Character('\\')),
            ("what?", Character('?')),
            ("<cell 1>", Character('<')),
            ("a/b\n", Character('\n')),
            (r"caf\xe9", NotUtf8),
            ("notes.", Ending),
            ("a /b", Ending),
            ("a/...", Ending),
            ("CON", Device),
            ("a/nul.tar.gz", Device),
            ("Aux .js/a", Device),
            ("com1", Device),
            ("LPT².txt", Device),
            ("conout$", Device),
            (&"🙂".repeat(128), Length),
        ] {
            assert_eq!(check_for_windows(path), Err(why), "{path:?}");
        }
    }

    #[test]
    fn names_that_only_look_like_those_are_allowed() {
        for path in
            ["", "console.js", "a.con", ".nul", "com", "com10", "lpt/1", " a", "é/日本/#%&'"]
        {
            assert_eq!(check_for_windows(path), Ok(()), "{path:?}");
        }
    }
}
