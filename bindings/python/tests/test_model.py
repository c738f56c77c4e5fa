import itertools
import math
import pickle
from xml.etree import ElementTree

import posigram
import pytest
from posigram import Error, Model, Verdict

FILES = Model.from_edges([("s", "open", 1), (1, "read", 1), (1, "close", 2)], [2], start="s")
AWKWARD = ['"', "\\", "\\N", "&amp;", "<b>", "é", "a b", "-->"]


def loops(symbols):
    return Model.from_edges([(0, symbol, 0) for symbol in symbols], [0])


def test_a_model_is_minimal_and_can_be_read():
    model = Model.from_edges([(0, "a", 1), (1, "a", 2), (2, "a", 1), (0, "b", 3)], [1, 2])
    assert (model.states, model.accepting) == (2, {1})
    assert model.edges == [(0, "a", 1), (1, "a", 1)]
    assert repr(model) == "<posigram.Model: 2 states, 2 edges>"


def test_check_says_where_and_what_was_expected():
    assert FILES.check(["open", "seek", "close"]) == Verdict(False, 1, ("read", "close"), False)
    assert FILES.check(["open", "read"]) == Verdict(False, 2, ("read", "close"), False)
    assert FILES.check(["open", "close", "read"]) == Verdict(False, 2, (), True)
    assert FILES.check(iter(["open", "close"])) and not FILES.check([])
    assert FILES.accepts(["open", "close"]) and not FILES.accepts(["open", None])
    assert FILES.symbols == ("open", "read", "close")


def test_a_monitor_outlives_its_model_and_takes_trace_after_trace():
    monitor = posigram.load(FILES.to_bytes()).monitor()
    assert not monitor.push("read") and not monitor.push("open")
    assert (monitor.allowed, monitor.may_end, monitor.end()) == (("open",), False, False)
    assert monitor.push("open") and monitor.push("close") and monitor.end()


def test_generated_traces_are_seeded_and_accepted():
    traces = FILES.generate(50, seed=3)
    assert traces == FILES.generate(50, seed=3) != FILES.generate(50, seed=4)
    assert all(map(FILES.accepts, traces))
    with pytest.raises(Error, match="accepts no word"):
        Model.from_edges([], []).generate()


def test_models_are_compared_by_their_symbols_not_their_numbers():
    assert loops("ab") == loops("ba") != loops("a")
    assert loops("a").difference(loops("ca")) == ("c",)
    assert FILES != "FILES"


@pytest.mark.parametrize("extension", [".dfa", ".json", ".dot", ".att"])
def test_the_command_reads_what_is_saved_and_back(tmp_path, command, extension):
    loops(AWKWARD).save(tmp_path / f"ours{extension}")
    for theirs in [tmp_path / f"theirs.{ending}" for ending in ("dfa", "json", "dot", "att")]:
        assert command("convert", tmp_path / f"ours{extension}", "-o", theirs) == 0
        assert posigram.load(theirs) == loops(AWKWARD)


def test_json_gives_back_names_that_the_command_would_tidy(tmp_path):
    model = loops([" ", "\xa0", "␣", "e\u0301", "x" * 3000])
    model.save(tmp_path / "model.json")
    assert posigram.load(tmp_path / "model.json").symbols == model.symbols
    assert posigram.load(b'{"start": 0, "accept": [0], "edges": [[0, "", 0]]}') == loops([""])


@pytest.mark.parametrize("extension", [".dfa", ".json"])
def test_counts_trust_and_mode_come_back_from_a_file(tmp_path, extension):
    learned = posigram.learn(["ab"] * 30 + ["ac"] * 20, open_ended=True)
    learned.save(tmp_path / f"model{extension}")
    with open(tmp_path / f"model{extension}", "rb") as file:
        model = posigram.load(file)
    assert model.counts == learned.counts and model.counts[0, "a"] == 50
    assert (model.mode, model.rejection_chance) == ("open-ended", learned.rejection_chance)
    assert (FILES.counts, FILES.end_counts, FILES.rejection_chance) == ({}, {}, None)


def test_scores_follow_the_counts():
    model = posigram.learn(["ab"] * 900 + ["ac"] * 100)
    assert model.end_counts == {2: 1000}
    assert model.score("ab") == pytest.approx(math.log(0.9), abs=0.01)
    assert model.score("ac") > model.score("a?") > model.score("???") > -math.inf
    assert sum(model.surprises("ac")) == pytest.approx(-model.score("ac"))
    assert model.predict("a", 1) == [("b", pytest.approx(0.9, abs=0.01))]
    assert model.predict("ab")[0][0] is None
    assert 850 < model.generate(1000, by_counts=True).count(("a", "b")) < 950
    assert model.prune(101).difference(model) == ("a", "c")


