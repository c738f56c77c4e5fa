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

#[test]
fn every_name_in_the_header_has_the_prefix() {
    let header = include_str!(concat!(env!("OUT_DIR"), "/posigram.h"));
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let mut names = Vec::new();
    for line in header.lines().filter(|line| !line.trim_start().starts_with("//")) {
        let mut words = line.split(|letter| !is_word(letter)).filter(|word| !word.is_empty());
        names.extend(match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["#define", name, ..] | [name, "=", _] => Some(name),
            _ if line.contains("(*") && line.starts_with("typedef") => words.nth(2),
            ["typedef" | "}", ..] if line.ends_with(';') => words.next_back(),
            _ if line.starts_with(is_word) && line.contains('(') => {
                line.split('(').next().and_then(|start| start.rsplit([' ', '*']).next())
            }
            _ => None,
        });
    }
    assert!(
        ["POSIGRAM_MAX_EDGES", "POSIGRAM_OK", "PosigramModel", "posigram_version"]
            .iter()
            .all(|name| names.contains(name))
    );
    names.retain(|name| !name.to_lowercase().starts_with("posigram"));
    assert_eq!(names, [""; 0]);
}
