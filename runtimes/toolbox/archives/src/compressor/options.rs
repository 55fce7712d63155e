//! The command lines of gzip, bzip2, xz and zstd, which are nearly the same.

use std::path::PathBuf;

use lexopt::prelude::*;

use super::Format::{self, Bzip2, Gzip, Lzma, Xz, Zstd};

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Compress,
    Decompress,
    List,
    Test,
    Help,
    Version,
}

pub struct Options {
    pub format: Format,
    pub task: Task,
    pub level: u32,
    pub to_stdout: bool,
    pub force: bool,
    pub keep: bool,
    pub recursive: bool,
    pub quiet: bool,
    pub verbose: bool,
    /// Whether gzip stores or restores the name and the time, if the user has said.
    pub original_name: Option<bool>,
    pub suffix: Option<String>,
    pub output: Option<PathBuf>,
    pub files: Vec<PathBuf>,
}

impl Options {
    /// What a command does without options.
    pub fn of(command: &str) -> Option<Self> {
        let names = [
            (Bzip2, ["bzip2", "bunzip2", "bzcat"], 9),
            (Gzip, ["gzip", "gunzip", "zcat"], 6),
            (Lzma, ["lzma", "unlzma", "lzcat"], 6),
            (Xz, ["xz", "unxz", "xzcat"], 6),
            (Zstd, ["zstd", "unzstd", "zstdcat"], 3),
        ];
        let (format, [compress, _, cat], level) =
            names.into_iter().find(|(_, names, _)| names.contains(&command))?;
        Some(Self {
            format,
            task: if command == compress { Task::Compress } else { Task::Decompress },
            level,
            to_stdout: command == cat,
            force: command == "zstdcat",
            keep: format == Zstd,
            recursive: false,
            quiet: false,
            verbose: false,
            original_name: None,
            suffix: None,
            output: None,
            files: Vec::new(),
        })
    }

    pub fn parse(&mut self) -> Result<(), lexopt::Error> {
        let mut parser = lexopt::Parser::from_env();
        while let Some(argument) = parser.next()? {
            match (argument, self.format) {
                (Value(file), _) => self.files.push(file.into()),
                (Short('c') | Long("stdout" | "to-stdout"), _) => self.to_stdout = true,
                (Short('d') | Long("decompress" | "uncompress"), _) => {
                    if self.task == Task::Compress {
                        self.task = Task::Decompress;
                    }
                }
                (Short('z') | Long("compress"), Bzip2 | Lzma | Xz | Zstd) => {
                    self.task = Task::Compress
                }
                (Short('t') | Long("test"), _) => self.task = Task::Test,
                (Short('l') | Long("list"), Gzip) => self.task = Task::List,
                (Short('h') | Long("help"), _) => self.task = Task::Help,
                (Short('V') | Long("version"), _) => self.task = Task::Version,
                (Short('f') | Long("force"), _) => self.force = true,
                (Short('k') | Long("keep"), _) => self.keep = true,
                (Long("rm"), Zstd) => self.keep = false,
                (Short('q') | Long("quiet"), _) => self.quiet = true,
                (Short('v') | Long("verbose"), _) => self.verbose = true,
                (Short('r') | Long("recursive"), Gzip | Zstd) => self.recursive = true,
                (Short('n') | Long("no-name"), Gzip) => self.original_name = Some(false),
                (Short('N') | Long("name"), Gzip) => self.original_name = Some(true),
                (Short('S') | Long("suffix"), Gzip | Lzma | Xz) => {
                    self.suffix =
                        Some(parser.value()?.string()?).filter(|suffix| !suffix.is_empty());
                }
                (Short('o'), Zstd) => self.output = Some(parser.value()?.into()),
                (Short('F') | Long("format"), Lzma | Xz) => match &*parser.value()?.string()? {
                    "auto" | "xz" => self.format = Xz,
                    "lzma" | "alone" => self.format = Lzma,
                    other => return Err(format!("{other}: Unknown file format type").into()),
                },
                (Short(digit @ '1'..='9'), _) | (Short(digit @ '0'), Lzma | Xz | Zstd) => {
                    self.level = digit.to_digit(10).unwrap_or(self.level);
                }
                (Long("fast" | "long"), Zstd) => drop(parser.optional_value()),
                (Long("fast"), _) => self.level = 1,
                (Long("best"), _) => self.level = 9,
                // These tune the speed or the size, and the data comes back the same without them.
                (Short('T') | Long("threads"), Lzma | Xz | Zstd) => {
                    _ = parser.value()?.parse::<u32>()?
                }
                (Short('e') | Long("extreme"), Lzma | Xz)
                | (Short('s') | Long("small"), Bzip2)
                | (Long("ultra" | "no-progress"), Zstd) => {}
                (argument, _) => return Err(argument.unexpected()),
            }
        }
        if self.output.is_some() && self.files.len() > 1 {
            return Err("-o takes one input file here".into());
        }
        if self.files.is_empty() {
            self.files.push("-".into());
        }
        Ok(())
    }

    pub fn suffixes(&self) -> impl Iterator<Item = (&str, &str)> {
        let own = self.suffix.as_deref().map(|suffix| (suffix, ""));
        own.into_iter().chain(self.format.suffixes().iter().copied())
    }

    pub fn help(&self) -> String {
        let more = match self.format {
            Bzip2 => "-z",
            Gzip => "-l -n -N -r -S SUFFIX",
            Lzma | Xz => "-z -F FORMAT -S SUFFIX",
            Zstd => "-z -r -o FILE --rm",
        };
        let program = self.format.program();
        format!(
            "Usage: {program} [OPTION]... [FILE]...\nOptions: -1 to -9 -c -d -f -k -q -t -v {more}"
        )
    }
}
