//! Reads curl's command line.

use std::ffi::OsString;
use std::io::Read;
use std::os::wasi::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use lexopt::prelude::*;

use super::data::{self, Encoding};
use super::failure::{Failure, Result};
use super::form::Form;
use super::options::{BodyKind, Options, Output, Resume};
use crate::http::Body;

const MOST_REDIRECTS: u64 = 50;
const ABSENT: &str = "is unknown, or not available in this sandbox";
const SHORT_NAMES: &str = "#progress-bar Auser-agent Ccontinue-at Ddump-header Fform Gget Hheader \
    Ihead Jremote-header-name Llocation Nno-buffer Oremote-name Sshow-error Tupload-file Vversion \
    Xrequest bcookie ccookie-jar ddata ereferer ffail ggloboff hhelp iinclude kinsecure mmax-time \
    ooutput qdisable rrange ssilent uuser vverbose wwrite-out";
/// These ask for what is always so here, or for what changes only how the bytes travel.
const NEEDLESS: &str = "basic buffer disable http1.1 http2 keepalive progress-bar progress-meter \
    ssl-no-revoke styled-output tcp-nodelay tlsv1 tlsv1.0 tlsv1.1 tlsv1.2";

pub enum Task {
    Transfer(Box<Options>),
    Help,
    Version,
}

#[derive(Default)]
struct Reader {
    options: Options,
    form: Option<Form>,
    data_in_query: bool,
}

pub fn parse() -> Result<Task> {
    let (mut reader, mut parser) = (Reader::default(), lexopt::Parser::from_env());
    reader.options.most_redirects = Some(MOST_REDIRECTS);
    parser.set_short_equals(false);
    while let Some(argument) = parser.next().map_err(|error| Failure::usage(error.to_string()))? {
        let (typed, name) = match argument {
            Value(url) => {
                reader.options.urls.push(text(&url)?);
                continue;
            }
            Long(name) => (format!("--{name}"), name.to_owned()),
            Short(letter) => {
                let name = SHORT_NAMES.split(' ').find_map(|entry| entry.strip_prefix(letter));
                (format!("-{letter}"), name.unwrap_or_default().to_owned())
            }
        };
        let taken = match name.as_str() {
            "help" => return Ok(Task::Help),
            "version" => return Ok(Task::Version),
            name if reader.switch(name) => Ok(()),
            name => reader.set(name, &mut parser),
        };
        taken.map_err(|it| Failure { message: format!("option {typed}: {}", it.message), ..it })?;
    }
    reader.finish().map(|options| Task::Transfer(Box::new(options)))
}

impl Reader {
    /// Takes an option that has no value, if `name` is one.
    fn switch(&mut self, name: &str) -> bool {
        let (name, is_on) = name.strip_prefix("no-").map_or((name, true), |name| (name, false));
        let options = &mut self.options;
        let switch = match name {
            "compressed" => &mut options.compressed,
            "create-dirs" => &mut options.creates_folders,
            "fail" => &mut options.fails,
            "fail-early" => &mut options.fails_early,
            "fail-with-body" => &mut options.fails_with_body,
            "get" => &mut self.data_in_query,
            "globoff" => &mut options.no_globs,
            "head" => &mut options.head_only,
            "include" | "show-headers" => &mut options.includes_head,
            "insecure" => &mut options.changes_trust,
            "location" => &mut options.follows,
            "location-trusted" => {
                options.follows = is_on;
                &mut options.trusts_redirects
            }
            "remote-header-name" => &mut options.name_from_header,
            "remote-name-all" => &mut options.all_remote_names,
            "remove-on-error" => &mut options.removes_on_error,
            "retry-all-errors" => &mut options.retry.all_errors,
            "retry-connrefused" => &mut options.retry.refused_connections,
            "show-error" => &mut options.shows_errors,
            "silent" => &mut options.silent,
            "verbose" => &mut options.verbose,
            "remote-name" if is_on => {
                options.outputs.push(Output::RemoteName);
                return true;
            }
            "post301" | "post302" | "post303" if is_on => {
                options.keeps_post.extend(name["post".len()..].parse::<u16>());
                return true;
            }
            _ => return NEEDLESS.split(' ').any(|needless| needless == name),
        };
        *switch = is_on;
        true
    }

