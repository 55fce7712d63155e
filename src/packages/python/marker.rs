//! Judges the conditions on dependencies (PEP 508) for the guest. pip would judge them for the host.

use pep440_rs::{Version, VersionSpecifier};

use super::requirement::normalise;

pub(super) const PYTHON_VERSION: &str = "3.15.0";
const DEEPEST: usize = 32;
const COMPARISONS: [&str; 8] = ["===", "==", "!=", "<=", ">=", "~=", "<", ">"];

fn variable(name: &str) -> Option<&'static str> {
    // Old metadata writes `sys.platform` and the like.
    Some(match &*name.replace('.', "_") {
        "python_version" => PYTHON_VERSION.rsplit_once('.')?.0,
        "python_full_version" | "implementation_version" => PYTHON_VERSION,
        "implementation_name" => "cpython",
        "platform_python_implementation" | "python_implementation" => "CPython",
        "os_name" => "posix",
        "sys_platform" | "platform_system" => "wasi",
        "platform_machine" => "wasm32",
        "platform_release" | "platform_version" => "0.0.0",
        _ => return None,
    })
}

/// Whether `marker` holds when `extra` is asked for, or `None` if it is malformed.
pub(super) fn holds(marker: &str, extra: &str) -> Option<bool> {
    let mut parser = Parser { rest: marker, extra };
    parser.any(0).filter(|_| parser.rest.trim().is_empty())
}

struct Parser<'a> {
    rest: &'a str,
    extra: &'a str,
}

enum Operand<'a> {
    Text(&'a str),
    Extra,
}

impl<'a> Parser<'a> {
    fn take(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn any(&mut self, depth: usize) -> Option<bool> {
        let mut value = self.all(depth)?;
        while self.take("or") {
            value |= self.all(depth)?;
        }
        Some(value)
    }

    fn all(&mut self, depth: usize) -> Option<bool> {
        let mut value = self.term(depth)?;
        while self.take("and") {
            value &= self.term(depth)?;
        }
        Some(value)
    }

    fn term(&mut self, depth: usize) -> Option<bool> {
        if depth < DEEPEST && self.take("(") {
            return self.any(depth + 1).filter(|_| self.take(")"));
        }
        let left = self.operand()?;
        let negated = self.take("not");
        let comparison = COMPARISONS.into_iter().chain(["in"]).find(|sign| self.take(sign))?;
        let value = match (left, self.operand()?) {
            (Operand::Text(left), Operand::Text(right)) => compare(left, comparison, right),
            (Operand::Extra, Operand::Text(name)) => {
                compare(self.extra, comparison, &normalise(name))
            }
            (Operand::Text(name), Operand::Extra) => {
                compare(&normalise(name), comparison, self.extra)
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
        if name == "extra" { Some(Operand::Extra) } else { variable(name).map(Operand::Text) }
    }
}

/// As versions where both sides are, and otherwise as text.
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
