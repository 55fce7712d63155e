//! What `-w` prints after a transfer.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use serde_json::json;

use super::failure::Failure;
use super::transfer::Report;
use crate::console::{self, Standard};

pub struct Facts<'a> {
    /// As the user gave it.
    pub url: &'a str,
    pub url_number: usize,
    pub file: Option<&'a Path>,
    pub report: &'a Report,
    pub failure: Option<&'a Failure>,
}

enum Value {
    Text(Option<String>),
    Number(u64),
    /// An HTTP status, which has three digits outside JSON.
    Status(u16),
    Time(Duration),
}

impl Facts<'_> {
    pub fn print(&self, format: &str) {
        let (mut out, mut rest) = (Standard::new(1), format);
        while let Some(letter) = rest.chars().next() {
            let enclosed = |start: &str| rest.strip_prefix(start)?.split_once('}');
            let (text, left) = if let Some((name, left)) = enclosed("%{") {
                match name.to_ascii_lowercase().as_str() {
                    "onerror" if self.failure.is_none() => return,
                    "onerror" => {}
                    "stdout" => out = Standard::new(1),
                    "stderr" => out = Standard::new(2),
                    name => console::written(out.write_all(self.variable(name).as_bytes())),
                }
                (String::new(), left)
            } else if let Some((name, left)) = enclosed("%header{") {
                let head = self.report.head.as_ref();
                (
                    head.and_then(|head| head.get(&name.to_ascii_lowercase())).unwrap_or_default(),
                    left,
                )
            } else {
                let escapes =
                    [("%%", "%"), ("\\n", "\n"), ("\\r", "\r"), ("\\t", "\t"), ("\\\\", "\\\\")];
                let escaped =
                    escapes.iter().find_map(|(from, to)| Some((*to, rest.strip_prefix(from)?)));
                let first = letter.len_utf8();
                let plain = rest[first..].find(['%', '\\']).map_or(rest.len(), |at| first + at);
                let (text, left) = escaped.unwrap_or(rest.split_at(plain));
                (text.into(), left)
            };
            console::written(out.write_all(text.as_bytes()));
            rest = left;
        }
    }

    fn variable(&self, name: &str) -> String {
        let values = self.values();
        match (name, values.iter().find(|(known, _)| *known == name)) {
            (_, Some((_, value))) => value.to_text(),
            ("json", _) => {
                let fields = values.map(|(name, value)| format!("\"{name}\":{}", value.to_json()));
                format!("{{{}}}", fields.join(","))
            }
            ("header_json", _) => self.headers_as_json(),
            _ => {
                warn!(
                    "curl: --write-out variable '{name}' is unknown, or not available in this sandbox"
                );
                String::new()
            }
        }
    }

    fn values(&self) -> [(&'static str, Value); 25] {
        use Value::{Number, Status, Text, Time};
        let (report, head, url) =
            (self.report, self.report.head.as_ref(), self.report.url.as_ref());
        let status = head.map_or(0, |head| head.status);
        let speed = |bytes: u64| (bytes as f64 / report.total_time.as_secs_f64().max(1e-6)) as u64;
        [
            ("content_type", Text(head.and_then(|head| head.get("content-type")))),
            ("errormsg", Text(self.failure.map(|failure| failure.message.clone()))),
            ("exitcode", Number(self.failure.map_or(0, |it| it.status.unsigned_abs().into()))),
            ("filename_effective", Text(self.file.map(|path| path.display().to_string()))),
            ("http_code", Status(status)),
            ("http_version", Text(Some(head.map_or("0", |head| head.version()).into()))),
            ("method", Text(Some(report.method.clone()))),
            ("num_headers", Number(head.map_or(0, |head| head.headers().count() as u64))),
            ("num_redirects", Number(report.redirects)),
            ("redirect_url", Text(report.next_url.clone())),
            ("referer", Text(report.referer.clone())),
            ("remote_port", Number(url.map_or(0, |url| url.port().into()))),
            ("response_code", Status(status)),
            ("scheme", Text(url.map(|url| url.scheme().to_ascii_uppercase()))),
            ("size_download", Number(report.received_bytes)),
            ("size_header", Number(report.head_bytes)),
            ("size_upload", Number(report.sent_bytes)),
            ("speed_download", Number(speed(report.received_bytes))),
            ("speed_upload", Number(speed(report.sent_bytes))),
            ("time_redirect", Time(report.redirect_time)),
            ("time_starttransfer", Time(report.head_time)),
            ("time_total", Time(report.total_time)),
            ("url", Text(Some(self.url.into()))),
            ("url_effective", Text(Some(url.map_or(self.url, |url| &url.href).into()))),
            ("urlnum", Number(self.url_number as u64)),
        ]
    }

    fn headers_as_json(&self) -> String {
        let Some(head) = &self.report.head else { return "{\n}".into() };
        let (mut names, mut fields) = (Vec::new(), Vec::new());
        for (name, _) in head.headers() {
            if !names.contains(&name) {
                names.push(name);
                fields.push(format!(
                    "{}:{}",
                    json!(name),
                    json!(head.all(name).collect::<Vec<_>>())
                ));
            }
        }
        format!("{{{}\n}}", fields.join(",\n"))
    }
}

impl Value {
    fn to_text(&self) -> String {
        match self {
            Self::Text(text) => text.clone().unwrap_or_default(),
            Self::Number(number) => number.to_string(),
            Self::Status(status) => format!("{status:03}"),
            Self::Time(time) => format!("{:.6}", time.as_secs_f64()),
        }
    }

    fn to_json(&self) -> String {
        match self {
            Self::Text(text) => json!(text).to_string(),
            Self::Status(status) => status.to_string(),
            _ => self.to_text(),
        }
    }
}
