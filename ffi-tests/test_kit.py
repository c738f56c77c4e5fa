"""The firmware kit, as a team without Rust would use it."""

import shutil
import subprocess

import pytest
from conftest import ROOT, ROWS, TARGETS, blocks, shell

# It links no C library, so the archive must bring all that it needs.
BARE_PROGRAM = """
#include <posigram.h>
static uint32_t block[1024];
void _start(void) {
  PosigramLearner *learner;
  static PosigramLearnerTrust trust = {.size = sizeof trust};
  posigram_learner_create(block, sizeof block, NULL, &learner);
  posigram_learner_trust(learner, &trust);
}
"""


def tools(target):
    return "riscv64-unknown-elf-" if target.startswith("riscv") else "arm-none-eabi-"


def test_the_first_screen_of_the_manual_runs_a_board(kit, no_rust):
    script = blocks("firmware.md", "sh")[1]
    assert (
        shell(script, shutil.copytree(kit, kit.with_name("copy")), **no_rust)
        == blocks("firmware.md", "text")[0]
    )


def test_it_is_whole_and_is_not_made_over_other_files(kit):
    listed = shell("sha256sum -c SHA256SUMS", kit).splitlines()
    assert len(listed) == sum(path.is_file() for path in kit.rglob("*")) - 1
    for crate in ["bytemuck", "heapless", "libm", "rand_pcg"]:
        assert list(kit.glob(f"licenses/{crate}-*/LICENSE*"))
    again = subprocess.run([ROOT / "scripts/dist", kit], capture_output=True, text=True)
    assert again.returncode == 2 and "not empty" in again.stderr


@pytest.mark.parametrize("target", TARGETS)
def test_an_archive_defines_the_header_and_needs_nothing(kit, declared, target):
    assert (
        sorted(shell(f"{tools(target)}nm -gj lib/{target}/libposigram.a", kit).split()) == declared
    )


@pytest.mark.parametrize(("target", "flags", "arduino"), ROWS)
def test_cmake_links_the_archive_of_each_core(kit, no_rust, tmp_path, target, flags, arduino):
    (tmp_path / "main.c").write_text(BARE_PROGRAM)
    (tmp_path / "CMakeLists.txt").write_text(blocks("firmware.md", "cmake")[0])
    shell(
        f"cmake -B build -DCMAKE_SYSTEM_NAME=Generic -DCMAKE_PREFIX_PATH={kit}"
        " -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY; cmake --build build",
        tmp_path,
        CC=f"{tools(target)}gcc",
        CFLAGS=f"{flags} -ffreestanding",
        LDFLAGS="-nostdlib -Wl,-Map=map",
        **no_rust,
    )
    assert f"lib/{target}/libposigram.a" in (tmp_path / "build/map").read_text()
    linked = shell(f"{tools(target)}nm -j build/firmware", tmp_path).split()
    assert "posigram_learner_trust" in linked and "posigram_denis_create" not in linked
    archive = (kit / "lib" / target / "libposigram.a").read_bytes()
    for folder in arduino.split():
        assert (kit / "src" / folder / "libposigram.a").read_bytes() == archive
