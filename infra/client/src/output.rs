//! A command's results, on standard output.

use std::{
    fmt::Display,
    io::{self, ErrorKind, Write},
};

/// Unlike `print!`, it does not panic when a reader such as `head` has seen enough.
pub fn print(text: impl Display) -> io::Result<()> {
    match write!(io::stdout(), "{text}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}
