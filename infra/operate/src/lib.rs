//! Operators' commands: `doctor`, `redrive`, `verify` and `wordlist`.

pub mod doctor;
pub mod redrive;
pub mod verify;
pub mod word_list;
