//! Wildcards, without Oniguruma.

pub struct Pattern(patterns::Glob);

impl Pattern {
    pub fn new(pattern: &str, ignore_case: bool) -> Self {
        Self(patterns::Glob::new(pattern, ignore_case))
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.matches(name)
    }
}
