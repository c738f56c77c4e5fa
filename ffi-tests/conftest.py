"""What the tests of the hosts share. They work in a clone, as a user outside the checkout would."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# The cores of the firmware kit.
ROWS = [
    [cell.strip() for cell in row.split("|")]
    for row in (ROOT / "bindings/kit/cores.txt").read_text().splitlines()
    if not row.startswith("#")
]
# The boards share these builds. Each other target takes a minute more.
if "POSIGRAM_SLOW" not in os.environ:
    ROWS = [row for row in ROWS if row[0].startswith(("thumbv6m", "thumbv7em", "riscv32imc"))]
TARGETS = sorted({row[0] for row in ROWS})


def shell(script, folder=ROOT, **variables):
    """The standard output of a script that must succeed."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    command = ["sh", "-ec", script]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


def blocks(page, language):
    """The fenced code of a page of the docs."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="session")
def command():
    shell("cargo build -q -p posigram-cli")
    return ROOT / "target/debug/posigram"


@pytest.fixture(scope="session")
def declared():
    """The functions of the header, in order."""
    header = (ROOT / "include/posigram.h").read_text(encoding="utf-8")
    return sorted(re.findall(r"^\w[\w *]*\b(posigram_\w+)\(", header, re.MULTILINE))


@pytest.fixture(scope="session")
def cross():
    """The environment that builds for other targets."""
    return {
        "RUSTUP_TOOLCHAIN": shell(
            "scripts/targets thumbv6m-none-eabi wasm32-unknown-unknown"
        ).strip()
    }


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A git repository of the files as they are now."""
    folder = tmp_path_factory.mktemp("posigram")
    for name in shell("git ls-files -co --exclude-standard").splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, folder / name)
    shell(
        "git init -qb main; git add -A; git -c user.name=test -c user.email= commit -qm test",
        folder,
    )
    return folder


@pytest.fixture(scope="session")
def prefix(repository, tmp_path_factory):
    """Where the C library is installed, as docs/c.md says, and then moved to."""
    folder = tmp_path_factory.mktemp("installed")
    script = blocks("c.md", "sh")[0] + "rm -r build"
    shell(script, repository, PREFIX=folder / "first", CARGO_BUILD_TARGET="thumbv6m-none-eabi")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="session")
def wasm(cross):
    """The module, built by the commands of its page."""
    assert [shell(blocks("webassembly.md", "sh")[0], **cross)] == blocks("webassembly.md", "text")
    return ROOT / "target/wasm32-unknown-unknown/embedded/posigram.wasm"


@pytest.fixture(scope="session")
def python(repository, tmp_path_factory):
    """An interpreter that has the package, from a git URL, and nothing else."""
    folder = tmp_path_factory.mktemp("python")
    install = blocks("python.md", "sh")[0].replace("URL", repository.as_uri())
    # It holds the command, which takes minutes to optimise from nothing.
    quick = {"MATURIN_PEP517_ARGS": "--profile=dev", "CARGO_TARGET_DIR": ROOT / "target"}
    shell(f"python3 -m venv .; . bin/activate; {install}", folder, **quick)
    return folder / "bin/python"


@pytest.fixture(scope="session")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    shell(f"scripts/dist '{folder}/first place' {' '.join(TARGETS)}")
    return (folder / "first place").rename(folder / "Posigram")


@pytest.fixture(scope="session")
def no_rust(tmp_path_factory):
    """A PATH with the system's programs but for those of Rust."""
    folder = tmp_path_factory.mktemp("bin")
    for name in os.listdir("/usr/bin"):
        if not name.startswith(("cargo", "rust")):
            (folder / name).symlink_to(f"/usr/bin/{name}")
    return {"PATH": folder}
