//! The `multipart/form-data` body that `-F` and `--form-string` make.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use super::data::unreadable;
use super::failure::{Failure, Result};
use super::headers;
use crate::http::Body;

pub struct Form {
    pub boundary: String,
    /// For each part, its head from the disposition's parameters on, and its content.
    parts: Vec<(String, Body)>,
}

impl Default for Form {
    fn default() -> Self {
        let boundary = format!("{}{:016x}", "-".repeat(24), RandomState::new().hash_one(0));
        Self { boundary, parts: Vec::new() }
    }
}

impl Form {
    pub fn add_text(&mut self, field: &str) -> Result<()> {
        let (name, text) = split(field)?;
        self.push(name, None, None, text.into());
        Ok(())
    }

    /// Takes `name=text`, `name=@file` or `name=<file`, and then `;type=` and `;filename=`.
    pub fn add(&mut self, field: &str, warnings: &mut Vec<String>) -> Result<()> {
        let (name, value) = split(field)?;
        let (is_attached, is_file) = (value.starts_with('@'), value.starts_with(['@', '<']));
        let ends: &[char] = if is_attached { &[';', ','] } else { &[';'] };
        let mut rest = &value[usize::from(is_file)..];
        let content = word(&mut rest, ends);
        let (mut kind, mut file_name, mut is_in_type) = (None::<String>, None, false);
        while let Some(next) = rest.strip_prefix(';') {
            rest = next.trim_start();
            let key = rest.split_inclusive('=').next().unwrap_or_default();
            match key.to_ascii_lowercase().as_str() {
                "type=" => {
                    rest = &rest[key.len()..];
                    (kind, is_in_type) = (Some(word(&mut rest, ends)), true);
                }
                "filename=" => {
                    rest = &rest[key.len()..];
                    (file_name, is_in_type) = (Some(word(&mut rest, ends)), false);
                }
                "headers=" | "encoder=" => return Err(absent(key)),
                _ => match (word(&mut rest, ends), kind.as_mut().filter(|_| is_in_type)) {
                    (_, Some(kind)) => *kind += &format!(";{}", &next[..next.len() - rest.len()]),
                    (other, None) if other.is_empty() => {}
                    (other, None) => warnings.push(format!("skip unknown form field: {other}")),
                },
            }
        }
        if !rest.is_empty() {
            return Err(absent("a list of files in one field"));
        } else if value.starts_with('(') || field == "=)" {
            return Err(absent(
                "a nested part (use --form-string for text that begins with \"(\")",
            ));
        }
        let body = match is_file {
            true => Body::of_file(Path::new(&content)).map_err(|it| unreadable(&content, &it))?,
            false => content.as_str().into(),
        };
        if is_attached {
            file_name.get_or_insert_with(|| content.rsplit('/').next().unwrap_or_default().into());
        } else if is_file {
            file_name = None;
        }
        let guessed = file_name.as_deref().and_then(media_type);
        let guessed = guessed.or_else(|| media_type(&content).filter(|_| is_file));
        let guessed = guessed.filter(|kind| file_name.is_some() || *kind != "text/plain");
        let last_resort = (is_attached && content != "-").then_some("application/octet-stream");
        self.push(name, file_name.as_deref(), kind.as_deref().or(guessed).or(last_resort), body);
        Ok(())
    }

    fn push(&mut self, name: &str, file_name: Option<&str>, kind: Option<&str>, content: Body) {
        let mut head = String::new();
        for (key, value) in
            [("name", Some(name).filter(|it| !it.is_empty())), ("filename", file_name)]
        {
            if let Some(value) = value {
                let value = value.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A");
                head += &format!("; {key}=\"{value}\"");
            }
        }
        if let Some(kind) = kind {
            head += &format!("\r\nContent-Type: {kind}");
        }
        self.parts.push((head, content));
    }

    /// `headers` are the user's, which may give the body another type.
    pub fn finish(self, headers: &[String]) -> Body {
        let is_other_type =
            headers.iter().filter_map(|line| headers::parse(line)).any(|(name, value)| {
                name.eq_ignore_ascii_case("content-type")
                    && value.is_some_and(|it| {
                        !it.to_ascii_lowercase().starts_with("multipart/form-data")
                    })
            });
        let disposition = if is_other_type { "attachment" } else { "form-data" };
        let (boundary, mut body) = (self.boundary, Body::default());
        for (head, content) in self.parts {
            body.push(&*format!(
                "--{boundary}\r\nContent-Disposition: {disposition}{head}\r\n\r\n"
            ));
            body.push(content);
            body.push("\r\n");
        }
        body.push(&*format!("--{boundary}--\r\n"));
        body
    }
}

fn split(field: &str) -> Result<(&str, &str)> {
    field.split_once('=').ok_or_else(|| Failure::usage("is badly used here: give NAME=VALUE"))
}

fn absent(what: &str) -> Failure {
    Failure::usage(format!("{what} is not available in this sandbox"))
}

/// Takes what comes before one of `ends`. In double quotes those do not count.
fn word(rest: &mut &str, ends: &[char]) -> String {
    let text = rest.trim_start_matches([' ', '\t']);
    let (quoted, after) = unquote(text).map_or((None, text), |(word, after)| (Some(word), after));
    let (plain, left) = after.split_at(after.find(ends).unwrap_or(after.len()));
    *rest = left;
    quoted.unwrap_or_else(|| plain.trim_end_matches([' ', '\t']).into())
}

/// The quoted word that `text` begins with, and what follows it.
fn unquote(text: &str) -> Option<(String, &str)> {
    let (mut letters, mut word) = (text.strip_prefix('"')?.chars(), String::new());
    loop {
        match letters.next()? {
            '"' => return Some((word, letters.as_str())),
            '\\' if letters.as_str().starts_with(['\\', '"']) => word.push(letters.next()?),
            letter => word.push(letter),
        }
    }
}

/// curl knows only these.
fn media_type(name: &str) -> Option<&'static str> {
    Some(match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "gif" => "image/gif",
        "jpg" | "jpeg" => "image/jpeg",
        "png" => "image/png",
        "svg" => "image/svg+xml",
        "txt" => "text/plain",
        "htm" | "html" => "text/html",
        "pdf" => "application/pdf",
        "xml" => "application/xml",
        _ => return None,
    })
}
