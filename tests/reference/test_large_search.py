"""A large cluster is searched with shortcuts. Every bundled scenario must hold with them too."""

import pytest

from proof.judging import SCENARIOS, play
from schedspec.reference.plugins.dynamic_resources import plugin, tracker
from schedspec.reference.scheduler.search import node_search

# The others have one node, or none, and add little but time.
WITH_A_CHOICE = [
    each
    for each in SCENARIOS
    if "topology" in each.file or sum(line.step.text.startswith("a node") for line in each.lines) > 1
]


@pytest.mark.parametrize("arrays", [False, True])
def test_the_scenarios_hold_where_few_nodes_count_as_many(arrays, monkeypatch):
    for module in (node_search, plugin, tracker):
        monkeypatch.setattr(module, "ALL_EXAMINED", 0)
    monkeypatch.setattr(node_search, "sample_size", lambda nodes: nodes + 1)
    monkeypatch.setattr(node_search, "_NOT_WORTH_REMEMBERING", 0)
    monkeypatch.setattr(node_search, "_WORTH_ARRAYS", 0)
    monkeypatch.setattr(node_search, "_WORTH_IMPORTING", 0 if arrays else 10**9)
    failed = {}
    for scenario in WITH_A_CHOICE:
        try:
            play(scenario)
        except AssertionError as error:
            failed[scenario.id] = str(error)
    assert len(WITH_A_CHOICE) > 300
    assert failed == {}
