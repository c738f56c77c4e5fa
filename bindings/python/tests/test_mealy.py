import pickle

import pytest
from posigram import Error, Learner, learn

DIALOGUES = [
    [("read", "denied"), ("read", "denied"), ("login", "ok"), ("read", "data")],
    [("login", "ok"), ("read", "data"), ("read", "data")],
]


def test_pairs_and_strings_teach_the_same_responses():
    strings = [["~".join(pair) for pair in trace] for trace in DIALOGUES]
    for model in learn(DIALOGUES, mealy=True), learn(strings, mealy="~"):
        assert model.respond(["read", "login", "read"]) == ["denied", "ok", "data"]


def test_a_pickled_learner_still_refuses_a_second_response():
    learner = Learner(mealy=True, memory=1 << 16)
    learner.feed_many(DIALOGUES)
    learner = pickle.loads(pickle.dumps(learner))
    learner.feed([("read", "busy")])
    with pytest.raises(Error, match="two different responses"):
        learner.model()


def test_a_symbol_must_have_a_response():
    with pytest.raises(Error, match="'ping' is no request"):
        learn([["ping"]], mealy=True)


def test_a_new_response_in_an_open_trace_waits_for_its_end():
    learner = Learner(mealy=True, memory=1 << 16)
    learner.push("ping/pong")
    learner.push("quit/bye")
    with pytest.raises(Error, match=r"end\(\)"):
        learner.model()
    learner.end()
    assert learner.model().respond(["ping"]) == ["pong"]
