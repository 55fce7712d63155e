//! JSON schemas that every host accepts: flat, with one plain type for each property.

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::reply::NULLABLE;
use super::tool::Tool;

pub(super) const AI_SESSION_ID: &str = "ai_session_id";
pub(super) const SESSION_ID: &str = "session_id";

pub(super) fn input<T: Tool>() -> JsonObject {
    let derived = derive::<T>(SchemaSettings::draft2020_12());
    let mut properties = properties(&derived, |_, property| {
        let mut plain = plain_type(property);
        if let Some(Value::Array(choices)) = property.get("enum") {
            plain.insert(
                "enum".into(),
                choices.iter().filter(|choice| !choice.is_null()).cloned().collect(),
            );
        }
        if let Some(items) = property.get("items") {
            plain.insert("items".into(), plain_type(items).into());
        }
        if let Some(text) = property["description"].as_str() {
            plain.insert("description".into(), text.replace('\n', " ").into());
        }
        plain
    });
    if T::IN_CONVERSATION {
        properties
            .insert(AI_SESSION_ID.into(), json!({"type": "string", "description": "If started"}));
    }
    let required = derived.get("required").cloned();
    for (name, property) in &mut properties {
        // smolagents takes every argument as required unless it has this, which is OpenAPI's word.
        if !required.iter().filter_map(Value::as_array).flatten().any(|one| one == name) {
            property["nullable"] = true.into();
        }
    }
    object(properties, required)
}

/// Requires only `ok`, since some clients check refusals against it too.
pub(super) fn output<T: JsonSchema>() -> JsonObject {
    let derived = derive::<T>(SchemaSettings::draft2020_12().for_serialize());
    let mut all = JsonObject::from_iter([("ok".into(), json!({"type": "boolean"}))]);
    all.extend(properties(&derived, |name, property| {
        if NULLABLE.contains(&name) { JsonObject::new() } else { plain_type(property) }
    }));
    object(all, Some(json!(["ok"])))
}

fn derive<T: JsonSchema>(settings: SchemaSettings) -> Value {
    settings
        .with(|settings| settings.inline_subschemas = true)
        .into_generator()
        .into_root_schema_for::<T>()
        .into()
}

fn properties(schema: &Value, simplify: impl Fn(&str, &Value) -> JsonObject) -> JsonObject {
    let properties = schema["properties"].as_object().into_iter().flatten();
    properties.map(|(name, property)| (name.clone(), simplify(name, property).into())).collect()
}

/// The property's type, less the `null` that an `Option` adds.
fn plain_type(property: &Value) -> JsonObject {
    let plain = match &property["type"] {
        Value::Array(types) => types.iter().find(|name| *name != "null"),
        Value::Null => None,
        name => Some(name),
    };
    plain.map(|name| ("type".into(), name.clone())).into_iter().collect()
}

fn object(properties: JsonObject, required: Option<Value>) -> JsonObject {
    let mut schema = JsonObject::from_iter([
        ("type".into(), "object".into()),
        ("properties".into(), properties.into()),
    ]);
    schema.extend(required.map(|required| ("required".into(), required)));
    schema
}
