"""The code that the package shares with the command: its readers, its writers and its `main`."""

import os
import signal
import sys

from ._library import Error, collect, ffi, lib


class FileError(Error, ValueError):
    """The command's code refused something, in words that need no others."""

    def __str__(self) -> str:
        return str(self.args[1])


def call(*arguments: str | bytes | os.PathLike[str]) -> list[bytes]:
    """The results of one of the jobs in native/src/jobs.rs."""
    texts = [ffi.from_buffer(os.fsencode(argument)) for argument in arguments]
    views = [(text, len(text)) for text in texts]
    status, results = collect(lib.posigram_python_call, views, len(views))
    if status != lib.POSIGRAM_OK:
        raise FileError(status, b"".join(results[:1]).decode())
    return results


def main() -> int:
    """Runs the `posigram` command, and gives its exit status."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        # Python would notice an interrupt only after the command has ended.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return call("main", "posigram", *sys.argv[1:])[0][0]
