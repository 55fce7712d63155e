//! The commands that draw a PDF's page or an SVG.

mod commands;
mod files;
mod flaws;
mod fonts;
mod pdf;
mod picture;
mod svg;

/// The error is the message for the user.
type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() {
    let command = posix::begin();
    flaws::collect();
    let name = command.clone();
    std::panic::set_hook(Box::new(move |panic| {
        let cause = panic.payload_as_str().unwrap_or("no cause is known");
        eprintln!("{name}: the file is damaged, or beyond what can be drawn here ({cause})");
        std::process::exit(1)
    }));
    let done = match command.as_str() {
        "fc-list" => commands::fc_list::run(),
        "pdfinfo" => commands::pdfinfo::run(),
        "pdftoppm" => commands::pdftoppm::run(),
        "rsvg-convert" => commands::rsvg_convert::run(),
        _ => commands::draw::run(),
    };
    if let Err(error) = done {
        eprintln!("{command}: {error}");
        std::process::exit(1)
    }
}
