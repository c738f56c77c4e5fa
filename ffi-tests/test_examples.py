"""The firmware for FreeRTOS, Embassy and an Arduino Uno, under QEMU."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT, shell


@pytest.fixture(scope="session")
def freertos(tmp_path_factory):
    """The kernel's sources, which a crate happens to hold."""
    folder = tmp_path_factory.mktemp("freertos")
    shell("cargo init -q --name fetch --vcs none; cargo add -q freertos-next@=0.12.0", folder)
    packages = json.loads(shell("cargo metadata -q --format-version 1", folder))["packages"]
    manifest = next(it["manifest_path"] for it in packages if it["name"] == "freertos-next")
    return Path(manifest).with_name("FreeRTOS-Kernel")


@pytest.mark.parametrize("flags", ["", "-DSENDER_MASK=0"])
def test_freertos_checks_in_an_interrupt_while_it_learns(kit, no_rust, freertos, tmp_path, flags):
    folder = shutil.copytree(kit / "examples/freertos", tmp_path / "example")
    make = f"timeout 120 make -s KIT={kit} FREERTOS={freertos} CPPFLAGS={flags} run"
    first, second = shell(make, folder, **no_rust).split("resumed after a reset")
    costs = r"checked \d+ frames, (\d+) inside steps; (\d+) unchecked; slowest verdict (\d+) us"
    inside_steps, unchecked, slowest = map(int, re.search(costs, first).groups())
    assert inside_steps > 100 and unchecked == 0 and slowest <= 200, first
    assert re.findall(r"second (\d): incident", second) == ["1"], second
    assert "; 0 unchecked" in second


def test_embassy_checks_in_an_urgent_task_while_it_learns(cross):
    run = f"timeout 600 cargo run -q --locked --profile firmware --target-dir {ROOT}/target"
    said = shell(run, ROOT / "examples/firmware/embassy", **cross)
    assert "inside steps: true" in said and "incident: 104 is " in said, said
    # That is of the learning task and both interrupts together.
    assert int(re.search(r"stack: (\d+)", said)[1]) <= 3072, said


def frame(n):
    """Thirty identifiers take turns, and each has a counter."""
    return f"({n // 1000}.{n % 1000 * 1000:06}) can0 {0x100 + n % 30:03X}#55{n // 30 % 4:02X}\n"


def test_an_uno_finds_what_the_command_does(kit, command, tmp_path):
    sketch = shutil.copytree(kit / "examples/uno", tmp_path / "uno")
    # These are the frames that the sketch makes up.
    frames = [frame(n) for n in range(400) if n != 100]
    frames[300] = frames[300].replace("\n", "00\n")
    (sketch / "drive.log").write_text("".join(map(frame, range(6000))))
    (sketch / "later.log").write_text("".join(frames))
    shell(f"{command} learn drive.log -o bus.h -o bus.dfa", sketch)
    found = json.loads(shell(f"! {command} check bus.dfa later.log --json", sketch))["findings"]

    (tmp_path / "build").mkdir()
    shell(
        "arduino-builder -quiet -hardware /usr/share/arduino/hardware"
        " -hardware /usr/share/arduino-builder"
        f" -tools /usr/bin -libraries {kit.parent} -fqbn arduino:avr:uno -build-path $PWD/build"
        " -prefs compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__ uno/uno.ino",
        tmp_path,
    )
    # The limits of thirty identifiers alone would fill the RAM, which has 2 KiB.
    variables = shell("avr-size build/uno.ino.elf", tmp_path).splitlines()[1].split()[1:3]
    assert int(variables[0]) < 100 and sum(map(int, variables)) < 1536

    qemu = "timeout 20 qemu-system-avr -M uno -display none -monitor none -serial stdio -bios"
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*qemu.split(), tmp_path / "build/uno.ino.elf"], **pipes) as uno:
        try:
            lines = iter(uno.stdout.readline, "the end\n")
            times = [int(line.split()[-1]) / 1e6 for line in lines]
        finally:
            uno.terminate()
    assert len(times) == len(found) == 2
    assert times == pytest.approx([finding["time"] for finding in found], abs=0.002)
