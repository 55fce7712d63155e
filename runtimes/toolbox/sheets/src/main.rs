//! The commands that read workbooks and compute their formulas.

fn main() {
    eprintln!("{}: there is no such command", posix::begin());
    std::process::exit(1)
}
