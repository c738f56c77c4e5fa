"""Traces in the shapes that a notebook has them in."""

import gzip
import io
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from posigram import Error, learn, read

TRACES = [[1, 2, 3], [1, 3], [1, 2, 2, 3]] * 20
PADDED = pd.DataFrame(map(pd.Series, TRACES))
LOG = pd.DataFrame(
    [
        (f"u{case}", event, pd.Timestamp(2024, 5, 1, 12, case, step))
        for case, trace in enumerate(TRACES)
        for step, event in enumerate(trace)
    ],
    columns=["who", "what", "when"],
)


@pytest.mark.parametrize(
    "traces",
    [
        [np.array(trace) for trace in TRACES],
        [list(np.array(trace)) for trace in TRACES],
        [pd.Series(trace) for trace in TRACES],
        pd.Series(TRACES),
        PADDED.to_numpy(),
        PADDED.to_numpy().tolist(),
        PADDED.astype("Int64").to_numpy().tolist(),
        np.ma.masked_equal(PADDED.fillna(0).to_numpy(), 0),
        LOG.groupby("who", sort=False)["what"],
        LOG.groupby("who", sort=False)["what"].apply(list),
        Counter(map(tuple, TRACES)),
        [(tuple(trace), True) for trace in TRACES],
        list(zip(TRACES, np.ones(len(TRACES), dtype=bool), strict=True)),
    ],
)
def test_each_shape_teaches_what_lists_do(traces):
    model, expected = learn(traces), learn(TRACES)
    assert model == expected and model.counts == expected.counts
    assert {type(symbol) for symbol in model.symbols} <= {int, float}
    assert sorted(model.score_many(traces)) == sorted(expected.score_many(TRACES))


def test_padding_is_no_symbol_in_an_array_of_names_or_a_single_trace():
    rows = pd.DataFrame([["a", "b"], ["a", None]])
    for array in [rows.to_numpy(), rows.fillna("").to_numpy(dtype=str)]:
        assert learn(array).symbols == ("a", "b")
    assert learn(TRACES).accepts([1, 3, np.nan]) and learn(TRACES).accepts(PADDED.iloc[1])


def test_a_frame_is_grouped_by_case_and_ordered_by_time():
    shuffled = LOG.sample(frac=1, random_state=1).set_index("who")
    traces = read(shuffled, case="who", event="what", time="when")
    assert dict(zip(traces.cases, traces, strict=True))["u2"] == (1, 2, 2, 3)
    assert "the data frame: 60 traces" in traces.summary
    model = learn(LOG, case="who", event="what", risk=0.05)
    assert (model.edges, model.counts) == (learn(TRACES).edges, learn(TRACES).counts)
    assert all(model.accepts_many(traces))


def test_a_row_without_an_event_is_left_out_with_a_warning():
    frame = pd.DataFrame({"who": ["a", "a", "a"], "what": ["open", None, "close"]})
    with pytest.warns(UserWarning, match="skipped 1 row"):
        assert list(read(frame, case="who", event="what")) == [("open", "close")]


def test_paths_and_open_files_teach_what_their_lines_do(tmp_path, sample, sessions):
    packed = tmp_path / "smtp.txt.gz"
    packed.write_bytes(gzip.compress(sample.read_bytes()))
    with open(sample) as text, open(packed, "rb") as binary, gzip.open(packed, "rt") as unpacked:
        for source in [sample, str(sample), [packed], text, binary, unpacked]:
            assert learn(source).to_bytes() == learn(sessions).to_bytes()


def test_reading_flags_are_keywords():
    traces = read(io.StringIO("a b a c\n"), split_before=["a"])
    assert (list(traces), traces[-1], traces[:1]) == (
        [("a", "b"), ("a", "c")],
        ("a", "c"),
        [("a", "b")],
    )
    assert list(read(io.StringIO("x,y\n1,a\n2,b\n"), format="csv", event="y", no_case=True)) == [
        ("a", "b")
    ]


def test_labels_of_pairs_and_of_files_reach_the_learner():
    pairs = [("a" * n, n != 5) for n in range(8)]
    lines = "".join(f"{'+' if good else '-'} {' '.join(word)}\n" for word, good in pairs)
    assert read(io.StringIO(lines + "? b\n")).labels == [good for _, good in pairs] + [None]
    for labelled in [pairs, [(tuple(word), int(good)) for word, good in pairs], io.StringIO(lines)]:
        assert learn(labelled).accepts_many(pairs) == [good for _, good in pairs]


@pytest.mark.parametrize(
    ("traces", "options", "kind", "message"),
    [
        (LOG, {}, TypeError, "case='user'"),
        (LOG, {"case": "who", "event": "wat"}, Error, "^the data frame.*wat"),
        (LOG, {"event": "what", "colour": 1}, Error, "no option `colour`"),
        (pd.DataFrame({"steps": TRACES}), {"trace": "steps"}, TypeError, "traces already"),
        (LOG["who"], {}, TypeError, "holds strings"),
        (LOG["what"], {}, TypeError, "1 is no trace"),
        (LOG.groupby("who"), {}, TypeError, "DataFrame is not"),
        (LOG.to_dict("records"), {}, TypeError, "dict is not"),
        (np.zeros((2, 2, 2)), {}, TypeError, "ndarray is not"),
        ({"u1": [1, 2]}, {}, TypeError, "values"),
        (["a b\n"], {}, TypeError, "lines of text"),
        ([((1, 2), "yes")], {}, TypeError, "its label"),
        ([[1, np.nan, 2]], {}, ValueError, "missing value"),
        (np.array([[1, np.nan, 2]]), {}, ValueError, "missing value"),
        (TRACES, {"case": "who"}, TypeError, "'case' is no option"),
        (TRACES, {"bad": [([1], False)]}, TypeError, "bare traces"),
        ("no such file", {}, FileNotFoundError, "no such file"),
    ],
)
def test_what_cannot_be_taken_rightly_is_refused(traces, options, kind, message):
    with pytest.raises(kind, match=message):
        learn(traces, **options)


def test_the_package_brings_the_command(tmp_path, sample):
    posigram = Path(sys.executable).with_name("posigram")
    subprocess.run([posigram, "learn", sample, "-o", tmp_path / "model.dfa"], check=True)
    assert (tmp_path / "model.dfa").read_bytes() == learn(sample).to_bytes()
    check = [sys.executable, "-m", "posigram", "check", tmp_path / "model.dfa", "-"]
    run = subprocess.run(check, input="QUIT QUIT\n", capture_output=True, text=True)
    assert run.returncode == 1 and "standard input:1" in run.stdout


@pytest.mark.parametrize("pairs", [[("ab", 1), ("ba", -1)], [(["b"], -1.0), (["a"], 1.0)]])
def test_a_label_of_minus_one_is_no_symbol(pairs):
    with pytest.raises(TypeError, match="-1 can mean bad or unknown"):
        learn(pairs)
