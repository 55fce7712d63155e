//! bashkit's awk, without the rest of bashkit.

pub use builtins::awk::run::awk;

#[path = "builtins"]
mod builtins {
    pub mod awk;

    /// The host bounds memory, the stack and time, so each cap is out of reach.
    const NONE: usize = usize::MAX;
    pub const MAX_FORMAT_WIDTH: usize = i32::MAX as usize;

    pub mod limits {
        pub const AWK_MAX_CALL_DEPTH: usize = super::NONE;
        pub const AWK_MAX_FIELD_INDEX: usize = super::NONE;
        pub const AWK_MAX_MULTI_SUBSCRIPTS: usize = super::NONE;
        pub const AWK_MAX_PARSER_DEPTH: usize = super::NONE;
        pub const AWK_MAX_STRING_BYTES: usize = super::NONE;
        pub const AWK_VARIABLE_OVERHEAD_BYTES: usize = 2;
        pub const RUNTIME_REGEX_CACHE_ENTRIES: usize = 2048;
    }

    pub mod search_common {
        pub const REGEX_SIZE_LIMIT: usize = 1 << 30;
        /// This only sizes a cache.
        pub const REGEX_DFA_SIZE_LIMIT: usize = 4 << 20;
    }
}