def test_many_traces_at_once_get_what_each_gets_alone(sample, sessions):
    model = posigram.learn(sessions[:50])
    traces = [[], *sessions * 2, ["unheard"], sessions[0][:-1], []]
    assert model.check_many(traces) == list(map(model.check, traces))
    assert model.accepts_many(iter(traces)) == list(map(model.accepts, traces))
    assert model.score_many(traces) == list(map(model.score, traces))
    other = posigram.learn(sessions[::-1])
    assert other.score_many(sample) == other.score_many(sessions)
    assert model.score_many([]) == []


def test_a_mealy_machine_answers_requests_also_after_a_round_trip(tmp_path):
    edges = [(0, ("push", 0), 0), (0, ("key", 1), 1), (1, ("push", 2), 1), (1, ("key", 0), 1)]
    lock, requests = Model.from_edges(edges, [0, 1]).with_separator("~"), ["push", "key", "push"]
    assert lock.respond(requests) == [0, 1, 2]
    with pytest.raises(KeyError, match="'knock' has no known response at position 1"):
        lock.respond(["key", "knock"])
    for name in ["lock.dot", "lock.json", "lock.dfa"]:
        lock.save(tmp_path / name)
        assert posigram.load(tmp_path / name).respond(requests) == ["0", "1", "2"]
    machine = lock.to_aalpy()
    assert machine.execute_sequence(machine.initial_state, requests) == [0, 1, 2]
    assert Model.from_aalpy(machine) == lock
    assert Model.from_aalpy(machine).respond(requests) == [0, 1, 2]


def test_a_pickle_keeps_symbols_of_any_type():
    model = loops([1, (2, "x"), None])
    assert pickle.loads(pickle.dumps(model)) == model
    assert posigram.load(model.to_bytes()).symbols == ("1", "(2, 'x')", "None")


def test_the_symbols_of_a_model_saved_without_names_are_numerals():
    unnamed, _ = FILES.__reduce__()[1]
    assert posigram.load(unnamed).accepts("012")


def test_aalpy_gets_the_same_language():
    dfa = FILES.to_aalpy()
    for trace in itertools.product(FILES.symbols, repeat=3):
        assert dfa.execute_sequence(dfa.initial_state, trace)[-1] == FILES.accepts(trace)
    assert Model.from_aalpy(dfa).edges == FILES.edges


def test_the_notebook_picture_shows_symbols_as_text(graphviz):
    chain = [(rank, symbol, rank + 1) for rank, symbol in enumerate([*AWKWARD, "\0\n"])]
    picture = ElementTree.fromstring(Model.from_edges(chain, [len(chain)])._repr_svg_())
    assert {*AWKWARD, "␀␊"} <= {text.text.strip() for text in picture.findall(".//{*}text")}


def test_without_graphviz_a_notebook_shows_text(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert FILES._repr_svg_() is None
    with pytest.raises(FileNotFoundError, match="Graphviz"):
        FILES.to_svg()


@pytest.mark.parametrize(
    ("attempt", "kind", "message"),
    [
        (lambda: FILES.save("model.gif"), ValueError, "extension"),
        (lambda: loops([1, "1"]).to_bytes(), ValueError, "same name"),
        (lambda: loops(["x" * 65536]).to_bytes(), Error, "too long"),
        (lambda: FILES.respond(["open"]), Error, "no separator"),
        (lambda: FILES.with_separator(), Error, "'open' is no request"),
        (lambda: loops(["a/1", "a/2"]).with_separator(), Error, "'a' in state 0"),
        (lambda: FILES.prune(2), Error, "no counts"),
        (lambda: Model.from_aalpy(FILES), TypeError, "neither"),
        (lambda: loops(range(65535)), Error, "65,534 symbols"),
        (lambda: Model.from_edges(((q, 0, q + 1) for q in itertools.count()), []), Error, "states"),
        (lambda: Model.from_edges([(0, "a", 0), (0, "a", 1)], []), Error, "two edges"),
        (lambda: posigram.load(FILES.to_bytes()[:-1]), Error, "cut off"),
        (lambda: posigram.load(b""), Error, "empty"),
        (lambda: posigram.load(b'{"edges": 3}'), Error, 'no "start"'),
    ],
)
def test_bad_input_is_an_exception_that_names_the_cause(attempt, kind, message):
    with pytest.raises(kind, match=message):
        attempt()
