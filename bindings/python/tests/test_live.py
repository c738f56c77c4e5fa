import pickle

import posigram
import pytest

CYCLE = list("abc") * 100


def kinds(monitor, events):
    return [(at, alarm.kind) for at, it in enumerate(events) if (alarm := monitor.push(it))]


def test_a_stream_is_joined_anywhere_and_goes_on_after_an_alarm():
    model = posigram.learn([CYCLE, CYCLE[1:]], stream=True)
    assert (model.mode, model.states) == ("stream", 3)
    monitor = model.watch()
    assert kinds(monitor, "cabacabxb") == [(3, "unexpected"), (7, "unknown")]
    monitor.gap()
    assert kinds(monitor, "bca") == []


def test_a_gap_makes_no_edge_and_an_abandoned_trace_leaves_none():
    learner = posigram.Learner(stream=True)
    for symbol in CYCLE + ["a"]:
        learner.push(symbol)
    learner.gap()
    learner = pickle.loads(pickle.dumps(learner))
    learner.feed(CYCLE)
    assert (learner.model().mode, len(learner.model().edges)) == ("stream", 3)

    learner = posigram.Learner()
    learner.push("x")
    learner.abandon()
    learner.feed("ab")
    assert [symbol for _, symbol, _ in learner.model().edges] == ["a", "b"]


def test_cases_are_told_apart():
    monitor = posigram.learn(["ab"] * 20).watch(cases=2)
    assert not any(monitor.push(symbol, case=case) for symbol, case in ["ax", "ay", "bx"])
    assert monitor.end("x") is None
    assert monitor.end("y") == posigram.Alarm("unfinished", None, "y", 0, 0)


def test_a_can_log_gives_senders_and_timing(tmp_path, capfd):
    log = tmp_path / "can.log"
    log.write_text("".join(f"({n / 100:.6f}) can0 18F0010B#00\n" for n in range(300)))
    posigram.learn(log, per="source", timing=True).save(tmp_path / "bus.json")
    assert capfd.readouterr().err == ""
    monitor = posigram.load(tmp_path / "bus.json").watch()
    push = lambda time, sender="0B": monitor.push("18F0010B", time, sender=sender)  # noqa: E731
    assert [push(7.00), push(7.01)] == [None, None]
    early = push(7.011)
    assert (early.kind, early.found, early.limit) == (
        "too early",
        *map(pytest.approx, [1e-3, 5e-3]),
    )
    assert push(7.012, sender="0C").kind == "unknown"
    assert [(it.kind, it.symbol) for it in monitor.tick(8)] == [("overdue", None)]
    with pytest.raises(ValueError, match="nowhere"):
        posigram.learn(log, per="nowhere")
    with pytest.raises(TypeError, match="a file or a data frame"):
        posigram.learn([CYCLE], per="source")


def test_a_watcher_goes_over_to_watching_by_itself():
    watcher = posigram.Watcher(timing=True, one_in=20, memory=1 << 16)
    for n in range(1000):
        watcher.push([0x1A0, 0x0C0][n % 2], n / 100)
    assert watcher.progress.phase == "watching"
    assert watcher.push(0x1A0, 10.0) is None
    assert watcher.push(0x0C0, 10.001).kind == "too early"
    assert watcher.model().symbols == (0x1A0, 0x0C0)
    assert watcher.model().watch().push(0x7FF).kind == "unknown"


def frames(path, start, count, id="1DB"):
    path.write_text("".join(f"({start + n / 100:.6f}) can0 {id}#0{n % 4}\n" for n in range(count)))
    return path


def test_a_monitor_takes_payloads_gathers_incidents_and_sees_the_clock_step(tmp_path):
    monitor = posigram.learn(frames(tmp_path / "can.log", 0, 300)).watch(incidents=True)
    alarms = [monitor.push("1DB", 50 + n / 100, payload=b"\0") for n in range(10)]
    assert list(filter(None, alarms)) == [posigram.Alarm("wrong count", "1DB", None, 0, 1, 1)]
    monitor.end()
    assert monitor.closed() == [posigram.Incident(1, "wrong count", 9, 1, pytest.approx(0.08))]
    alarms = [monitor.push("1DB", time) for time in (70, 70.01, 60)]
    assert (alarms[:2], alarms[2].kind, round(alarms[2].found)) == ([None, None], "clock", 10)


def test_a_model_goes_on_from_another_and_tells_what_changed(tmp_path):
    old = posigram.learn(frames(tmp_path / "a.log", 0, 300))
    new = posigram.learn(frames(tmp_path / "b.log", 0, 300, "2A0"), from_=old)
    assert new.accepts_many([tmp_path / "a.log", tmp_path / "b.log"]) == [True, True]
    assert ["2A0" in change["text"] for change in old.changes(new)] == [True]
    with pytest.warns(UserWarning, match="loses its timing"):
        new.to_dot()
    assert posigram.learn(["a"], per="symbol") != posigram.learn(["aa", "b"])
    both = posigram.learn([[1, 2]] * 9).merge(posigram.learn([[3, 1.0]] * 9))
    assert both.accepts_many([[1, 2], [3, 1], [3, 2]]) == [True, True, False]


def test_a_learner_keeps_cases_apart_and_refuses_one_too_many():
    learner = posigram.Learner(cases=2)
    for symbol, case in ["ax", "cy", "bx", "dy"]:
        learner.push(symbol, case=case)
    with pytest.raises(ValueError, match="raise `cases`"):
        learner.push("a", case="z")
    learner.end("x"), learner.end("y")
    assert learner.model() == posigram.learn(["ab", "cd"])
