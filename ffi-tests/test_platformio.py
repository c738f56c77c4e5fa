"""The kit as a PlatformIO library.

PlatformIO fetches its SCons and its platforms from a registry of its own. So that this test needs
no network, it gets the SCons of PyPI, and a platform that only names the compiler and its flags.
"""

import json
import shutil

from conftest import blocks, shell

BUILDER = """
from SCons.Script import DefaultEnvironment, Default
env = DefaultEnvironment()
flags = ["-mcpu=" + env.GetProjectOption("custom_cpu"), "-Os", "--specs=nano.specs"]
env.Replace(CC="arm-none-eabi-gcc", AR="arm-none-eabi-ar", LDSCRIPT_PATH="board.ld", SIZETOOL="")
env.Append(CCFLAGS=flags, LINKFLAGS=[*flags, "--specs=rdimon.specs", "-Wl,--gc-sections"])
Default(env.BuildProgram())
"""

PROJECT = """
[env]
platform = bare
lib_deps = file://{kit}
[env:m0]
custom_cpu = cortex-m0plus
[env:other]
custom_cpu = cortex-a9
"""


def test_a_project_takes_the_kit_and_its_firmware_runs(kit, tmp_path):
    shell("python3 -m venv tools; tools/bin/pip install -q platformio==6.2.0 scons~=4.8", tmp_path)
    scons = {"name": "tool-scons", "version": "4.41101.0"}
    platform = {"name": "bare", "title": "bare", "version": "1.0.0"}
    owned = {"owner": "platformio", "name": "tool-scons"}
    files = {
        "core/packages/tool-scons/package.json": json.dumps(scons),
        "core/packages/tool-scons/.piopm": json.dumps(scons | {"type": "tool", "spec": owned}),
        "core/packages/tool-scons/scons.py": "import SCons.Script\nSCons.Script.main()",
        "core/platforms/bare/platform.json": json.dumps(platform),
        "core/platforms/bare/builder/main.py": BUILDER,
        "platformio.ini": PROJECT.format(kit=kit),
        "src/main.c": (kit / "examples/start/main.c").read_text(),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    shutil.copy(kit / "examples/start/board.ld", tmp_path)
    offline = {
        "PLATFORMIO_CORE_DIR": tmp_path / "core",
        "PLATFORMIO_SETTING_ENABLE_TELEMETRY": "no",
        "PLATFORMIO_DISABLE_UPGRADE_CHECK": "true",
    }
    shell("tools/bin/pio run -e m0", tmp_path, **offline)
    run = "qemu-system-arm -machine microbit -display none -semihosting -kernel program"
    assert shell(run, tmp_path / ".pio/build/m0") == blocks("firmware.md", "text")[0]
    refusal = shell("! tools/bin/pio run -e other 2>&1", tmp_path, **offline)
    assert "no archive for this board" in refusal
