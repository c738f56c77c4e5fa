//! Hands the micro:bit's memory map to the linker.

fn main() {
    println!("cargo::rerun-if-changed=../boards/microbit/memory.x");
    println!("cargo::rustc-link-search={}/../boards/microbit", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg=-Tlink.x");
}
