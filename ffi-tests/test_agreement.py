"""Every host writes the same bytes as the command, and rejects traces at the same places."""

import json
import subprocess

import pytest
from conftest import ROOT, shell

WARNINGS = "-Wall -Wextra -Wpedantic -Werror"
LINK = "$(pkg-config --cflags --libs posigram) -Wl,-rpath,$PREFIX/lib"

FILES = [f"model.{format}" for format in ["dfa", "json", "dot", "mmd", "h", "att", "syms"]]

# What runs each host's example, and the fixture that it needs.
HOSTS = {
    "rust": ("cargo run -q --manifest-path $ROOT/Cargo.toml --example watch", None),
    "c": (f"cc -std=c99 {WARNINGS} $ROOT/examples/watch.c {LINK}; ./a.out", "prefix"),
    "cpp": (f"c++ -std=c++17 {WARNINGS} $ROOT/examples/watch.cpp {LINK}; ./a.out", "prefix"),
    "python": ("$PYTHON $ROOT/examples/watch.py", "python"),
    "webassembly": ("node $ROOT/examples/watch.mjs $WASM", "wasm"),
}

EXPORTED_HEADER_USER = r"""
#include <stdio.h>
#include <string.h>
#include "model.h"

int main(void) {
  char line[4096];
  for (int at = 1; fgets(line, sizeof line, stdin); at++) {
    unsigned state = MODEL_START, position = 1;
    for (char *name = strtok(line, " \n"); name; name = strtok(NULL, " \n")) {
      state = model_step(state, model_symbol(name));
      position += state != MODEL_REJECTED;
    }
    if (!model_accepts(state)) printf("line %d goes wrong at position %u\n", at, position);
  }
}
"""


@pytest.fixture(scope="module")
def folder(command, tmp_path_factory):
    """Traces of which 8 KiB must forget some, and what the command makes of them."""
    folder = tmp_path_factory.mktemp("traces")
    summary = shell(
        """$POSIGRAM learn $ROOT/samples/smtp.txt -o source.dfa
        $POSIGRAM generate source.dfa -n 3000 --seed 1 >good.txt
        $POSIGRAM learn good.txt --memory 8KiB $OUTPUTS 2>&1
        $POSIGRAM generate source.dfa -n 300 --seed 2 >new.txt
        $POSIGRAM generate source.dfa -n 300 --rejected >>new.txt
        echo EHLO UNHEARD QUIT >>new.txt""",
        folder,
        POSIGRAM=command,
        ROOT=ROOT,
        OUTPUTS=" ".join(f"-o {name}" for name in FILES),
    )
    assert "Memory" in summary and "nothing was forgotten" not in summary
    return folder


@pytest.fixture(scope="module")
def rejections(command, folder):
    check = [command, "check", "model.dfa", "new.txt", "--json"]
    report = json.loads(subprocess.run(check, cwd=folder, capture_output=True).stdout)
    assert report["accepted"] > 200 and len(report["findings"]) > 200
    return "".join(
        "line {line} goes wrong at position {position}\n".format(**finding)
        for finding in report["findings"]
    )


@pytest.mark.parametrize("host", HOSTS)
def test_a_host_agrees_with_the_command(request, folder, rejections, host, tmp_path):
    run, need = HOSTS[host]
    variables = {need.upper(): request.getfixturevalue(need)} if need else {}
    script = f"export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig; {run} $IN/good.txt $IN/new.txt $OUT"
    output = shell(script, tmp_path, ROOT=ROOT, IN=folder, OUT=" ".join(FILES), **variables)
    assert output == rejections
    for name in FILES:
        assert (tmp_path / name).read_bytes() == (folder / name).read_bytes(), name


def test_a_short_c_program_goes_from_names_to_dot(command, prefix, tmp_path):
    script = f"cc -std=c99 {WARNINGS} $ROOT/examples/draw.c {LINK}; ./a.out <$ROOT/samples/smtp.txt"
    variables = {"ROOT": ROOT, "PREFIX": prefix, "PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
    expected = shell(f"{command} learn samples/smtp.txt --memory 256KiB --print dot")
    assert shell(script, tmp_path, **variables) == expected


def test_the_exported_header_agrees_with_the_command(folder, rejections):
    (folder / "exported.c").write_text(EXPORTED_HEADER_USER)
    assert shell(f"cc -std=c99 {WARNINGS} exported.c; ./a.out <new.txt", folder) == rejections
