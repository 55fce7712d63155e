//! gzip, bzip2, xz and zstd, under all their names.

mod codec;
mod listing;
mod options;

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::wasi::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub use codec::Format;
use codec::{Origin, Trailer};
use listing::{HEADER_BYTES, Header, Listing, Sizes};
use options::{Options, Task};

use crate::console::{BUFFER_BYTES, Standard, Stdout, reason};
use crate::input::{Input, Measured, copy};
use crate::{Status, files};

/// Why a file was not handled, or not wholly. Each program has its own statuses for these.
enum Problem {
    Skipped(String),
    Exists(PathBuf),
    HasSuffix(String),
    NotCompressed,
    Garbage,
    Io(io::Error),
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

struct Compressor {
    options: Options,
    listing: Listing,
    status: Status,
}

pub fn run(command: &str) -> Status {
    let Some(mut options) = Options::of(command) else {
        warn!("{command}: command not found");
        return 127;
    };
    if let Err(error) = options.parse() {
        warn!("{command}: {error}\n{}", options.help());
        return 1;
    }
    match options.task {
        Task::Help => say!("{}", options.help()),
        Task::Version => say!("{command} (cellkeep)"),
        _ => {
            let paths = std::mem::take(&mut options.files);
            let (quiet, verbose) = (options.quiet, options.verbose);
            let listing = Listing { quiet, verbose, ..Listing::default() };
            let mut compressor = Compressor { options, listing, status: 0 };
            paths.iter().for_each(|path| compressor.visit(path, false));
            compressor.listing.finish();
            return compressor.status;
        }
    }
    0
}

impl Compressor {
    fn visit(&mut self, path: &Path, in_folder: bool) {
        let compressing = self.options.task == Task::Compress;
        if in_folder && !path.is_dir() && compressing == self.plain_name(path).is_some() {
            return;
        }
        // gzip also takes the name of the file that it is to make.
        let packed = path.with_added_extension("gz");
        let is_implied = self.options.format == Format::Gzip && !compressing;
        let path = if is_implied && path != "-" && !path.exists() && packed.exists() {
            &packed
        } else {
            path
        };
        if let Err(problem) = self.handle(path) {
            self.report(if path == "-" { "stdin".as_ref() } else { path }, problem);
        }
    }

    fn handle(&mut self, path: &Path) -> Result<(), Problem> {
        if path == "-" {
            let stdin = Standard::new(0);
            let metadata = stdin.file().metadata().ok().filter(Metadata::is_file);
            return self.convert(None, metadata, Input::new(stdin));
        }
        let metadata = fs::metadata(path)?;
        if metadata.is_dir() {
            if !self.options.recursive {
                return Err(Problem::Skipped("is a directory -- ignored".into()));
            }
            files::names_in(path)?.iter().for_each(|name| self.visit(&path.join(name), true));
            return Ok(());
        }
        let input = Input::new(File::open(path)?);
        self.convert(Some(path), Some(metadata).filter(Metadata::is_file), input)
    }

    /// The name without its compressed ending, if it has one.
    fn plain_name(&self, path: &Path) -> Option<PathBuf> {
        self.options.suffixes().find_map(|(suffix, plain)| {
            let stem = path.to_str()?.strip_suffix(suffix)?;
            (!stem.is_empty() && !stem.ends_with('/')).then(|| format!("{stem}{plain}").into())
        })
    }

    /// The file to write, or nothing for standard output.
    fn target(&self, path: Option<&Path>, header: &Header) -> Result<Option<PathBuf>, Problem> {
        let Options { format, task, force, .. } = self.options;
        if matches!(task, Task::List | Task::Test) || self.options.to_stdout {
            return Ok(None);
        }
        let (Some(path), None) = (path, &self.options.output) else {
            return Ok(self.options.output.clone());
        };
        if !path.is_file() || (path.is_symlink() && !force) {
            return Err(Problem::Skipped("is not a directory or a regular file -- ignored".into()));
        }
        let suffix = self.options.suffixes().next().unwrap_or_default().0;
        let stored = header.name.as_deref().and_then(|name| Path::new(name).file_name());
        Ok(Some(match (task, self.plain_name(path), stored) {
            (Task::Compress, Some(_), _) if format != Format::Zstd && !force => {
                return Err(Problem::HasSuffix(suffix.into()));
            }
            (Task::Compress, ..) => format!("{}{suffix}", path.display()).into(),
            (_, Some(_), Some(stored)) if self.options.original_name == Some(true) => {
                path.with_file_name(stored)
            }
            (_, Some(plain), _) => plain,
            _ if format == Format::Bzip2 => {
                warn!("bzip2: Can't guess original name for {0} -- using {0}.out", path.display());
                path.with_added_extension("out")
            }
            _ => return Err(Problem::Skipped("unknown suffix -- ignored".into())),
        }))
    }

