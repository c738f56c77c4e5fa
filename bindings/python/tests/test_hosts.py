"""Rust, C, Python and the command give one model, whatever the features and through a state."""

import json
import pickle
import random
import subprocess
from pathlib import Path

import posigram
import pytest

ROOT = Path(__file__).parents[3]
BUILT = ROOT / "target/debug"
FEATURES = ["per", "timing", "noise", "mealy", "max_states", "bad"]

pytestmark = pytest.mark.filterwarnings("ignore:to stay within")


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """examples/traffic.c and examples/traffic.rs."""
    own = tmp_path_factory.mktemp("c") / "traffic"
    build = (
        "cargo build -q -p posigram-c -p posigram-cli -p posigram --lib --bins --example traffic"
    )
    compile = f"cc -std=c99 -Wall -Wextra -Werror -Iinclude examples/traffic.c -o '{own}'"
    link = "target/debug/libposigram.a -pthread -ldl -lm"
    subprocess.run(f"{build} && {compile} {link}", shell=True, cwd=ROOT, check=True)
    return {"C": own, "Rust": BUILT / "examples/traffic"}


def draw(seed):
    """A mode, and some features that have a meaning in it."""
    chance = random.Random(seed)
    mode = ["sessions", "open_ended", "stream", "bus"][seed % 4]
    meaningful = {"stream": FEATURES[:-1], "bus": ["timing"]}.get(mode, FEATURES)
    return {mode} | {feature for feature in meaningful if chance.random() < 0.5}


