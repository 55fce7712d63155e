//! The commands for archives and compressed files, and `file`.

#[macro_use]
mod console;

mod compressor;
mod file;
mod files;
mod input;
mod pattern;
mod seven_zip;
mod tar;
mod time;
mod zgrep;
mod zip;

use std::io::Write;

/// A command's exit status.
type Status = i32;

fn main() {
    let command = posix::begin();
    let status = match command.as_str() {
        "7z" | "7za" => seven_zip::run(),
        "file" => file::run(),
        "tar" => tar::run(),
        "unzip" => zip::unzip::run(false),
        "zgrep" => zgrep::run(),
        "zip" => zip::update::run(),
        "zipinfo" => zip::unzip::run(true),
        other => compressor::run(other),
    };
    console::written(console::Stdout.flush());
    std::process::exit(status)
}
