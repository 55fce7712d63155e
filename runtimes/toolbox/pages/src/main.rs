//! The commands that draw a PDF's page or an SVG.

fn main() {
    eprintln!("{}: there is no such command", posix::begin());
    std::process::exit(1)
}
