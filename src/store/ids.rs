//! Identifiers. Each is checked when it is read, so any of them is safe as a file name.

use std::{fmt, io};

use serde::{Deserialize, Serialize};

pub(crate) fn random_hex<const BYTES: usize>() -> io::Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(io::Error::other)?;
    Ok(hex::encode(bytes))
}

fn is_hex(text: &str) -> bool {
    (8..=64).contains(&text.len())
        && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

fn is_word_and_hex(text: &str) -> bool {
    let is_word = |word: &str| {
        (1..=16).contains(&word.len())
            && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    text.split_once('-').is_some_and(|(word, hex)| is_word(word) && is_hex(hex))
}

macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $is_valid:path) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        pub(crate) struct $name(String);

        impl $name {
            pub(crate) fn parse(text: &str) -> Option<Self> {
                $is_valid(text).then(|| Self(text.into()))
            }
        }

        impl TryFrom<String> for $name {
            type Error = &'static str;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                Self::parse(&text).ok_or("a malformed id")
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }

        impl AsRef<std::path::Path> for $name {
            fn as_ref(&self) -> &std::path::Path {
                self.0.as_ref()
            }
        }
    };
}

id!(SessionId, is_word_and_hex);
id!(AiSessionId, is_word_and_hex);
id!(SnapshotId, is_hex);
id!(RunId, is_hex);
id!(
    /// Names a figure in a history. It is random, so that a [`Token`] alone reads no figure.
    FigureId,
    is_hex
);
id!(
    /// Names a process by its folder in `staging/`.
    ProcessId,
    is_hex
);
id!(
    /// Lets its holder read one workspace. It tells nothing of the session's id.
    Token,
    is_hex
);

impl SessionId {
    pub(crate) fn random(language: &str) -> io::Result<Self> {
        Ok(Self(format!("{}-{}", language.replace('+', "p"), random_hex::<10>()?)))
    }

    /// The language that it was made with.
    pub(super) fn language(&self) -> String {
        self.0.split('-').next().unwrap_or_default().replace("cpp", "c++")
    }
}

impl AiSessionId {
    pub(crate) fn random() -> io::Result<Self> {
        Ok(Self(format!("ai-{}", random_hex::<12>()?)))
    }
}

impl SnapshotId {
    pub(crate) fn random() -> io::Result<Self> {
        random_hex::<16>().map(Self)
    }
}

impl RunId {
    pub(crate) fn random() -> io::Result<Self> {
        random_hex::<16>().map(Self)
    }
}

impl FigureId {
    pub(crate) fn random() -> io::Result<Self> {
        random_hex::<12>().map(Self)
    }
}

impl Token {
    pub(crate) fn random() -> io::Result<Self> {
        random_hex::<12>().map(Self)
    }
}
