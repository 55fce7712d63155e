//! Stand-ins for the C libraries that jq uses, and for some of its functions.

pub mod regex;
pub mod time;

/// The source of a function that jq 1.8 has changed or dropped, as earlier releases have it.
pub fn definition(name: &str) -> &'static str {
    match name {
        "ltrimstr" => {
            r#"def ltrimstr($part):
                if [type, ($part | type)] == ["string", "string"] and startswith($part)
                then .[$part | length:] end;"#
        }
        "rtrimstr" => {
            r#"def rtrimstr($part):
                if [type, ($part | type)] == ["string", "string"] and endswith($part)
                then .[:length - ($part | length)] end;"#
        }
        "last" => "def last(values): reduce values as $value (null; $value);",
        "leaf_paths" => "def leaf_paths: paths(scalars);",
        "gamma" => "def gamma: lgamma;",
        _ => "",
    }
}
