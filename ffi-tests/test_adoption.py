"""Each ecosystem's usual way of getting Posigram, with the code of its page in the docs."""

import os

import pytest
from conftest import ROOT, blocks, shell

CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(demo LANGUAGES C)
{find}
add_executable(main main.c)
target_link_libraries(main PRIVATE posigram::{library})
"""

# These tests are of how the library is found. Others run what the profiles really build.
UNOPTIMISED = {
    f"CARGO_PROFILE_{profile}_{key}": value
    for profile in ["HOSTED", "EMBEDDED"]
    for key, value in [("OPT_LEVEL", 0), ("LTO", "off"), ("CODEGEN_UNITS", 16)]
}


@pytest.fixture
def c_program(tmp_path):
    (tmp_path / "main.c").write_text(blocks("c.md", "c")[0])
    return tmp_path


def test_pkg_config(prefix, c_program):
    assert [shell(blocks("c.md", "sh")[1], c_program, PREFIX=prefix)] == blocks("c.md", "text")


def test_pkg_config_for_a_static_program(prefix, c_program):
    build = "cc -static main.c $(pkg-config --static --cflags --libs posigram) -o main; ./main"
    output = shell(build, c_program, PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    assert [output] == blocks("c.md", "text")


@pytest.mark.parametrize("library", ["posigram", "shared"])
def test_find_package(prefix, c_program, library):
    project = CMAKE_PROJECT.format(find="find_package(posigram 0.1 REQUIRED)", library=library)
    (c_program / "CMakeLists.txt").write_text(project)
    shell("cmake -B build; cmake --build build", c_program, CMAKE_PREFIX_PATH=prefix)
    assert [shell("build/main", c_program)] == blocks("c.md", "text")


@pytest.mark.parametrize("library", ["-D lib/libposigram.so", "-g lib/libposigram.a"])
def test_a_library_exports_the_header_and_nothing_else(prefix, declared, library):
    assert sorted(shell(f"nm -j --defined-only {library}", prefix).split()) == declared


def test_add_subdirectory_for_a_cortex_m0(repository, cross, declared, c_program):
    find = f'add_subdirectory("{repository}" posigram)'
    (c_program / "CMakeLists.txt").write_text(CMAKE_PROJECT.format(find=find, library="posigram"))
    shell(
        "cmake -B build -DCMAKE_SYSTEM_NAME=Generic -DPOSIGRAM_RUST_TARGET=thumbv6m-none-eabi;"
        "cmake --build build",
        c_program,
        CC="arm-none-eabi-gcc",
        CFLAGS="-mcpu=cortex-m0 -mthumb --specs=nosys.specs",
        LDFLAGS="-Wl,--gc-sections",
        **cross,
        **UNOPTIMISED,
    )
    linked = shell("arm-none-eabi-nm -j build/main", c_program).split()
    assert "posigram_learner_model" in linked and "posigram_denis_create" not in linked
    exported = shell("arm-none-eabi-nm -gj --defined-only build/posigram/lib/*.a", c_program)
    assert sorted(exported.split()) == declared


def test_fetch_content_from_cpp(repository, tmp_path):
    (tmp_path / "main.cpp").write_text(blocks("cpp.md", "cpp")[0], encoding="utf-8")
    project = blocks("cpp.md", "cmake")[0].replace("URL", repository.as_uri())
    (tmp_path / "CMakeLists.txt").write_text(project)
    shell("cmake -B build; cmake --build build", tmp_path, **UNOPTIMISED)
    assert [shell("build/demo", tmp_path)] == blocks("cpp.md", "text")


def test_pip_install(python, tmp_path):
    (tmp_path / "main.py").write_text(blocks("python.md", "python")[0])
    assert [shell(f"{python} main.py", tmp_path)] == blocks("python.md", "text")
    assert list(python.parents[1].glob("lib/*/site-packages/posigram/py.typed"))


def test_a_javascript_teacher(wasm):
    assert shell(f"node examples/callback.mjs {wasm}") == "0000011111 true\n00111 false\n"


def test_cargo_add(repository, cross, tmp_path):
    shell("cargo init -q --name demo --vcs none", tmp_path)
    shell(blocks("rust.md", "sh")[0].replace("URL", repository.as_uri()), tmp_path)
    (tmp_path / "src/main.rs").write_text(blocks("rust.md", "rust")[0])
    (tmp_path / "src/lib.rs").write_text("#![no_std]\npub use posigram::Monitor;\n")
    shell("cargo run -q; cargo check -q --lib --target thumbv6m-none-eabi", tmp_path, **cross)
    assert "cbindgen" not in (tmp_path / "Cargo.lock").read_text()


def test_cargo_package():
    shell("cargo package -q -p posigram --allow-dirty")
    assert "include/posigram.h" in shell("cargo package -p posigram --allow-dirty --list").split()


@pytest.mark.skipif("POSIGRAM_SLOW" not in os.environ, reason="set POSIGRAM_SLOW to run it")
def test_cargo_install(repository, tmp_path):
    shell(f"cargo install -q --root . --git {repository.as_uri()} posigram-cli", tmp_path)
    sample = ROOT / "samples/smtp.txt"
    shell(f"bin/posigram learn {sample} -o m.dfa; bin/posigram check m.dfa {sample}", tmp_path)