    fn convert(
        &mut self,
        path: Option<&Path>,
        metadata: Option<Metadata>,
        mut input: Input,
    ) -> Result<(), Problem> {
        let Options { format, task, .. } = self.options;
        let has_header = format == Format::Gzip && task != Task::Compress;
        let header =
            if has_header { Header::read(input.peek(HEADER_BYTES)?) } else { Header::default() };
        let target = self.target(path, &header)?;
        let modified = metadata.as_ref().map(files::modified);
        let named = self.options.original_name != Some(false);
        let origin = Origin {
            name: path
                .and_then(Path::file_name)
                .filter(|_| named)
                .map(|name| name.as_bytes().into()),
            modified: modified.filter(|_| named).and_then(|time| time.try_into().ok()).unwrap_or(0),
            length: metadata.as_ref().map(Metadata::len),
        };
        let mut out = Measured::new(match (&target, task) {
            (Some(target), _) => Box::new(self.create(target, path)?) as Box<dyn Write>,
            (_, Task::List | Task::Test) => Box::new(io::sink()),
            _ => Box::new(Stdout),
        });
        let result = self.transcode(&origin, &mut input, &mut out, target.is_none());
        let result = out.flush().map_err(Problem::Io).and(result);
        let sizes = match task {
            Task::Compress => {
                let overhead = 18 + origin.name.map_or(0, |name| name.len() as u64 + 1);
                Sizes { packed: out.length, plain: input.position, overhead }
            }
            _ => Sizes { packed: input.position, plain: out.length, overhead: header.overhead },
        };
        let crc = out.crc.sum();
        drop(out);
        if !matches!(result, Ok(()) | Err(Problem::Garbage)) {
            target.filter(|target| target.is_file()).map(fs::remove_file);
            return result;
        }
        if let (Some(path), Some(metadata), Some(target)) = (path, &metadata, &target)
            && target.is_file()
        {
            let stored = header.modified.filter(|_| self.options.original_name == Some(true));
            files::set_mode(target, files::mode(metadata))?;
            files::set_modified(target, stored.or(modified).unwrap_or(0))?;
            if !self.options.keep {
                fs::remove_file(path)?;
            }
        }
        if task == Task::List {
            let name = path.map(|path| self.plain_name(path).unwrap_or(path.into()));
            self.listing.add(&name.unwrap_or("stdout".into()), sizes, crc, modified.unwrap_or(0));
        } else if self.options.verbose {
            self.tell(path, target.as_deref(), sizes);
        }
        result
    }

    fn create(&self, target: &Path, source: Option<&Path>) -> Result<BufWriter<File>, Problem> {
        if target.is_file() {
            if !self.options.force || source.is_some_and(|source| files::same(source, target)) {
                return Err(Problem::Exists(target.into()));
            }
            fs::remove_file(target)?;
        }
        Ok(BufWriter::with_capacity(BUFFER_BYTES, File::create(target)?))
    }

    fn transcode(
        &self,
        origin: &Origin,
        input: &mut Input,
        out: &mut dyn Write,
        to_stdout: bool,
    ) -> Result<(), Problem> {
        let Options { format, task, level, force, .. } = self.options;
        if task == Task::Compress {
            return Ok(format.encode(level, origin, input, out)?);
        }
        let may_copy = force && to_stdout && task == Task::Decompress;
        let found = Format::detect(input.peek(Format::MAGIC_BYTES)?).filter(|found| {
            let is_lzma = matches!(found, Format::Lzma | Format::Xz);
            *found == format
                || (format == Format::Xz && is_lzma)
                || (format == Format::Zstd && *found != Format::Bzip2)
        });
        match (found.map(|found| found.decode(input, out)).transpose()?, format) {
            (None | Some(Trailer::Garbage), _) if may_copy => Ok(copy(input, out).map(drop)?),
            (None, _) if input.peek(1)?.is_empty() => {
                Err(Problem::Io(ErrorKind::UnexpectedEof.into()))
            }
            (None, _) => Err(Problem::NotCompressed),
            (Some(Trailer::Nothing), _) | (Some(Trailer::Zeros), Format::Gzip) => Ok(()),
            (_, Format::Bzip2 | Format::Gzip) => Err(Problem::Garbage),
            _ => Err(Problem::NotCompressed),
        }
    }

    fn tell(&self, path: Option<&Path>, target: Option<&Path>, sizes: Sizes) {
        let name = path.map(|path| format!("{}:\t", path.display())).unwrap_or_default();
        let done = if self.options.keep { "created" } else { "replaced with" };
        match target {
            _ if self.options.task == Task::Test => warn!("{name} OK"),
            Some(target) => warn!("{name}{} -- {done} {}", sizes.saving(), target.display()),
            None => warn!("{name}{}", sizes.saving()),
        }
    }

    fn report(&mut self, path: &Path, problem: Problem) {
        let (format, name) = (self.options.format, path.display());
        let program = format.program();
        // The statuses of gzip, bzip2 and xz. That of zstd is always 1.
        let (words, [gzip, bzip2, xz]) = match problem {
            Problem::Skipped(why) => (format!("{name}: {why}"), [2, 1, 2]),
            Problem::Exists(target) => {
                (format!("{} already exists; not overwritten", target.display()), [2, 1, 1])
            }
            Problem::HasSuffix(suffix) => {
                (format!("{name} already has {suffix} suffix -- unchanged"), [0, 1, 2])
            }
            Problem::NotCompressed => (format!("{name}: not in {program} format"), [1, 2, 1]),
            Problem::Garbage => {
                (format!("{name}: decompression OK, trailing garbage ignored"), [2, 0, 1])
            }
            Problem::Io(error) if error.raw_os_error().is_some() => {
                (format!("{name}: {}", reason(&error)), [1, 1, 1])
            }
            Problem::Io(error) if error.kind() == ErrorKind::UnexpectedEof => {
                (format!("{name}: unexpected end of file"), [1, 2, 1])
            }
            Problem::Io(error) => (format!("{name}: invalid compressed data: {error}"), [1, 2, 1]),
        };
        let status = match format {
            Format::Gzip => gzip,
            Format::Bzip2 => bzip2,
            Format::Lzma | Format::Xz => xz,
            Format::Zstd => 1,
        };
        // Only for bzip2 is 2 worse than 1.
        let worst = if format == Format::Bzip2 { 2 } else { 1 };
        if !self.options.quiet || status == 1 || status == worst {
            warn!("{program}: {words}");
        }
        if self.status != worst && status != 0 {
            self.status = status;
        }
    }
}
