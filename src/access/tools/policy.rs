//! Which of a server's tools the operator lends.

use super::names;

pub(super) const EVERY_TOOL: &str = "*";

#[derive(Debug)]
pub(super) struct Policy {
    allow: Vec<String>,
    ask: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Permission {
    Allowed,
    Ask,
    Refused,
}

impl Policy {
    pub(super) fn new(allow: &[String], ask: &[String]) -> Result<Self, String> {
        // A pattern in `ask` that matched nothing would let its tools through unasked.
        let is_pattern = |name: &&String| name.contains(EVERY_TOOL) && *name != EVERY_TOOL;
        if let Some(name) = allow.iter().chain(ask).find(is_pattern) {
            return Err(format!("{name:?} is a pattern. Name each tool, or write \"*\" for all"));
        }
        Ok(Self { allow: allow.into(), ask: ask.into() })
    }

    /// `listed` has the names of all the server's tools.
    pub(super) fn permission(&self, tool: &str, listed: &[&str]) -> Permission {
        let is_allowed = |name: &String| {
            name == EVERY_TOOL
                || (names::are_alike(name, tool)
                    && names::find(name, listed.iter().copied()) == Some(tool))
        };
        let asks = |name: &String| {
            name == EVERY_TOOL
                || name == tool
                || (names::are_alike(name, tool) && !listed.contains(&name.as_str()))
        };
        if self.ask.iter().any(asks) {
            Permission::Ask
        } else if self.allow.iter().any(is_allowed) {
            Permission::Allowed
        } else {
            Permission::Refused
        }
    }

    /// Beside `"*"`, a mistyped name in `ask` would let its tool be called unasked.
    pub(super) fn check(&self, listed: &[&str]) -> Result<(), String> {
        let is_asked = |name: &&str| self.ask.iter().any(|asked| asked == name);
        match self.unmatched(listed).into_iter().find(is_asked) {
            Some(name) if self.allow.iter().any(|allowed| allowed == EVERY_TOOL) => Err(format!(
                "its entry allows every tool and asks about {name:?}, but it has no such tool. \
                 The operator must correct that name, or list the allowed tools"
            )),
            _ => Ok(()),
        }
    }

    /// The names that match no tool, which may be mistyped.
    pub(super) fn unmatched(&self, listed: &[&str]) -> Vec<&str> {
        let named = self.allow.iter().chain(&self.ask).map(String::as_str);
        named
            .filter(|&name| name != EVERY_TOOL)
            .filter(|name| !listed.iter().any(|tool| names::are_alike(name, tool)))
            .collect()
    }
}
