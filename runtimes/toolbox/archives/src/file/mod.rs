//! file. The crates that read libmagic's database take too long to build and to start, so common
//! formats are described here in libmagic's words, and the file-format crate names the others.

mod binary;
mod image;
mod language;
mod text;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use lexopt::prelude::*;
use posix::os::unix::fs::FileTypeExt;

use crate::Status;
use crate::console::{Standard, reason};

/// As much as libmagic looks at.
const SAMPLE_BYTES: u64 = 7 << 20;
const OCTETS: &str = "application/octet-stream";
const USAGE: &str =
    "Usage: file [-bEhiLNs] [--mime-type] [--mime-encoding] [-F SEPARATOR] [-f LIST] FILE...";

struct Kind {
    words: String,
    mime: &'static str,
    charset: &'static str,
}

impl Kind {
    fn new(words: impl Into<String>, mime: &'static str) -> Self {
        Self { words: words.into(), mime, charset: "binary" }
    }
}

/// The start of a file, and its last four bytes.
struct Sample {
    bytes: Vec<u8>,
    end: Option<[u8; 4]>,
}

impl Sample {
    /// The bytes from `start` on, which may be none.
    fn from(&self, start: usize) -> &[u8] {
        self.bytes.get(start..).unwrap_or_default()
    }

    fn big(&self, start: usize, width: usize) -> Option<usize> {
        Some(
            self.from(start)
                .get(..width)?
                .iter()
                .fold(0, |sum, byte| sum << 8 | usize::from(*byte)),
        )
    }

    fn little(&self, start: usize, width: usize) -> Option<usize> {
        Some(
            self.from(start)
                .get(..width)?
                .iter()
                .rfold(0, |sum, byte| sum << 8 | usize::from(*byte)),
        )
    }

    /// The text from `start` to a NUL or the end of the line.
    fn string(&self, start: usize) -> String {
        let text =
            self.from(start).split(|byte| b"\0\n\r".contains(byte)).next().unwrap_or_default();
        String::from_utf8_lossy(&text[..text.len().min(127)]).into()
    }
}

fn find(bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    memchr::memmem::find(bytes, wanted)
}

#[derive(Default)]
struct Options {
    paths: Vec<PathBuf>,
    separator: Option<String>,
    brief: bool,
    charset: bool,
    dereference: bool,
    fail: bool,
    mime: bool,
    no_pad: bool,
    special: bool,
    about: Option<&'static str>,
}

impl Options {
    fn parse() -> Result<Self, lexopt::Error> {
        let (mut options, mut parser) = (Self::default(), lexopt::Parser::from_env());
        while let Some(argument) = parser.next()? {
            match argument {
                Value(path) => options.paths.push(path.into()),
                Short('b') | Long("brief") => options.brief = true,
                Short('i') | Long("mime") => (options.mime, options.charset) = (true, true),
                Long("mime-type") => options.mime = true,
                Long("mime-encoding") => options.charset = true,
                Short('L') | Long("dereference") => options.dereference = true,
                Short('h') | Long("no-dereference") => options.dereference = false,
                Short('E') => options.fail = true,
                Short('N') | Long("no-pad") => options.no_pad = true,
                Short('s') | Long("special-files") => options.special = true,
                Short('F') | Long("separator") => {
                    options.separator = Some(parser.value()?.string()?)
                }
                Short('f') | Long("files-from") => {
                    let list = match parser.value()? {
                        path if path == "-" => io::read_to_string(Standard::new(0)),
                        path => std::fs::read_to_string(path),
                    };
                    options
                        .paths
                        .extend(list.map_err(|error| reason(&error))?.lines().map(PathBuf::from));
                }
                Short('v') | Long("version") => options.about = Some("file (cellkeep)"),
                Long("help") => options.about = Some(USAGE),
                _ => return Err(argument.unexpected()),
            }
        }
        if options.paths.is_empty() && options.about.is_none() {
            return Err("no file is named".into());
        }
        Ok(options)
    }
}

pub fn run() -> Status {
    let options = match Options::parse() {
        Ok(options) => options,
        Err(error) => {
            warn!("file: {error}\n{USAGE}");
            return 1;
        }
    };
    options.about.inspect(|words| say!("{words}"));
    let width = |path: &PathBuf| path.to_string_lossy().chars().count();
    let widest = options.paths.iter().map(width).max().filter(|_| !options.no_pad).unwrap_or(0);
    let mut status = 0;
    for path in &options.paths {
        let name = if path == "-" { "/dev/stdin".into() } else { path.to_string_lossy() };
        let answer = match (identify(path, &options), options.mime, options.charset) {
            (Ok(kind), false, false) => kind.words,
            (Ok(kind), true, false) => kind.mime.into(),
            (Ok(kind), false, true) => kind.charset.into(),
            (Ok(kind), true, true) => format!("{}; charset={}", kind.mime, kind.charset),
            (Err(error), ..) if options.fail => {
                status = 1;
                format!("ERROR: cannot stat `{name}' ({})", reason(&error))
            }
            (Err(error), ..) => format!("cannot open `{name}' ({})", reason(&error)),
        };
        let (separator, padding) =
            (options.separator.as_deref().unwrap_or(":"), widest.saturating_sub(width(path)));
        if options.brief {
            say!("{answer}")
        } else {
            say!("{name}{separator}{:padding$} {answer}", "")
        }
    }
    status
}

fn identify(path: &Path, options: &Options) -> io::Result<Kind> {
    if path == "-" {
        return read(Standard::new(0).file(), "application/x-empty");
    }
    let metadata = if options.dereference { path.metadata() } else { path.symlink_metadata() }?;
    Ok(match metadata.file_type() {
        kind if kind.is_dir() => Kind::new("directory", "inode/directory"),
        kind if kind.is_symlink() => {
            let broken = if path.exists() { "" } else { "broken " };
            Kind::new(
                format!("{broken}symbolic link to {}", path.read_link()?.display()),
                "inode/symlink",
            )
        }
        kind if kind.is_file() || options.special => read(&File::open(path)?, "inode/x-empty")?,
        kind if kind.is_char_device() => Kind::new("character special", "inode/chardevice"),
        _ => Kind::new("fifo (named pipe)", "inode/fifo"),
    })
}

fn read(mut file: &File, empty: &'static str) -> io::Result<Kind> {
    let mut bytes = Vec::new();
    file.take(SAMPLE_BYTES).read_to_end(&mut bytes)?;
    let mut end = [0; 4];
    let has_end = file.seek(io::SeekFrom::End(-4)).and_then(|_| file.read_exact(&mut end)).is_ok();
    let sample = Sample { bytes, end: has_end.then_some(end) };
    let text = text::Text::decode(&sample.bytes);
    let kind = match sample.bytes.len() {
        0 => return Ok(Kind::new("empty", empty)),
        1 => return Ok(Kind::new("very short file (no magic)", OCTETS)),
        _ => image::identify(&sample).or_else(|| binary::identify(&sample, text.is_some())),
    };
    Ok(match (kind, text) {
        (Some(kind), Some(text)) => Kind { charset: text.charset, ..kind },
        (None, Some(text)) => text.identify(&sample.bytes),
        (kind, None) => kind.unwrap_or_else(|| Kind::new("data", OCTETS)),
    })
}
