//! Picks the board by the target, and hands its memory map to the linker.

use std::env;

fn main() {
    let board = match &*env::var("TARGET").expect("cargo sets it") {
        "thumbv6m-none-eabi" => "microbit",
        "thumbv7em-none-eabihf" => "mps2-an386",
        other => panic!("the Rust firmware has no board for {other}"),
    };
    let folder = format!("{}/../boards/{board}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed={folder}/memory.x");
    println!("cargo::rustc-check-cfg=cfg(board, values(\"microbit\", \"mps2-an386\"))");
    println!("cargo::rustc-cfg=board=\"{board}\"");
    println!("cargo::rustc-link-search={folder}");
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rustc-link-arg=-Tdefmt.x");
}
