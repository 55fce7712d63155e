//! curl, as release 7.88 behaves, and a small wget on the same transfers.

mod arguments;
mod data;
mod failure;
mod form;
mod glob;
mod headers;
mod options;
mod retry;
mod sink;
mod transfer;
pub mod wget;
mod write_out;

use std::fs;
use std::path::{Path, PathBuf};

use posix::host::{self, Handling};

use arguments::Task;
use failure::{Failure, Result, status};
use glob::{Glob, Match};
use options::{Options, Output, Resume};
use sink::{Opening, Sink};
use transfer::{Client, Job, Report};
use write_out::Facts;

use crate::Status;
use crate::console::reason;
use crate::http::{self, Body, Jar, Url};

const VERSION: &str =
    "curl 7.88.1 (wasm32-wasi) cellkeep\nProtocols: http https\nFeatures: libz SSL zstd";

pub fn run() -> Status {
    match arguments::parse() {
        Ok(Task::Transfer(options)) => {
            return transfer_all(&options).unwrap_or_else(|failure| {
                show(&options, &failure);
                failure.status
            });
        }
        Ok(Task::Help) => say!("{}", include_str!("help.txt").trim_end()),
        Ok(Task::Version) => say!("{VERSION}"),
        Err(failure) => {
            warn!("curl: {}\ncurl: try 'curl --help' for more information", failure.message);
            return failure.status;
        }
    }
    0
}

fn show(options: &Options, failure: &Failure) {
    if !options.silent || options.shows_errors || failure.is_refusal {
        warn!("curl: ({}) {}", failure.status, failure.message);
    }
}

/// Gives the status of the last transfer.
fn transfer_all(options: &Options) -> Result<Status> {
    const SIGPIPE: i32 = 13;
    // If this fails, a reader that goes away only ends the command by the signal.
    let _ = host::signals(Some(&Handling { ignore: vec![SIGPIPE], ..Handling::default() }));
    options.warnings.iter().for_each(|warning| options.warn(warning));
    if options.outputs.len() > options.urls.len() {
        options.warn("Got more output options than URLs");
    }
    let mut head_sink = options.head_file.as_deref().map(Sink::new);
    head_sink.iter_mut().try_for_each(Sink::open)?;
    let mut client = Client { options, jar: load_cookies(options), head_sink };
    let status = transfer_each(&mut client);
    if let (Some(jar), Some(path)) = (&client.jar, &options.cookie_jar) {
        Sink::new(path)
            .put(jar.to_file().as_bytes())
            .unwrap_or_else(|it| options.warn(&it.message));
    }
    status
}

fn load_cookies(options: &Options) -> Option<Jar> {
    let mut jar = Jar::default();
    // As in curl, a file need not be there yet.
    for bytes in options.cookie_files.iter().flat_map(|path| Body::read(path)) {
        jar.load(&String::from_utf8_lossy(&bytes));
    }
    (options.cookie_jar.is_some() || !options.cookie_files.is_empty()).then_some(jar)
}

fn transfer_each(client: &mut Client<'_>) -> Result<Status> {
    let (options, mut status) = (client.options, 0);
    let glob = |text| if options.no_globs { Ok(Glob::literal(text)) } else { Glob::parse(text) };
    for (number, url) in options.urls.iter().enumerate() {
        let urls = glob(url)?;
        for upload in glob(options.uploads.get(number).map_or("", String::as_str))?.matches() {
            for url in urls.matches() {
                status = transfer_one(client, number, &url, &upload.text)?;
                if status != 0 && options.fails_early {
                    return Ok(status);
                }
            }
        }
    }
    Ok(status)
}

