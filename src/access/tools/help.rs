//! A tool's signature and help, made from its schemas. A model reads them, so each is bounded.

use std::borrow::Cow;

use serde_json::Value;

use super::names::as_identifier;

/// The most characters in each kind of text.
const SIGNATURE: usize = 400;
const DESCRIPTION: usize = 4000;
const ARGUMENTS: usize = 6000;
const ARGUMENT: usize = 600;
const BRIEF_TYPE: Detail = Detail { length: 60, object_levels: 0 };
const FULL_TYPE: Detail = Detail { length: 500, object_levels: 3 };
/// References may form a loop.
const DEEPEST_SCHEMA: usize = 12;

#[derive(Clone, Copy)]
struct Detail {
    length: usize,
    /// How many levels of objects have their fields written out.
    object_levels: usize,
}

struct Field<'a> {
    name: &'a str,
    schema: &'a Value,
    /// `?` if it may be left out.
    mark: &'static str,
}

pub(super) fn clipped(text: &str, length: usize) -> Cow<'_, str> {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// As in `shop.orders(n?: integer)`.
pub(super) fn signature(server: &str, tool: &str, input: &Value) -> String {
    let mut arguments = String::new();
    for Field { name, schema, mark } in fields(input, input) {
        if !arguments.is_empty() {
            arguments += ", ";
        }
        if arguments.len() > SIGNATURE {
            arguments += "…";
            break;
        }
        arguments += &format!("{name:.100}{mark}: {}", type_of(schema, input, BRIEF_TYPE));
    }
    format!("{}.{:.200}({arguments})", as_identifier(server), as_identifier(tool))
}

pub(super) fn text(
    signature: &str,
    description: &str,
    input: &Value,
    output: Option<&Value>,
    ask: bool,
) -> String {
    let parts = [
        signature.into(),
        clipped(description.trim(), DESCRIPTION).into_owned(),
        arguments(input),
        output.map(|it| format!("Returns {}", type_of(it, it, FULL_TYPE))).unwrap_or_default(),
        if ask { "The user is asked to agree to each call.".into() } else { String::new() },
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn arguments(input: &Value) -> String {
    let mut text = String::new();
    for Field { name, schema, mark } in fields(input, input) {
        if text.is_empty() {
            text += "Arguments:";
        } else if text.len() > ARGUMENTS {
            return text + "\n  … The tool's input schema has the rest.";
        }
        text += &format!("\n  {name:.100}{mark}: {}", type_of(schema, input, FULL_TYPE));
        if let Some(default) = schema.get("default") {
            text += &format!(" = {}", clipped(&default.to_string(), BRIEF_TYPE.length));
        }
        let about = schema["description"].as_str();
        if let Some(about) = about.or_else(|| referred(schema, input)?["description"].as_str()) {
            text += &format!("  {}", clipped(about.trim(), ARGUMENT).replace('\n', "\n    "));
        }
    }
    text
}

fn referred<'a>(schema: &Value, root: &'a Value) -> Option<&'a Value> {
    root.pointer(schema["$ref"].as_str()?.strip_prefix('#')?)
}

fn fields<'a>(schema: &'a Value, root: &'a Value) -> impl Iterator<Item = Field<'a>> {
    let schema = referred(schema, root).unwrap_or(schema);
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    schema["properties"].as_object().into_iter().flatten().map(move |(name, schema)| {
        let is_required = required.iter().any(|required| required == name);
        Field { name, schema, mark: if is_required { "" } else { "?" } }
    })
}

/// As TypeScript would write it, which every model reads.
fn type_of(schema: &Value, root: &Value, detail: Detail) -> String {
    let mut writer = TypeWriter { root, length: detail.length, text: String::new() };
    writer.write(schema, detail.object_levels, 0);
    clipped(&writer.text, detail.length).into_owned()
}

struct TypeWriter<'a> {
    root: &'a Value,
    length: usize,
    text: String,
}

impl TypeWriter<'_> {
    fn write(&mut self, schema: &Value, levels: usize, depth: usize) {
        let list = |key| schema.get(key).and_then(Value::as_array).filter(|it| !it.is_empty());
        let depth = depth + 1;
        if depth > DEEPEST_SCHEMA {
            self.text += "any";
        } else if let Some(target) = referred(schema, self.root) {
            self.write(target, levels, depth);
        } else if let Some(value) = schema.get("const") {
            self.text += &value.to_string();
        } else if let Some(values) = list("enum") {
            self.join(values, " | ", |writer, value| writer.text += &value.to_string());
        } else if let Some(kinds) = list("type") {
            self.join(kinds, " | ", |writer, kind| writer.kind(kind, schema, levels, depth));
        } else if let Some(choices) = list("anyOf").or_else(|| list("oneOf")) {
            self.join(choices, " | ", |writer, choice| writer.write(choice, levels, depth));
        } else if let Some(parts) = list("allOf") {
            self.join(parts, " & ", |writer, part| writer.write(part, levels, depth));
        } else {
            self.kind(&schema["type"], schema, levels, depth);
        }
    }

    fn kind(&mut self, kind: &Value, schema: &Value, levels: usize, depth: usize) {
        let has_fields = schema["properties"].as_object().is_some_and(|it| !it.is_empty());
        match kind.as_str() {
            Some("array") if schema["items"].is_object() => {
                self.text += "array<";
                self.write(&schema["items"], levels, depth);
                self.text += ">";
            }
            Some("object") | None if has_fields && levels > 0 => {
                self.text += "{";
                self.join(fields(schema, self.root), ", ", |writer, field| {
                    writer.text += &format!("{:.100}{}: ", field.name, field.mark);
                    writer.write(field.schema, levels - 1, depth);
                });
                self.text += "}";
            }
            Some(kind) => self.text += kind,
            None => self.text += if has_fields { "object" } else { "any" },
        }
    }

    fn join<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            // No character has more than four bytes, so the rest would be clipped.
            if self.text.len() > 4 * self.length {
                break;
            }
            if index > 0 {
                self.text += separator;
            }
            write(self, item);
        }
    }
}
