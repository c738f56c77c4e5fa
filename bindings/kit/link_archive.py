"""PlatformIO runs this, to link the archive that cores.txt has for the board's flags."""

from pathlib import Path

from SCons.Script import DefaultEnvironment, Dir, Exit

project = DefaultEnvironment()
kit = Path(Dir(".").srcnode().abspath)
flags = project.subst("$CCFLAGS $CFLAGS $LINKFLAGS").split()

for row in (kit / "cores.txt").read_text(encoding="utf-8").splitlines():
    if not row.startswith("#"):
        target, needed, _ = row.split("|")
        if all(any(flag.startswith(start) for flag in flags) for start in needed.split()):
            project.Append(LIBPATH=[str(kit / "lib" / target.strip())], LIBS=["posigram"])
            break
else:
    print(f"Posigram has no archive for this board's core. {kit / 'cores.txt'} lists the cores.")
    Exit(1)
