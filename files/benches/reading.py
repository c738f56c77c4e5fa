#!/usr/bin/env python3
"""Times `posigram traces` on each source at two sizes, beside `wc -w` or `tshark` alone.

    files/benches/reading.py target/release/posigram [SOURCE...]

Times are CPU seconds, the least of three runs. It needs GNU time, for the peak memory.
"""

import random
import resource
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

VERBS = ["open", "read", "write", "seek", "flush", "lock", "unlock", "close"]


class Event(NamedTuple):
    rank: int
    case: int
    kind: int

    @property
    def verb(self) -> str:
        return VERBS[self.kind]

    @property
    def seconds(self) -> str:
        return f"{self.rank / 1000:.6f}"

    @property
    def date(self) -> str:
        seconds, millis = divmod(self.rank, 1000)
        hour, minute = divmod(seconds // 60, 60)
        return f"2025-03-01T{hour:02}:{minute:02}:{seconds % 60:02}.{millis:03}Z"

    @property
    def ends_group(self) -> bool:
        return self.rank % 20 == 19


class Source(NamedTuple):
    write: Callable[[Event], str | bytes]
    start: str | bytes = ""
    end: str = ""
    flags: tuple[str, ...] = ()
    events: int = 2_000_000


def xes(event: Event) -> str:
    name = f'<string key="concept:name" value="{event.verb}"/>'
    date = f'<date key="time:timestamp" value="{event.date}"/>'
    return f"<event>{name}{date}</event>\n" + "</trace><trace>\n" * event.ends_group


def sigrok(event: Event) -> str:
    inner = "ACK" if event.rank % 2 else f"Data write: 0{event.kind}"
    text = {0: "Start", 19: "Stop"}.get(event.rank % 20, inner)
    return f"{event.rank * 90}-{event.rank * 90 + 80} i2c-1: {text}\n"


def packet(event: Event) -> bytes:
    header = struct.pack("<4I", *divmod(event.rank * 1000, 1_000_000), 16, 16)
    return header + struct.pack(">IB3xQ", 0x100 + event.kind, 8, event.rank)


DATA = "00 11 22 33 44 55 66 77"
SOURCES = {
    "lines": Source(lambda e: e.verb + " \n"[e.ends_group], events=20_000_000),
    "csv": Source(lambda e: f"{e.case},{e.verb},{e.date}\n", "case,event,time\n"),
    "jsonl": Source(lambda e: f'{{"case":{e.case},"event":"{e.verb}","time":"{e.date}"}}\n'),
    "xes": Source(xes, "<log><trace>\n", "</trace></log>\n"),
    "log": Source(
        lambda e: f"{e.date} host server[{e.case}]: {e.verb} the file\n",
        flags=("--pattern", r"\[(?<case>\d+)\]: (?<event>\w+)"),
    ),
    "candump": Source(lambda e: f"({e.seconds}) can0 10{e.kind}#{e.rank:016X}\n"),
    "trc": Source(
        lambda e: f"{e.rank}) {e.rank}.0 Rx 010{e.kind} 8 {DATA}\n", ";$FILEVERSION=1.1\n"
    ),
    "asc": Source(
        lambda e: f"{e.seconds} 1 10{e.kind} Rx d 8 {DATA}\n", "base hex timestamps absolute\n"
    ),
    "savvycan": Source(
        lambda e: f"{e.rank}000,0000010{e.kind},false,Rx,0,8,{DATA.replace(' ', ',')},\n",
        "Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8\n",
    ),
    "sigrok": Source(sigrok),
    "saleae": Source(
        lambda e: f'"Serial","data",{e.seconds},0.0001,0x0{e.kind}\n',
        "name,type,start_time,duration,data\n",
    ),
    "pcap": Source(packet, struct.pack("<IHH4I", 0xA1B2C3D4, 2, 4, 0, 0, 16, 227), events=200_000),
}


def contents(source: Source, events: int) -> Iterator[str | bytes]:
    """About a hundred cases are open at a time, and each has about twenty events."""
    draw = random.Random(1).randrange
    yield source.start
    for rank in range(events):
        yield source.write(Event(rank, rank // 20 + draw(100), draw(len(VERBS))))
    yield source.end


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str]) -> tuple[float, float]:
    """CPU seconds and peak MiB, both with those of child processes."""
    runs = []
    for _ in range(3):
        before = children_seconds()
        timed = ["/usr/bin/time", "-f", "%M", *command]
        run = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
        seconds = children_seconds() - before
        runs.append((seconds, int(run.stderr.split()[-1]) / 1024))
    return min(runs)


def main() -> None:
    posigram, *names = sys.argv[1:]
    print(f"{'source':9}{'events':>11}{'MB':>7}{'seconds':>9}{'peak MiB':>10}{'/ reference':>13}")
    for name in names or SOURCES:
        source = SOURCES[name]
        for events in (source.events // 10, source.events):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "input"
                with path.open("wb") as file:
                    for part in contents(source, events):
                        file.write(part.encode() if isinstance(part, str) else part)
                tshark = ["tshark", "-n", "-T", "fields", "-e", "can.id", "-r"]
                reference, _ = measure([*(tshark if name == "pcap" else ["wc", "-w"]), str(path)])
                seconds, peak = measure([posigram, "traces", str(path), *source.flags])
                megabytes = path.stat().st_size / 1e6
            figures = f"{megabytes:7.0f}{seconds:9.3f}{peak:10.1f}{seconds / reference:13.1f}"
            print(f"{name:9}{events:11,}{figures}", flush=True)


if __name__ == "__main__":
    main()
