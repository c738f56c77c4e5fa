//! The `posigram` command.

fn main() {}