/// An error ends the command, and a status only this transfer. `upload` is empty for none.
fn transfer_one(
    client: &mut Client<'_>,
    number: usize,
    typed: &Match,
    upload: &str,
) -> Result<Status> {
    let options = client.options;
    let path = Path::new(if upload == "." { "-" } else { upload });
    let body = (!upload.is_empty()).then(|| Body::streamed(path)).transpose();
    let body = body.map_err(|error| data::unreadable(upload, &error))?;
    let (report, result, file) = match complete_url(options, &typed.text, path) {
        Some(url) => {
            let mut sink = choose_sink(options, number, typed, &url)?;
            let resumes_at = resume(options.resume, &mut sink);
            let mut job = Job { url, upload: body.as_ref(), sink, resumes_at };
            let (report, result) = retry::transfer(client, &mut job);
            if result.is_err() && options.removes_on_error {
                job.sink.remove();
            }
            (report, result, job.sink.path)
        }
        None => {
            show(options, &Failure::bad_url());
            (Report::default(), Err(Failure::bad_url()), None)
        }
    };
    let failure = result.as_ref().err();
    if let Some(format) = &options.write_out {
        let (url, file) = (typed.text.as_str(), file.as_deref());
        Facts { url, url_number: number, file, report: &report, failure }.print(format);
    }
    Ok(failure.map_or(0, |failure| failure.status))
}

/// Adds the name of the file to upload, if the URL has none, and the options' query.
fn complete_url(options: &Options, typed: &str, upload: &Path) -> Option<Url> {
    let is_bad =
        |text: &str| text.contains(|letter: char| letter == ' ' || letter.is_ascii_control());
    let mut url = Url::typed(typed).filter(|_| !is_bad(typed))?;
    if let Some(name) = upload.file_name().filter(|name| *name != "-" && url.file_name().is_empty())
    {
        let name = http::encode(name.as_encoded_bytes());
        url = Url::parse(&format!("{name}{}", url.search), Some(&url))?;
    }
    let query = options.query.join("&");
    if query.is_empty() {
        return Some(url);
    }
    let start = if url.search.is_empty() { "?" } else { &url.search };
    let joint = if start == "?" || start.ends_with('&') { "" } else { "&" };
    Url::parse(&format!("{start}{joint}{query}"), Some(&url)).filter(|_| !is_bad(&query))
}

fn choose_sink(options: &Options, number: usize, typed: &Match, url: &Url) -> Result<Sink> {
    let usual = options.all_remote_names.then_some(&Output::RemoteName);
    let (name, is_remote) = match options.outputs.get(number).or(usual) {
        None => return Ok(Sink::default()),
        Some(Output::Named(name)) if name == "-" => return Ok(Sink::default()),
        Some(Output::Named(name)) => (typed.fill(name), false),
        Some(Output::RemoteName) => (url.file_name().into(), true),
    };
    let asks_header = is_remote && options.name_from_header;
    if name.is_empty() && !asks_header {
        return Err(Failure::new(status::WRITE_ERROR, "Remote file name has no length!"));
    }
    let folder = options.output_folder.clone().unwrap_or_default();
    let path = match &options.output_folder {
        Some(folder) => PathBuf::from(format!("{}/{name}", folder.display())),
        None => PathBuf::from(&name),
    };
    let parent = if is_remote { Some(folder.as_path()) } else { path.parent() };
    if let Some(parent) = parent.filter(|_| options.creates_folders) {
        fs::create_dir_all(parent).map_err(|error| {
            let words =
                format!("Error creating directory {}: {}", parent.display(), reason(&error));
            Failure::new(status::WRITE_ERROR, words)
        })?;
    }
    let mut sink = Sink::default();
    (sink.path, sink.named_by_header_in) = (Some(path), asks_header.then_some(folder));
    Ok(sink)
}

/// Gives the offset from which to ask, and has `sink` keep what it holds.
fn resume(resume: Option<Resume>, sink: &mut Sink) -> u64 {
    let length = || Some(sink.path.as_ref()?.metadata().ok()?.len());
    let offset = match resume {
        None => 0,
        Some(Resume::At(offset)) => offset,
        Some(Resume::AtEndOfFile) => length().unwrap_or(0),
    };
    if offset > 0 {
        sink.opening = Opening::Append;
    }
    offset
}
