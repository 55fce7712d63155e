//! Finds and starts programs.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;

use posix::host::{self, Pid};
use shell_support::{bytes, descriptors, missing, reason};

use super::{Result, check_stop, fail};
use crate::sys::fs::PathExt;
use crate::{Error, Shell, ShellExtensions};

impl<SE: ShellExtensions> Shell<SE> {
    /// Every file of that name in `PATH`, whether or not it may be run.
    pub fn files_in_path<'a>(&'a self, name: &'a str) -> impl Iterator<Item = String> + 'a {
        let path = self.env_str("PATH").unwrap_or_default();
        (crate::sys::fs::split_paths(&path))
            .map(move |folder| folder.join(name).to_string_lossy().into_owned())
            .filter(|path| self.absolute_path(path).is_file())
    }

    /// Nothing is remembered, since a cell may have installed or removed the program.
    pub fn find_program(&self, name: &str) -> Option<String> {
        if name.contains('/') {
            return Some(name.into());
        }
        let is_executable = |path: &String| self.absolute_path(path).executable();
        self.files_in_path(name).find(is_executable).or_else(|| self.files_in_path(name).next())
    }

    /// Starts the program `words[0]`, which sees `name` in the place of that word.
    pub fn start_program(
        &mut self,
        words: &[String],
        name: Option<&str>,
        is_bare: bool,
    ) -> Result<Pid> {
        check_stop()?;
        let path = self.find_program(&words[0]).ok_or_else(|| self.not_found(&words[0]))?;
        let mut arguments: Vec<_> = words.iter().map(bytes::to_os).collect();
        arguments[0] = bytes::to_os(name.unwrap_or(&words[0]));
        let environment = if is_bare { Vec::new() } else { self.environment(&path) };
        let (folder, descriptors) = (bytes::to_os(self.working_dir()), descriptors::pairs());
        let start = |program: &str, arguments: &[OsString]| {
            host::start(&bytes::to_os(program), &folder, arguments, &environment, &descriptors)
        };
        let file = self.absolute_path(&path);
        let started = match start(&path, &arguments) {
            Err(error) if error.raw_os_error() == Some(host::ENOEXEC) => {
                if is_binary(&file) {
                    return Err(fail(126, format!("{path}: {}", missing::NATIVE_PROGRAM)));
                }
                arguments.splice(..1, ["bash".into(), "--".into(), bytes::to_os(&path)]);
                start("/usr/bin/bash", &arguments)
            }
            started => started,
        };
        started.map_err(|error| match error.raw_os_error() {
            _ if !Path::new(&folder).is_dir() => {
                let folder = self.working_dir().display();
                fail(
                    126,
                    format!("{}: the working folder {folder} is gone; `cd` to another", words[0]),
                )
            }
            _ if file.is_dir() => fail(126, format!("{path}: Is a directory")),
            Some(host::ENOENT) if file.exists() => {
                fail(127, format!("{path}: cannot execute: required file not found"))
            }
            code => {
                let status = if code == Some(host::ENOENT) { 127 } else { 126 };
                fail(status, format!("{path}: {}", reason(&error)))
            }
        })
    }

    fn environment(&self, program: &str) -> Vec<OsString> {
        let mut entries = vec![format!("_={program}")];
        for (name, variable) in self.env.iter_exported() {
            if variable.value().is_set() && !variable.value().is_array() && name != "_" {
                entries.push(format!("{name}={}", variable.value().to_cow_str(self)));
            }
        }
        for (name, function) in self.funcs.iter().filter(|(_, function)| function.is_exported()) {
            let body = brush_parser::print::function_body(&function.definition().body);
            entries.push(format!("BASH_FUNC_{name}%%=() {body}"));
        }
        entries.sort();
        entries.iter().map(bytes::to_os).collect()
    }

    fn not_found(&mut self, name: &str) -> Error {
        self.complain(format_args!("{name}: command not found"));
        // A script that has redirected the message may compare it.
        if let Some(mut stderr) = descriptors::get(2).filter(|stderr| stderr.raw() == 2) {
            let lists = !std::mem::replace(&mut self.port.has_listed_commands, true);
            let _ = stderr.write_all(missing::advice(name, lists).as_bytes());
        }
        fail(127, "")
    }
}

/// As bash judges it: by a NUL in the first line.
fn is_binary(path: &Path) -> bool {
    use std::io::Read;
    let mut start = [0; 80];
    let count = std::fs::File::open(path).and_then(|mut file| file.read(&mut start)).unwrap_or(0);
    start[..count].iter().take_while(|byte| **byte != b'\n').any(|byte| *byte == 0)
}
