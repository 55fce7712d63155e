//! Wildcards, as the C library matches them.

use std::ffi::{CString, c_char, c_int};
use std::sync::Once;

use crate::files::name_from_bytes;

/// No wildcard matches a slash.
pub const WITHIN_COMPONENTS: c_int = 1;
/// A pattern that matches a folder matches all that is in it.
pub const LEADING_FOLDER: c_int = 8;
pub const IGNORE_CASE: c_int = 16;

unsafe extern "C" {
    fn setlocale(category: c_int, locale: *const c_char) -> *const c_char;
    fn fnmatch(pattern: *const c_char, name: *const c_char, flags: c_int) -> c_int;
}

pub fn matches(pattern: &[u8], name: &[u8], flags: c_int) -> bool {
    const LC_CTYPE: c_int = 0;
    static UTF8: Once = Once::new();
    // SAFETY: the locale is a C string, and there is no other thread.
    UTF8.call_once(|| _ = unsafe { setlocale(LC_CTYPE, c"C.UTF-8".as_ptr()) });
    // The C library matches only valid text, folds the case of a name only, and knows leading
    // folders only when wildcards stop at slashes.
    let fold = |text: &[u8]| match flags & IGNORE_CASE {
        0 => CString::new(name_from_bytes(text)),
        _ => CString::new(name_from_bytes(text).to_lowercase()),
    };
    let Ok(pattern) = fold(pattern) else { return false };
    let is_end = |end: &usize| flags & LEADING_FOLDER != 0 && name[*end] == b'/';
    let ends = (0..name.len()).filter(is_end).chain([name.len()]);
    ends.filter_map(|end| fold(&name[..end]).ok()).any(|name| {
        // SAFETY: both strings end in NUL, and outlive the call.
        unsafe { fnmatch(pattern.as_ptr(), name.as_ptr(), flags & WITHIN_COMPONENTS) == 0 }
    })
}

/// Gives the pattern that matches only `text`.
pub fn literal(text: &[u8]) -> Vec<u8> {
    let escape = |byte: &u8| br"\*?[".contains(byte).then_some(b'\\');
    text.iter().flat_map(|byte| escape(byte).into_iter().chain([*byte])).collect()
}

pub fn has_wildcard(text: &[u8]) -> bool {
    text.iter().any(|byte| b"*?[".contains(byte))
}
