//! The `teahouse` command, for the tests that run it as a process.

/// As in the real command, where the system's allocator took a quarter of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    teahouse::main()
}
