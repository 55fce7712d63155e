//! wget, for downloading the URLs that it is given.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use lexopt::prelude::*;

use super::failure::{Failure, Result, status};
use super::options::{Options, Resume};
use super::sink::{Opening, Sink};
use super::transfer::{Client, Job};
use crate::console::reason;
use crate::http::{self, Body, Jar, Url};
use crate::{Status, files};

const HELP: &str = "Usage: wget [OPTION]... URL...\n\
    It reaches only the origins that the operator allows. curl has more options than these:\n\
    -q -nv -nc -c -O FILE -P FOLDER -T SECONDS -U AGENT --header --post-data --post-file --max-redirect";
const MOST_REDIRECTS: u64 = 20;

#[derive(Default)]
struct Downloads {
    options: Options,
    document: Option<PathBuf>,
    folder: PathBuf,
    keeps_files: bool,
}

pub fn run() -> Status {
    let downloads = match parse() {
        Ok(Some(downloads)) => downloads,
        Ok(None) => return 0,
        Err(error) => {
            warn!("wget: {error}\n{HELP}");
            return 2;
        }
    };
    let options = &downloads.options;
    let mut client = Client { options, jar: Some(Jar::default()), head_sink: None };
    let statuses = options.urls.iter().enumerate().filter_map(|(number, url)| {
        let failure = downloads.fetch(&mut client, url, number == 0).err()?;
        if !options.silent || failure.is_refusal {
            warn!("wget: {url}: {}", failure.message);
        }
        Some(status_of(&failure))
    });
    statuses.min().unwrap_or(0)
}

/// Gives nothing if the command line has been answered already.
fn parse() -> std::result::Result<Option<Downloads>, lexopt::Error> {
    let (mut downloads, mut parser) = (Downloads::default(), lexopt::Parser::from_env());
    let options = &mut downloads.options;
    (options.follows, options.fails, options.most_redirects) = (true, true, Some(MOST_REDIRECTS));
    options.agent = Some("Wget/1.21.3".into());
    parser.set_short_equals(false);
    while let Some(argument) = parser.next()? {
        match argument {
            Value(url) => options.urls.push(url.string()?),
            Short('q') | Long("quiet") => options.silent = true,
            Short('O') | Long("output-document") => {
                downloads.document = Some(parser.value()?.into())
            }
            Short('P') | Long("directory-prefix") => downloads.folder = parser.value()?.into(),
            Short('c') | Long("continue") => options.resume = Some(Resume::AtEndOfFile),
            Short('U') | Long("user-agent") => options.agent = Some(parser.value()?.string()?),
            Short('T') | Long("timeout") => {
                let time = parser.value()?.parse().map(Duration::try_from_secs_f64)?;
                options.idle_time = time.ok().filter(|time| !time.is_zero());
            }
            Short('n') => match parser.value()?.string()?.as_str() {
                "c" => downloads.keeps_files = true,
                "v" => {}
                other => return Err(format!("invalid option '-n{other}'").into()),
            },
            Long("no-clobber") => downloads.keeps_files = true,
            Long("header") => options.headers.push(parser.value()?.string()?),
            Long("post-data") => options.body = Some(parser.value()?.into_encoded_bytes().into()),
            Long("post-file") => {
                let path = PathBuf::from(parser.value()?);
                let unreadable = |error| format!("{}: {}", path.display(), reason(&error));
                options.body = Some(Body::of_file(&path).map_err(unreadable)?);
            }
            Long("max-redirect") => options.most_redirects = Some(parser.value()?.parse()?),
            Long("no-check-certificate") => options.changes_trust = true,
            // There is one try, whose failure is reported, and no progress is shown.
            Short('t') | Long("tries" | "progress") => drop(parser.value()?),
            Long("no-verbose" | "show-progress") => {}
            Short('h') | Long("help") => {
                say!("{HELP}");
                return Ok(None);
            }
            Short('V') | Long("version") => {
                say!("Wget 1.21.3 (wasm32-wasi) cellkeep");
                return Ok(None);
            }
            _ => return Err(argument.unexpected()),
        }
    }
    if options.urls.is_empty() { Err("missing URL".into()) } else { Ok(Some(downloads)) }
}

impl Downloads {
    fn fetch(&self, client: &mut Client<'_>, typed: &str, is_first: bool) -> Result<()> {
        let url = Url::typed(typed).ok_or_else(Failure::bad_url)?;
        let path = self.document.clone().map_or_else(|| self.path_for(&url), Ok)?;
        if self.keeps_files && path.exists() && (is_first || self.document.is_none()) {
            self.tell(&format!("File '{}' already there; not retrieving.", path.display()));
            return Ok(());
        }
        let mut sink = Sink::new(&path);
        let resumes_at = super::resume(self.options.resume, &mut sink);
        if self.document.is_some() {
            // The one file gets every document, and is emptied even if none comes.
            if !is_first {
                sink.opening = Opening::Append;
            }
            sink.open()?;
        }
        let mut job = Job { url, upload: None, sink, resumes_at };
        let (mut report, mut result) = client.transfer(&mut job);
        if result.as_ref().is_err_and(|failure| failure.status == status::RANGE_ERROR) {
            (report, result) =
                client.transfer(&mut Job { sink: Sink::new(&path), resumes_at: 0, ..job });
        }
        result?;
        self.tell(&format!("'{}' saved [{}]", path.display(), report.received_bytes));
        Ok(())
    }

    /// A file that is there already is kept, and the new one gets a number.
    fn path_for(&self, url: &Url) -> Result<PathBuf> {
        let name = if url.file_name().is_empty() { "index.html" } else { url.file_name() };
        let name = files::name_from_bytes(&http::decode(&format!("{name}{}", url.search)));
        let name = name.replace('/', "%2F").replace(char::is_control, "_");
        fs::create_dir_all(&self.folder).map_err(|error| {
            Failure::new(
                status::WRITE_ERROR,
                format!("{}: {}", self.folder.display(), reason(&error)),
            )
        })?;
        let mut path = self.folder.join(if name == "-" { Path::new("./-") } else { name.as_ref() });
        let mut number = 0;
        while !self.keeps_files && self.options.resume.is_none() && path.exists() {
            number += 1;
            path = self.folder.join(format!("{name}.{number}"));
        }
        Ok(path)
    }

    fn tell(&self, words: &str) {
        if !self.options.silent {
            warn!("{words}");
        }
    }
}

/// wget's own exit status.
fn status_of(failure: &Failure) -> Status {
    match failure.status {
        status::UNSUPPORTED_PROTOCOL | status::BAD_URL | status::BAD_ARGUMENT => 1,
        status::WRITE_ERROR | status::READ_ERROR => 3,
        status::TLS_ERROR | status::UNTRUSTED_PEER => 5,
        status::HTTP_ERROR if failure.message.ends_with("401") => 6,
        status::HTTP_ERROR | status::TOO_MANY_REDIRECTS => 8,
        _ => 4,
    }
}
