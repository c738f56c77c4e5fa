//! Declares the library's functions to cffi.

use std::path::{Path, PathBuf};
use std::{env, fs};

const HEADER: &str = "../../../include/posigram.h";

/// What `src/lib.rs` adds to it.
const OWN: &str = "PosigramStatus posigram_python_call(const PosigramName *arguments, size_t count,
                                    PosigramWrite write, void *context);
";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed={HEADER}");
    let header = fs::read_to_string(HEADER).expect("the header is committed");
    fs::write(target_folder().join("header.h"), plain_c(&header) + OWN).expect("it is writable");
}

/// Where maturin looks for a header to give to cffi.
fn target_folder() -> PathBuf {
    let variable = |name| env::var_os(name).expect("Cargo sets it");
    // OUT_DIR is FOLDER[/TARGET]/PROFILE/build/PACKAGE/out.
    let mut folder: PathBuf = Path::new(&variable("OUT_DIR")).ancestors().nth(4).iter().collect();
    if folder.ends_with(variable("TARGET")) {
        folder.pop();
    }
    folder
}

/// What a C99 preprocessor leaves of the header, but with its constants. cffi has none of its own.
fn plain_c(header: &str) -> String {
    let mut branches = Vec::new();
    let keep = |line: &&str| {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["#ifndef", ..] => branches.push(true),
            ["#if" | "#ifdef", ..] => branches.push(false),
            ["#else", ..] => branches.last_mut().into_iter().for_each(|taken| *taken = !*taken),
            ["#endif", ..] => drop(branches.pop()),
            ["#include", ..] | ["#define", _] => {}
            _ => return branches.iter().all(|&taken| taken),
        }
        false
    };
    header.lines().filter(keep).flat_map(|line| [line, "\n"]).collect()
}
