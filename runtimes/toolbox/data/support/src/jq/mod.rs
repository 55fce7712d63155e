//! Stand-ins for the C libraries that jq uses.

pub mod regex;
pub mod time;
