use std::ops::Deref;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

/// A tool's reply. It derefs to the structured content, so `reply["verdict"]` works.
#[derive(Debug)]
pub struct Reply {
    /// The whole MCP result.
    pub raw: Value,
}

impl Deref for Reply {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.raw["structuredContent"]
    }
}

impl Reply {
    /// Checks what holds for every reply: the text says the same as the structured content.
    #[track_caller]
    pub fn of(raw: Value) -> Self {
        let text =
            raw["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text block: {raw}"));
        assert_eq!(serde_json::from_str::<Value>(text).unwrap(), raw["structuredContent"]);
        Self { raw }
    }

    /// A text field, or "" if it is absent.
    pub fn text(&self, field: &str) -> &str {
        self[field].as_str().unwrap_or_default()
    }

    /// One field of each item of a list.
    pub fn each(&self, list: &str, field: &str) -> Vec<&str> {
        let items = self[list].as_array().unwrap_or_else(|| panic!("no {list} in {}", **self));
        items.iter().map(|item| item[field].as_str().unwrap()).collect()
    }

    pub fn images(&self) -> Vec<Vec<u8>> {
        let blocks =
            self.raw["content"].as_array().unwrap().iter().filter(|block| block["type"] == "image");
        blocks
            .map(|block| BASE64_STANDARD.decode(block["data"].as_str().unwrap()).unwrap())
            .collect()
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self["ok"], true, "{}", *self);
        self
    }

    /// Asserts that code ran, and how it ended.
    #[track_caller]
    pub fn verdict(self, verdict: &str) -> Self {
        assert_eq!(
            (self.text("verdict"), &self.raw["isError"]),
            (verdict, &Value::Bool(false)),
            "{}",
            *self
        );
        self
    }

    /// Asserts a refusal with `code` whose cause or remedy holds `words`.
    #[track_caller]
    pub fn refused(self, code: &str, words: &str) -> Self {
        assert_eq!(
            (&self["ok"], self.text("code"), &self.raw["isError"]),
            (&false.into(), code, &true.into()),
            "{}",
            *self
        );
        assert!(
            !self.text("remedy").is_empty()
                && format!("{} {}", self.text("error"), self.text("remedy")).contains(words),
            "{}",
            *self
        );
        self
    }

    /// Asserts that a text field holds `words`.
    #[track_caller]
    pub fn has(self, field: &str, words: &str) -> Self {
        assert!(self.text(field).contains(words), "no {words:?} in {field}: {}", *self);
        self
    }
}
