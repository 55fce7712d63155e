//! Evaluates the markers on dependencies (PEP 508) for the guest. pip would do so for the host.
//!
//! This and `requirement.rs` are written here because the published parsers cost more than the
//! 150 or so lines that they would save. Both keep every marker that they parse in a table that
//! lives as long as the process, so untrusted metadata would grow the server for good. Also:
//!
//! - `pep508_rs` was last released in January 2025 (0.9.2), and lacks a later fix for a panic on an
//!   invalid name. It ignores a comparison that it cannot make, which can install a dependency that
//!   does not apply. It adds six crates, among them `regex` with its Unicode tables.
//! - `uv-pep508`, its successor, calls itself internal to uv and unstable. It adds about 40 crates to
//!   the lock file, among them a second parser of versions.

use pep440_rs::{Version, VersionSpecifier};

use super::requirement::normalise;

/// How deep parentheses may nest. The parser recurses, and its input is untrusted.
const MAX_DEPTH: usize = 32;
/// An operator comes before any that is a prefix of it.
const COMPARISONS: [&str; 8] = ["===", "==", "!=", "<=", ">=", "~=", "<", ">"];

/// The values of a marker's variables that are not the same for every guest.
#[derive(Clone, Copy)]
pub(super) struct Environment<'a> {
    /// All three parts, such as `3.15.0`.
    pub(super) python_version: &'a str,
    /// The extra that is asked for, or the empty string for none.
    pub(super) extra: &'a str,
}

impl<'a> Environment<'a> {
    /// Whether `marker` is true here, or `None` if it is malformed.
    pub(super) fn evaluate(self, marker: &'a str) -> Option<bool> {
        let mut parser = Parser { rest: marker, environment: self };
        parser.disjunction(0).filter(|_| parser.rest.trim().is_empty())
    }

    fn variable(self, name: &str) -> Option<&'a str> {
        // Old metadata writes `sys.platform` and the like.
        Some(match &*name.replace('.', "_") {
            "python_version" => self.python_version.rsplit_once('.')?.0,
            "python_full_version" | "implementation_version" => self.python_version,
            "implementation_name" => "cpython",
            "platform_python_implementation" | "python_implementation" => "CPython",
            "os_name" => "posix",
            "sys_platform" | "platform_system" => "wasi",
            "platform_machine" => "wasm32",
            "platform_release" | "platform_version" => "0.0.0",
            _ => return None,
        })
    }
}

/// Evaluates as it parses. Each method gives `None` if the text is malformed.
struct Parser<'a> {
    rest: &'a str,
    environment: Environment<'a>,
}

enum Operand<'a> {
    Text(&'a str),
    Extra,
}

impl<'a> Parser<'a> {
    /// Consumes `token` if it comes next.
    fn take(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn disjunction(&mut self, depth: usize) -> Option<bool> {
        let mut value = self.conjunction(depth)?;
        while self.take("or") {
            value |= self.conjunction(depth)?;
        }
        Some(value)
    }

    fn conjunction(&mut self, depth: usize) -> Option<bool> {
        let mut value = self.term(depth)?;
        while self.take("and") {
            value &= self.term(depth)?;
        }
        Some(value)
    }

    fn term(&mut self, depth: usize) -> Option<bool> {
        if depth < MAX_DEPTH && self.take("(") {
            return self.disjunction(depth + 1).filter(|_| self.take(")"));
        }
        let left = self.operand()?;
        let negated = self.take("not");
        let comparison = COMPARISONS.into_iter().chain(["in"]).find(|sign| self.take(sign))?;
        let value = match (left, self.operand()?) {
            (Operand::Text(left), Operand::Text(right)) => compare(left, comparison, right),
            (Operand::Extra, Operand::Text(name)) => {
                compare(self.environment.extra, comparison, &normalise(name))
            }
            (Operand::Text(name), Operand::Extra) => {
                compare(&normalise(name), comparison, self.environment.extra)
            }
            (Operand::Extra, Operand::Extra) => None,
        };
        Some(value? != negated).filter(|_| !negated || comparison == "in")
    }

    fn operand(&mut self) -> Option<Operand<'a>> {
        if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.take(quote)) {
            let text;
            (text, self.rest) = self.rest.split_once(quote)?;
            return Some(Operand::Text(text));
        }
        let rest = self.rest.trim_start();
        let end = rest.find(|letter: char| !letter.is_ascii_alphabetic() && !"_.".contains(letter));
        let name;
        (name, self.rest) = rest.split_at(end.unwrap_or(rest.len()));
        if name == "extra" {
            Some(Operand::Extra)
        } else {
            self.environment.variable(name).map(Operand::Text)
        }
    }
}

/// Compares as versions if both sides are versions, and otherwise as text.
fn compare(left: &str, comparison: &str, right: &str) -> Option<bool> {
    if let (Ok(version), Ok(specifier)) =
        (left.parse::<Version>(), format!("{comparison}{right}").parse::<VersionSpecifier>())
    {
        return Some(specifier.contains(&version));
    }
    match comparison {
        "==" | "===" => Some(left == right),
        "!=" => Some(left != right),
        "<" => Some(left < right),
        "<=" => Some(left <= right),
        ">" => Some(left > right),
        ">=" => Some(left >= right),
        "in" => Some(right.contains(left)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_is_evaluated_for_the_sessions_python() {
        let marker = "python_version < '3.13' and python_full_version >= '3.12.4'";
        for (python_version, expected) in [("3.12.3", false), ("3.12.4", true), ("3.15.0", false)] {
            let environment = Environment { python_version, extra: "" };
            assert_eq!(environment.evaluate(marker), Some(expected), "{python_version}");
        }
    }
}
