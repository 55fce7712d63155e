//! The `cellkeep` command.

fn main() -> std::process::ExitCode {
    cellkeep::main()
}
