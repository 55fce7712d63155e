//! Reads a builtin's options.

use std::str::FromStr;

use brush_core::port::{Result, fail};

/// The letters that were given, each with its value if it takes one.
pub struct Options(Vec<(char, String)>);

impl Options {
    /// Takes the options from the front of `words`. `known` is written as for `getopts`.
    pub fn take(words: &mut Vec<String>, known: &str) -> Result<Self> {
        let (mut options, mut used) = (Vec::new(), 0);
        while let Some(word) =
            words.get(used).filter(|word| word.len() > 1 && word.starts_with('-'))
        {
            used += 1;
            if word == "--" {
                break;
            }
            let mut letters = word[1..].chars();
            while let Some(letter) = letters.next() {
                let Some((_, after)) = known.split_once(letter).filter(|_| letter != ':') else {
                    return Err(fail(2, format!("-{letter}: invalid option")));
                };
                let mut value = String::new();
                if after.starts_with(':') {
                    value.extend(&mut letters);
                    if value.is_empty() {
                        let missing = || fail(2, format!("-{letter}: option requires an argument"));
                        value.clone_from(words.get(used).ok_or_else(missing)?);
                        used += 1;
                    }
                }
                options.push((letter, value));
            }
        }
        words.drain(..used);
        Ok(Self(options))
    }

    pub fn has(&self, letter: char) -> bool {
        self.value(letter).is_some()
    }

    pub fn value(&self, letter: char) -> Option<&str> {
        self.0.iter().rfind(|option| option.0 == letter).map(|option| &*option.1)
    }

    pub fn number<T: FromStr>(&self, letter: char) -> Result<Option<T>> {
        let parse = |text: &str| {
            text.trim().parse().map_err(|_| fail(1, format!("{text}: invalid number")))
        };
        self.value(letter).map(parse).transpose()
    }
}

/// The one number that `exit`, `shift` and their kin may have.
pub fn sole_number(words: &[String]) -> Result<Option<i64>> {
    let words = if words.first().is_some_and(|word| word == "--") { &words[1..] } else { words };
    let parse = |word: &String| {
        word.trim().parse().map_err(|_| fail(2, format!("{word}: numeric argument required")))
    };
    let number = words.first().map(parse).transpose()?;
    if words.len() > 1 { Err(fail(1, "too many arguments")) } else { Ok(number) }
}
