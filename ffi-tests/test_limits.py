"""Past each limit of docs/limits.md the command refuses, under a cap on memory and time."""

import json
import resource
import struct
import subprocess

import pytest
from conftest import ROOT


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def model(edges, last):
    return json.dumps({"start": 0, "accept": [last], "edges": edges}).encode()


def chain(states, symbols=1):
    edges = [[state, f"e{state % symbols}", state + 1] for state in range(states - 1)]
    return model(edges, states - 1)


def star(symbols):
    return model([[0, f"e{symbol}", 1] for symbol in range(symbols)], 1)


LEARN = "learn input --format lines"
CONVERT = "convert input -o out.dfa"
HUGE_CLAIM = struct.pack("<3I", 1, 2**32 - 4, 0) + bytes(100)

# The arguments, what makes the file `input`, and a part of the message.
REFUSALS = {
    "symbols": (LEARN, lambda: b"".join(b"e%d\n" % n for n in range(65535)), "65534"),
    "symbols of a model": (CONVERT, lambda: star(65535), "65534"),
    "name": (LEARN, lambda: b"x" * 2049, "2048"),
    "endless name": ("learn /dev/stdin --format lines", lambda: b"x" * 20_000_000, "2048"),
    "states": (CONVERT, lambda: chain(65536), "65535"),
    "edges of a model file": (CONVERT, lambda: b"PDFA" + HUGE_CLAIM, "cut off"),
    "completion": (CONVERT + " --complete", lambda: chain(4000, 4000), "10,000,000"),
    "arrows": ("convert input -o out.svg", lambda: chain(502), "500"),
    "small block": (LEARN + " --memory 2044", lambda: b"a", "2KiB"),
    "huge block": (LEARN + " --memory 1PiB", lambda: b"a", "memory"),
    "bound on states": (LEARN + " --method denis --max-states 65536", lambda: b"a", "--max-states"),
}


def run(command, arguments, data, folder):
    (folder / "input").write_bytes(data)
    line = [command, *arguments.split()]
    return subprocess.run(line, cwd=folder, input=data, capture_output=True, preexec_fn=cap)


@pytest.mark.parametrize("limit", REFUSALS)
def test_past_a_limit_the_command_refuses(command, tmp_path, limit):
    arguments, make, message = REFUSALS[limit]
    outcome = run(command, arguments, make(), tmp_path)
    assert outcome.returncode == 2 and message in outcome.stderr.decode()


@pytest.mark.parametrize("make", [lambda: chain(65535), lambda: star(65534)])
def test_at_a_limit_it_does_not(command, tmp_path, make):
    assert run(command, CONVERT, make(), tmp_path).returncode == 0


def test_the_page_has_the_limits_of_the_header():
    page = (ROOT / "docs/limits.md").read_text(encoding="utf-8")
    header = (ROOT / "include/posigram.h").read_text(encoding="utf-8").splitlines()
    limits = dict(line.split()[1:] for line in header if line.startswith("#define POSIGRAM_MAX_"))
    limits["POSIGRAM_MAX_SYMBOL"] = int(limits["POSIGRAM_MAX_SYMBOL"]) + 1
    assert [name for name, value in limits.items() if f"{int(value):,}" not in page] == []