def recording(features, chance, faults=0.0):
    """Traces of events, each of which is a time in microseconds, a name, a sender and a payload."""
    if "bus" in features:
        frames = [(n // 3 * 10_000 + n % 3 * 900 + chance.randrange(200), n) for n in range(900)]
        kept = [frame for frame in frames if chance.random() >= faults]
        return [[(t, f"1A{n % 3}", None, bytes([7, n // 3 % 4 * (n % 3)])) for t, n in kept]]

    def dialogue():
        reads = ["read/data"] * chance.randrange(3)
        return ["read/no"] * chance.randrange(2) + ["open/ok", *reads, "close/ok"]

    traces, time, is_stream = [], 0, "stream" in features
    for _ in range(1 if is_stream else 40):
        senders = "AB" if "per" in features else [None]
        waiting = {
            it: sum((dialogue() for _ in range(40 if is_stream else 1)), []) for it in senders
        }
        traces.append([])
        while senders := [it for it in senders if waiting[it]]:
            sender, time = chance.choice(senders), time + chance.randrange(5000, 7000)
            name, time = waiting[sender].pop(0), time + 900_000 * (chance.random() < faults)
            if chance.random() >= faults:
                traces[-1].append((time, name, sender, b""))
    return traces


def whole(name, sender):
    return f"{name}@{sender}" if sender else name


def write(path, traces, features):
    """A file for the command, and the options to read it by."""
    events = [(case, *event) for case, trace in enumerate(traces) for event in trace]
    if "bus" in features:
        lines = [f"({t / 1e6:.6f}) can0 {name}#{data.hex()}" for _, t, name, _, data in events]
    else:
        lines = [f"{case},{t / 1e6:.6f},{sender},{name}" for case, t, name, sender, _ in events]
        lines.insert(0, "who,when,from,what")
    path.write_text("\n".join(lines) + "\n")
    return {} if "bus" in features else {"case": "who", "time": "when", "event": "what"}


def flags(options):
    for name, value in options.items():
        flag = name.replace("_", "-")
        yield {True: f"--{flag}", False: f"--no-{flag}"}.get(value, f"--{flag}={value}")


def run(*arguments, **more):
    done = subprocess.run(arguments, capture_output=True, text=True, **more)
    assert done.returncode == 0, done.stderr
    return done.stdout


def essence(model):
    """All of a model but what only a file can tell."""
    own = json.loads(model.to_json())
    return {key: own[key] for key in own.keys() - {"reading", "per", "keys"}}


@pytest.mark.parametrize("seed", range(24))
def test_each_host_gives_the_same_model_verdicts_and_scores(seed, programs, tmp_path):
    features, chance = draw(seed), random.Random(seed)
    is_bus, has_senders = "bus" in features, "per" in features
    parts = [recording(features, chance) for _ in range(2)]
    paths = [tmp_path / f"{name}.{'log' if is_bus else 'csv'}" for name in ["a", "b", "new"]]
    new = recording(features, chance, 0.03)
    reading = [write(*pair, features) for pair in zip(paths, [*parts, new], strict=True)][0]
    bad = [[whole("close/ok", "A" * has_senders)] * 2] * ("bad" in features)
    options = {it: True for it in features & {"open_ended", "noise", "mealy"}}
    options |= {"stream": is_bus or "stream" in features, "timing": "timing" in features}
    options |= (
        {"max_states": 8 if features & {"mealy", "bad"} else 3} if "max_states" in features else {}
    )
    by_field = options | reading | ({"per": "from"} if has_senders else {})
    models = {}

    models["files"] = posigram.learn(paths[:2], bad=bad, **by_field)
    posigram.learn(paths[0], state=tmp_path / "python.state", **by_field)
    models["state"] = posigram.learn(paths[1], bad=bad, state=tmp_path / "python.state")

    learner = posigram.Learner(
        per="symbol" if is_bus else has_senders, payload=64 * is_bus, **options
    )
    for part in parts:
        learner = pickle.loads(pickle.dumps(learner))
        for trace in part:
            for time, name, sender, payload in trace:
                learner.push(name, time / 1e6, sender=sender, payload=payload)
            learner.end()
    learner.feed_many([(trace, False) for trace in bad])
    models["Learner"] = learner.model()

    words = [flag[2:] for flag in flags(options) if not flag.startswith("--no-")]
    words += ["per-symbol", "payload"] * is_bus + ["per-name"] * has_senders
    texts = [
        "".join(
            "".join(f"{t} {whole(*it)} {data.hex()}\n" for t, *it, data in trace) + "\n"
            for trace in part
        )
        for part in parts
    ]
    texts[1] += "".join(f"- {' '.join(trace)}\n" for trace in bad)
    for first, second in [("C", "Rust"), ("Rust", "C")]:
        for host, text in zip([first, second], texts, strict=True):
            run(programs[host], tmp_path / first, tmp_path / "m.dfa", *words, input=text)
        models[second] = posigram.load(tmp_path / "m.dfa")

    # The command takes bad traces only as labels in a file, so it goes on from Python's state.
    command, saved = BUILT / "posigram", tmp_path / "command.dfa"
    origin = ["--from", tmp_path / "python.state"] if bad else [*paths[:2], *flags(by_field)]
    run(command, "learn", *origin, "-o", saved)
    models["command"] = posigram.load(saved)

    for host, model in models.items():
        assert essence(model) == essence(models["files"]), (host, features)

    lines = list(map(json.loads, run(command, "score", saved, paths[2], "--json").splitlines()))
    verdicts, scores = [it["accepted"] for it in lines], [it["log_probability"] for it in lines]
    traces = [[whole(name, sender) for _, name, sender, _ in trace] for trace in new]
    assert models["files"].accepts_many(paths[2]) == verdicts
    assert models["files"].score_many(paths[2]) == models["C"].score_many(traces) == scores
    if not features & {"timing", "bus"}:
        assert models["C"].check_many(traces) == models["files"].check_many(paths[2])
    for trace, is_accepted in zip(new, verdicts, strict=True):
        monitor, alarms = models["Learner"].watch(), []
        for at, (time, name, sender, payload) in enumerate(trace, 1):
            alarms += [monitor.push(name, time / 1e6, sender=sender, payload=payload)]
            alarms += monitor.tick(time / 1e6) if at < len(trace) or options["stream"] else []
        assert any([*alarms, monitor.end()]) != is_accepted
