//! Tells the linker about the shared library.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // Without a name of its own, a program would look for the library where it was built.
        Ok("linux") => println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libposigram.so"),
        Ok("macos") => {
            println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libposigram.dylib");
        }
        // JavaScript adds its callbacks to the table of functions.
        Ok("unknown") => {
            println!("cargo::rustc-link-arg-cdylib=--export-table");
            println!("cargo::rustc-link-arg-cdylib=--growable-table");
        }
        _ => {}
    }
}
