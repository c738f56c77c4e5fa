//! The `posigram` command.

fn main() -> std::process::ExitCode {
    posigram_cli::commands::main()
}
