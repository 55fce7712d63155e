//! The values of `-d` and its relatives.

use std::ffi::OsStr;
use std::io;
use std::os::wasi::ffi::OsStrExt;
use std::path::Path;

use super::failure::{Failure, Result, status};
use super::options::{BodyKind, Options};
use crate::console::reason;
use crate::http::{Body, encode};

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    /// A file loses its line ends.
    Lines,
    Binary,
    /// `@` names no file.
    Raw,
    Url,
    Json,
}

pub fn add(options: &mut Options, value: &[u8], encoding: Encoding) -> Result<()> {
    let more = match (encoding, value.strip_prefix(b"@")) {
        (Encoding::Url, _) => encoded(value)?.as_str().into(),
        (Encoding::Raw, _) | (_, None) => value.to_vec().into(),
        (Encoding::Lines, Some(name)) => {
            let mut bytes = read(name, Body::read)?;
            bytes.retain(|byte| !b"\r\n\0".contains(byte));
            bytes.into()
        }
        (Encoding::Binary | Encoding::Json, Some(name)) => read(name, Body::of_file)?,
    };
    if encoding == Encoding::Json {
        options.body_kind = BodyKind::Json;
    } else if let Some(body) = &mut options.body {
        body.push("&");
    }
    options.body.get_or_insert_default().push(more);
    Ok(())
}

/// The value of `--url-query`, which a `+` marks as encoded already.
pub fn for_query(value: &[u8]) -> Result<String> {
    match value.strip_prefix(b"+") {
        Some(ready) => String::from_utf8(ready.to_vec()).map_err(|_| Failure::bad_url()),
        None => encoded(value),
    }
}

/// Takes `content`, `name=content` or `name@file`, in which the name may be empty.
fn encoded(value: &[u8]) -> Result<String> {
    let (name, content) = match (memchr::memchr(b'=', value), memchr::memchr(b'@', value)) {
        (Some(at), _) => (&value[..at], encode(&value[at + 1..])),
        (None, Some(at)) => (&value[..at], encode(&read(&value[at + 1..], Body::read)?)),
        (None, None) => (&[][..], encode(value)),
    };
    let name = str::from_utf8(name).map_err(|_| Failure::usage("the name is not UTF-8"))?;
    let equals = if name.is_empty() { "" } else { "=" };
    Ok(format!("{name}{equals}{}", content.replace("%20", "+")))
}

fn read<T>(name: &[u8], how: fn(&Path) -> io::Result<T>) -> Result<T> {
    let path = Path::new(OsStr::from_bytes(name));
    how(path).map_err(|error| unreadable(&path.to_string_lossy(), &error))
}

pub fn unreadable(path: &str, error: &io::Error) -> Failure {
    Failure::refusal(status::READ_ERROR, format!("cannot read {path}: {}", reason(error)))
}
