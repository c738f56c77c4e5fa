//! With the feature `header`, generates the C header in `OUT_DIR`. `scripts/header` commits it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "header")]
    generate_header();
}

#[cfg(feature = "header")]
fn generate_header() {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rerun-if-changed=cbindgen.toml");
    let config = cbindgen::Config::from_file("cbindgen.toml").expect("cbindgen.toml is valid");
    let sources = [
        "src/limits.rs",
        "src/dfa/table.rs",
        "src/grammar/rule.rs",
        "src/model/limits.rs",
        "src/model/payload.rs",
        "src/ffi/mod.rs",
    ];
    let builder = sources.iter().fold(cbindgen::Builder::new(), cbindgen::Builder::with_src);
    let mut header = Vec::new();
    builder.with_config(config).generate().expect("the C ABI can be declared").write(&mut header);

    let header = String::from_utf8_lossy(&header).replace("POSIGRAM_STATUS_", "POSIGRAM_");
    let header = header.replace("[`Self::", "`").replace("[`", "`").replace("`]", "`");
    let folder = std::env::var("OUT_DIR").expect("Cargo sets OUT_DIR");
    std::fs::write(folder + "/posigram.h", header).expect("OUT_DIR is writable");
}
