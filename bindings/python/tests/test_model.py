import itertools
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


@pytest.mark.parametrize("extension", [".dfa", ".json", ".dot"])
def test_the_command_reads_what_is_saved_and_back(tmp_path, command, extension):
    loops(AWKWARD).save(tmp_path / f"ours{extension}")
    for theirs in [tmp_path / "theirs.dfa", tmp_path / "theirs.json"]:
        assert command("convert", tmp_path / f"ours{extension}", "-o", theirs) == 0
        assert posigram.load(theirs) == loops(AWKWARD)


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


def test_the_notebook_picture_shows_symbols_as_text(graphviz):
    picture = ElementTree.fromstring(loops([*AWKWARD, "\0\n"])._repr_svg_())
    assert {*AWKWARD, "␀␊"} <= {text.text for text in picture.findall(".//{*}text")}


def test_without_graphviz_a_notebook_shows_text(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert FILES._repr_svg_() is None
    with pytest.raises(FileNotFoundError, match="Graphviz"):
        FILES.to_svg()


@pytest.mark.parametrize(
    ("attempt", "kind", "message"),
    [
        (lambda: FILES.save("model.png"), ValueError, "extension"),
        (lambda: loops([1, "1"]).to_bytes(), ValueError, "same name"),
        (lambda: loops(["x" * 65536]).to_bytes(), Error, "too long"),
        (lambda: loops(range(65535)), Error, "65,534 symbols"),
        (lambda: Model.from_edges(((q, 0, q + 1) for q in itertools.count()), []), Error, "states"),
        (lambda: Model.from_edges([(0, "a", 0), (0, "a", 1)], []), Error, "two edges"),
        (lambda: posigram.load(FILES.to_bytes()[:-1]), Error, "cut off"),
        (lambda: posigram.load(b""), Error, "cut off"),
        (lambda: posigram.load(b'{"edges": 3}'), Error, "a model needs"),
    ],
)
def test_bad_input_is_an_exception_that_names_the_cause(attempt, kind, message):
    with pytest.raises(kind, match=message):
        attempt()
