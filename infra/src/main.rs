fn main() -> std::process::ExitCode {
    teahouse::cli::main()
}
