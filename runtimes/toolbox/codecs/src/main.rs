//! The decoders and encoders of pictures that Python's Pillow lacks.

fn main() {
    eprintln!("{}: there is no such command", posix::begin());
    std::process::exit(1)
}
