//! The version of the library, for C.

/// The version of the header: major × 1,000,000 + minor × 1,000 + patch.
pub const POSIGRAM_VERSION: u32 = 2000;

/// The version of the library that is linked, in the form of `POSIGRAM_VERSION`.
#[unsafe(no_mangle)]
pub extern "C" fn posigram_version() -> u32 {
    POSIGRAM_VERSION
}

#[cfg(test)]
mod tests {
    #[test]
    fn is_the_version_of_the_package() {
        let parts = env!("CARGO_PKG_VERSION").split('.').map(|part| part.parse::<u32>().unwrap());
        assert_eq!(super::posigram_version(), parts.fold(0, |sum, part| sum * 1000 + part));
    }
}
