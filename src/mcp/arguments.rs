//! Checks a call's arguments against the tool's schema, so that a refusal can name the one at fault.

use rmcp::model::JsonObject;
use serde_json::Value;

use super::Result;
use super::refusal::Refusal;
use super::tool::Definition;
use crate::session::quoted;

/// Also drops what stands for an argument that is left out, and gives each value its schema's type.
pub(super) fn check(tool: &Definition, arguments: &mut JsonObject) -> Result<()> {
    let (name, schema) = (&tool.listed.name, &tool.listed.input_schema);
    let none = JsonObject::new();
    let known = schema.get("properties").and_then(Value::as_object).unwrap_or(&none);
    let usage = || match known.keys().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => format!("{name} takes no arguments."),
        ref names => format!("{name} takes {}.", names.join(", ")),
    };
    for (argument, value) in arguments.iter_mut() {
        match known.get(argument) {
            Some(property) => {
                convert(value, property);
                if property["nullable"] == true && is_filler(value, property) {
                    value.take();
                } else if !value.is_null() {
                    check_value(argument, value, property)?;
                }
            }
            None if !tool.tolerated.contains(&argument.as_str()) => {
                return Err(Refusal::invalid(
                    format!("{name} has no argument {}.", quoted(argument)),
                    usage(),
                ));
            }
            _ => {}
        }
    }
    arguments.retain(|_, value| !value.is_null());
    let mut required = schema
        .get("required")
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    match required.find(|argument| !arguments.contains_key(*argument)) {
        Some(missing) => {
            Err(Refusal::invalid(format!("The required argument `{missing}` is missing."), usage()))
        }
        None => Ok(()),
    }
}

/// Under a strict schema a model must send every argument, and sends these for the unwanted ones.
fn is_filler(value: &Value, property: &Value) -> bool {
    *value == "" || (value.as_f64() == Some(0.0) && property["type"] != "string")
}

/// Reads a number, a boolean or a list that was sent as text, and takes `5.0` for `5`.
fn convert(value: &mut Value, property: &Value) {
    if let Some(text) = value.as_str() {
        let read = match property["type"].as_str() {
            Some("boolean") => {
                text.trim().to_ascii_lowercase().parse::<bool>().ok().map(Value::from)
            }
            Some("integer" | "number") => serde_json::from_str(text).ok().filter(Value::is_number),
            Some("array") => serde_json::from_str(text).ok().filter(Value::is_array),
            _ => None,
        };
        *value = read.unwrap_or_else(|| value.take());
    }
    if property["type"] == "integer"
        && let Some(whole) = value
            .as_f64()
            .filter(|_| value.is_f64())
            .and_then(|number| number.to_string().parse::<u64>().ok())
    {
        *value = whole.into();
    }
}

fn check_value(argument: &str, value: &Value, property: &Value) -> Result<()> {
    let (fits, wanted) = match (property["enum"].as_array(), property["type"].as_str()) {
        (Some(choices), _) => {
            (choices.contains(value), format!("one of {}", Value::from(choices.clone())))
        }
        (None, Some("string")) => (value.is_string(), "a string".into()),
        (None, Some("boolean")) => (value.is_boolean(), "true or false".into()),
        (None, Some("integer")) => (value.is_u64(), "a whole number, 0 or more".into()),
        (None, Some("number")) => (value.is_number(), "a number".into()),
        (None, _) => (
            value.as_array().is_some_and(|items| items.iter().all(Value::is_string)),
            "a list of strings".into(),
        ),
    };
    if fits {
        return Ok(());
    }
    let given =
        value.as_str().map_or_else(|| value.to_string().chars().take(120).collect(), quoted);
    Err(Refusal::invalid(
        format!("`{argument}` must be {wanted}, but is {given}."),
        format!("Pass `{argument}` as {wanted}."),
    ))
}