    fn set(&mut self, name: &str, parser: &mut lexopt::Parser) -> Result<()> {
        let mut raw = || parser.value().map_err(|_| Failure::usage("requires parameter"));
        let options = &mut self.options;
        match name {
            "data" | "data-ascii" => data::add(options, raw()?.as_bytes(), Encoding::Lines)?,
            "data-binary" => data::add(options, raw()?.as_bytes(), Encoding::Binary)?,
            "data-raw" => data::add(options, raw()?.as_bytes(), Encoding::Raw)?,
            "data-urlencode" => data::add(options, raw()?.as_bytes(), Encoding::Url)?,
            "json" => data::add(options, raw()?.as_bytes(), Encoding::Json)?,
            "url-query" => options.query.push(data::for_query(raw()?.as_bytes())?),
            "form" => {
                self.form.get_or_insert_default().add(&text(&raw()?)?, &mut options.warnings)?
            }
            "form-string" => self.form.get_or_insert_default().add_text(&text(&raw()?)?)?,
            "upload-file" => options.uploads.push(text(&raw()?)?),
            "url" => options.urls.push(text(&raw()?)?),
            "proto" => bar_schemes(&mut options.barred_schemes, &text(&raw()?)?),
            "request" => options.method = Some(text(&raw()?)?),
            "header" => {
                let header = text(&raw()?)?;
                match header.strip_prefix('@') {
                    Some(path) => options.headers.extend(lines(path)?),
                    None => options.headers.push(header),
                }
            }
            "user" => options.user = Some(text(&raw()?)?),
            "oauth2-bearer" => options.bearer = Some(text(&raw()?)?),
            "user-agent" => options.agent = Some(text(&raw()?)?),
            "referer" => {
                let value = text(&raw()?)?;
                options.updates_referer = value.contains(";auto");
                options.referer = value.split(";auto").next().map(Into::into);
            }
            "range" => {
                let range = text(&raw()?)?;
                let is_open = range.bytes().all(|byte| byte.is_ascii_digit());
                options.range = Some(if is_open { range + "-" } else { range });
            }
            "continue-at" => {
                let at = raw()?;
                options.resume =
                    Some(if at == "-" { Resume::AtEndOfFile } else { Resume::At(number(&at)?) });
            }
            "cookie" => match text(&raw()?)? {
                cookies if cookies.contains('=') => options.cookies.push(cookies),
                path => options.cookie_files.push(path.into()),
            },
            "cookie-jar" => options.cookie_jar = Some(raw()?.into()),
            "cacert" | "capath" => options.changes_trust = raw().map(|_| true)?,
            "max-redirs" => {
                let most = raw()?;
                options.most_redirects = if most == "-1" { None } else { Some(number(&most)?) };
            }
            "output" => options.outputs.push(Output::Named(text(&raw()?)?)),
            "output-dir" => options.output_folder = Some(raw()?.into()),
            "dump-header" => options.head_file = Some(raw()?.into()),
            "write-out" => {
                let format = text(&raw()?)?;
                options.write_out = Some(match format.strip_prefix('@') {
                    Some(path) => lines(path)?.concat(),
                    None => format,
                });
            }
            "max-filesize" => options.largest_file = Some(size(&raw()?)?).filter(|size| *size > 0),
            "max-time" => options.most_time = seconds(&raw()?)?,
            "connect-timeout" => options.connect_time = seconds(&raw()?)?,
            "retry" => options.retry.times = number(&raw()?)?,
            "retry-delay" => options.retry.delay = seconds(&raw()?)?,
            "retry-max-time" => options.retry.most_time = seconds(&raw()?)?,
            _ => return Err(Failure::usage(ABSENT)),
        }
        Ok(())
    }

