"""Conformance suites."""

import posigram
import pytest
from posigram import Model


def test_the_suite_finds_a_wrong_edge_among_symbols_of_any_type():
    edges = [(0, 10, 1), (1, "read", 1), (1, (3, 4), 2)]
    model, wrong = (
        Model.from_edges(edges, [2]),
        Model.from_edges([*edges[::2], (1, "read", 0)], [2]),
    )
    assert all(model.accepts(trace) == is_good for trace, is_good in model.cover(1))
    assert any(wrong.accepts(trace) != is_good for trace, is_good in model.cover())
    with pytest.raises(posigram.Error, match=r"at least [\d,]+ tests"):
        model.cover(30)


def test_a_mealy_machine_gives_requests_with_their_responses():
    edges = [(0, ("key", 1), 1), (0, ("open", 0), 0), (1, ("open", 1), 1)]
    assert list(Model.from_edges(edges, [0, 1]).with_separator().cover()) == [
        ((("key", 1), ("key", None)), False),
        ((("key", 1), ("open", 1), ("key", None)), False),
        ((("open", 0), ("key", 1)), True),
    ]
