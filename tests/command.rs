//! The `teahouse` command, for the tests that run it as a process.

fn main() -> std::process::ExitCode {
    teahouse::cli::main()
}