    fn finish(self) -> Result<Options> {
        let Self { mut options, form, data_in_query } = self;
        if let Some(data) = options.body.take_if(|_| data_in_query) {
            let mut query = String::new();
            let read = data.reader().and_then(|mut data| data.read_to_string(&mut query));
            read.map_err(|error| Failure::usage(format!("option -G: {error}")))?;
            options.query.insert(0, query);
        }
        let has_body = options.body.is_some() || form.is_some() || !options.uploads.is_empty();
        let methods = [
            (!options.uploads.is_empty(), "PUT (-T, --upload-file)"),
            (options.body.is_some(), "POST (-d, --data)"),
            (form.is_some(), "multipart formpost (-F, --form)"),
            (options.head_only, "HEAD (-I, --head)"),
        ];
        let mut methods = methods.iter().filter(|(is_asked, _)| *is_asked);
        if let (Some((_, one)), Some((_, other))) = (methods.next(), methods.next()) {
            return Err(Failure::usage(format!(
                "You can only select one HTTP request method! You asked for both {one} and {other}."
            )));
        }
        let conflicts = [
            (options.urls.is_empty(), "no URL specified!"),
            (
                options.fails && options.fails_with_body,
                "You must select either --fail or --fail-with-body, not both.",
            ),
            (
                options.name_from_header && (options.includes_head || options.head_only),
                "showing headers and --remote-header-name cannot be combined",
            ),
            (
                options.name_from_header && options.resume.is_some(),
                "--continue-at and --remote-header-name cannot be combined",
            ),
            (
                options.range.is_some() && options.resume.is_some(),
                "--continue-at and --range cannot be combined",
            ),
            (
                has_body && (options.range.is_some() || options.resume.is_some()),
                "--range and --continue-at are only for downloads in this sandbox",
            ),
            (
                options.user.as_ref().is_some_and(|user| !user.contains(':')),
                "option -u: there is no terminal to ask for a password on, so give USER:PASSWORD, or USER: for none",
            ),
        ];
        if let Some((_, conflict)) = conflicts.iter().find(|(is_so, _)| *is_so) {
            return Err(Failure::usage(*conflict));
        }
        if let Some(form) = form {
            options.body_kind = BodyKind::Multipart { boundary: form.boundary.clone() };
            options.body = Some(form.finish(&options.headers));
        }
        for header in options.headers.iter().filter(|it| !it.is_empty() && !it.contains([':', ';']))
        {
            options.warnings.push(format!("The header '{header}' has no colon, and is not sent"));
        }
        options.includes_head |= options.head_only;
        Ok(options)
    }
}

fn text(value: &OsString) -> Result<String> {
    let not_text = || Failure::usage(format!("{} is not UTF-8", value.display()));
    value.to_str().map(Into::into).ok_or_else(not_text)
}

/// The lines of a file that are not empty, whatever they end in.
fn lines(path: &str) -> Result<Vec<String>> {
    let bytes = Body::read(Path::new(path)).map_err(|error| data::unreadable(path, &error))?;
    let text =
        String::from_utf8(bytes).map_err(|_| Failure::usage(format!("{path} is not UTF-8")))?;
    let lines = text.trim_start_matches('\u{feff}').split(['\r', '\n']);
    Ok(lines.filter(|line| !line.is_empty()).map(Into::into).collect())
}

fn not_a_number() -> Failure {
    Failure::usage("expected a proper numerical parameter")
}

fn number(value: &OsString) -> Result<u64> {
    value.parse().map_err(|_| not_a_number())
}

fn size(value: &OsString) -> Result<u64> {
    let value = text(value)?.to_ascii_lowercase();
    let mut units = [('b', 1), ('k', 1 << 10), ('m', 1 << 20), ('g', 1 << 30)].into_iter();
    let scaled = units.find_map(|(letter, unit)| Some((value.strip_suffix(letter)?, unit)));
    let (digits, unit) = scaled.unwrap_or((&value, 1));
    number(&digits.into())?.checked_mul(unit).ok_or_else(not_a_number)
}

/// Zero is no limit.
fn seconds(value: &OsString) -> Result<Option<Duration>> {
    let time = value.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    Ok(Some(time.ok_or_else(not_a_number)?).filter(|time| !time.is_zero()))
}

/// Applies a list such as `=https` or `-all,+http`.
fn bar_schemes(barred: &mut Vec<&'static str>, list: &str) {
    const SCHEMES: [&str; 2] = ["http", "https"];
    for entry in list.to_ascii_lowercase().split(',') {
        let name = entry.trim_start_matches(['+', '-', '=']);
        let is_named = |scheme: &&str| name == "all" || name == *scheme;
        if entry.starts_with('-') {
            barred.extend(SCHEMES.into_iter().filter(is_named));
            continue;
        } else if entry.starts_with('=') {
            barred.extend(SCHEMES);
        }
        barred.retain(|scheme| !is_named(scheme));
    }
}
