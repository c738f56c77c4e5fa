//! The committed C header is the one that the source gives.

#![cfg(feature = "header")]

#[test]
fn the_header_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/include/posigram.h");
    let fresh = include_str!(concat!(env!("OUT_DIR"), "/posigram.h"));
    if std::env::var_os("POSIGRAM_WRITE_HEADER").is_some() {
        std::fs::write(path, fresh).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == fresh, "stale header: run scripts/header");
}
