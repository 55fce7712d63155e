//! Makes a call's arguments of `name=value` words, by the tool's schema.
//!
//! A value that is JSON is passed on as it was typed, so no number is rounded.

use std::collections::BTreeSet;

use serde::de::IgnoredAny;
use serde_json::{Value, json};

/// A schema's references may form a circle.
const MOST_SCHEMA_STEPS: usize = 1000;

pub fn from_pairs(words: &[String], schema: &Value) -> Result<String, String> {
    let (mut names, mut fields) = (BTreeSet::new(), Vec::new());
    for word in words {
        let (name, value) = word.split_once('=').ok_or_else(|| {
            format!(
                "'{word}' is not name=value. Give such pairs, or one JSON object, or - to read it"
            )
        })?;
        let (name, json) = match name.strip_suffix(':') {
            Some(name) if type_of(value).is_some() => (name, value.into()),
            Some(name) => return Err(format!("{name}:= takes JSON, which '{value}' is not")),
            None => (name, typed(name, value, &types(schema, name))?),
        };
        if !names.insert(name) {
            return Err(format!("{name} is given twice. A list is written as {name}='[1, 2]'"));
        }
        fields.push(format!("{}:{json}", json!(name)));
    }
    Ok(format!("{{{}}}", fields.join(",")))
}

/// Checks that `text` is one JSON object.
pub fn from_json(text: &str) -> Result<String, String> {
    let text = text.trim_start_matches('\u{feff}').trim();
    match serde_json::from_str::<IgnoredAny>(text) {
        Ok(_) if text.starts_with('{') => Ok(text.into()),
        Ok(_) => Err("the arguments must be a JSON object, such as {\"n\": 1}".into()),
        Err(error) => Err(format!("the arguments are not one JSON object: {error}")),
    }
}

/// `allowed` is empty if the schema does not say.
fn typed(name: &str, value: &str, allowed: &BTreeSet<&str>) -> Result<String, String> {
    let allows = |kind| allowed.is_empty() || allowed.contains(kind);
    let is_whole = !value.contains(['.', 'e', 'E']);
    match type_of(value) {
        Some("number") if allows("integer") && (is_whole || !allows("string")) => Ok(value.into()),
        Some(kind) if kind != "string" && allows(kind) => Ok(value.into()),
        _ if allows("string") => Ok(json!(value).to_string()),
        _ => {
            let kinds = allowed.iter().copied().collect::<Vec<_>>().join(" or ");
            Err(format!("{name} takes a JSON {kinds}, which '{value}' is not"))
        }
    }
}

/// The JSON type of `text`, if it is JSON.
fn type_of(text: &str) -> Option<&'static str> {
    serde_json::from_str::<IgnoredAny>(text).ok()?;
    Some(match text.trim_start().bytes().next()? {
        b'{' => "object",
        b'[' => "array",
        b'"' => "string",
        b't' | b'f' => "boolean",
        b'n' => "null",
        _ => "number",
    })
}

/// The types that the argument `name` may have.
fn types<'a>(root: &'a Value, name: &str) -> BTreeSet<&'a str> {
    let objects = alternatives(root, vec![root]);
    let mut own: Vec<_> = objects.iter().filter_map(|it| it["properties"].get(name)).collect();
    if own.is_empty() {
        own.extend(objects.iter().filter_map(|object| object.get("additionalProperties")));
    }
    let mut types = BTreeSet::new();
    for schema in alternatives(root, own) {
        types.extend(list(&schema["type"]).iter().chain([&schema["type"]]).flat_map(Value::as_str));
        let examples = list(&schema["enum"]).iter().chain(schema.get("const"));
        types.extend(examples.filter_map(|example| type_of(&example.to_string())));
    }
    types
}

/// `schemas`, and all that they refer to or are made of.
fn alternatives<'a>(root: &'a Value, mut schemas: Vec<&'a Value>) -> Vec<&'a Value> {
    for index in 0..MOST_SCHEMA_STEPS {
        let Some(&schema) = schemas.get(index) else { break };
        let target = schema["$ref"].as_str().and_then(|it| root.pointer(it.strip_prefix('#')?));
        let parts = ["anyOf", "oneOf", "allOf"].into_iter().flat_map(|key| list(&schema[key]));
        let room = MOST_SCHEMA_STEPS.saturating_sub(schemas.len());
        schemas.extend(parts.chain(target).take(room));
    }
    schemas
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
