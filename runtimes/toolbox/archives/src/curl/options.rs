//! What curl's command line asks for.

use std::path::PathBuf;
use std::time::Duration;

use crate::http::Body;

#[derive(Default)]
pub struct Options {
    pub urls: Vec<String>,
    pub no_globs: bool,
    pub query: Vec<String>,
    /// The schemes that `--proto` has taken away.
    pub barred_schemes: Vec<&'static str>,

    pub method: Option<String>,
    pub head_only: bool,
    /// Each as `-H` takes it.
    pub headers: Vec<String>,
    pub user: Option<String>,
    pub bearer: Option<String>,
    pub agent: Option<String>,
    pub referer: Option<String>,
    pub updates_referer: bool,
    pub range: Option<String>,
    pub resume: Option<Resume>,
    pub compressed: bool,
    pub changes_trust: bool,

    pub body: Option<Body>,
    pub body_kind: BodyKind,
    /// One for each URL, in order.
    pub uploads: Vec<String>,

    pub cookies: Vec<String>,
    pub cookie_files: Vec<PathBuf>,
    pub cookie_jar: Option<PathBuf>,

    pub follows: bool,
    pub trusts_redirects: bool,
    /// `None` is no limit.
    pub most_redirects: Option<u64>,
    /// The statuses after which a POST stays one.
    pub keeps_post: Vec<u16>,

    /// One for each URL, in order.
    pub outputs: Vec<Output>,
    pub all_remote_names: bool,
    pub name_from_header: bool,
    pub output_folder: Option<PathBuf>,
    pub creates_folders: bool,
    pub removes_on_error: bool,
    pub includes_head: bool,
    pub head_file: Option<PathBuf>,
    pub write_out: Option<String>,
    pub largest_file: Option<u64>,

    pub fails: bool,
    pub fails_with_body: bool,
    pub fails_early: bool,
    pub silent: bool,
    pub shows_errors: bool,
    pub verbose: bool,
    pub warnings: Vec<String>,

    pub most_time: Option<Duration>,
    pub connect_time: Option<Duration>,
    pub idle_time: Option<Duration>,
    pub retry: Retry,
}

#[derive(Default, PartialEq)]
pub enum BodyKind {
    #[default]
    Fields,
    Json,
    Multipart {
        boundary: String,
    },
}

#[derive(Clone)]
pub enum Output {
    Named(String),
    RemoteName,
}

#[derive(Clone, Copy)]
pub enum Resume {
    At(u64),
    AtEndOfFile,
}

#[derive(Default)]
pub struct Retry {
    pub times: u64,
    pub delay: Option<Duration>,
    pub most_time: Option<Duration>,
    pub all_errors: bool,
    pub refused_connections: bool,
}

impl Options {
    /// Prints a warning as curl does, in lines of 79 bytes at most.
    pub fn warn(&self, mut words: &str) {
        const WIDTH: usize = 79 - "Warning: ".len();
        while !self.silent && !words.is_empty() {
            let most = words.floor_char_boundary(WIDTH);
            let space = words[..most].rfind(' ').filter(|at| *at > 0 && words.len() > WIDTH);
            let (line, rest) = words.split_at(space.map_or(most, |at| at + 1));
            warn!("Warning: {line}");
            words = rest;
        }
    }
}
