from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schedspec.errors import InputError
from schedspec.kube import builders
from schedspec.kube.objects import merged
from schedspec.kube.pods import HostPort, host_ports, pod_requests
from schedspec.kube.quantity import format_quantity, parse_milli, parse_quantity
from schedspec.kube.releases.gates import default_gates, parse_gates
from schedspec.kube.releases.versions import Version
from schedspec.kube.selectors import selects_labels, selects_node, tolerates
from schedspec.kube.times import parse_duration, parse_time


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("16Gi", 16 * 2**30),
        ("1.5Ki", 1536),
        ("500m", Fraction(1, 2)),
        ("1e3", 1000),
        ("1E", 10**18),
        (0.1, Fraction(1, 10)),
        ("0.1n", Fraction(1, 10**9)),
        ("-0.1n", Fraction(-1, 10**9)),
        ("+.5Ki", 512),
        ("1.", 1),
        ("-1.25e-1", Fraction(-1, 8)),
        ("0.0000000001Ki", Fraction(103, 10**9)),
    ],
)
def test_quantities_are_exact(text, amount):
    assert parse_quantity(text) == amount


@pytest.mark.parametrize("text", ["", "1K", "1 Gi", "Gi", "1gb", "1e99999", "\N{ARABIC-INDIC DIGIT ONE}"])
def test_what_is_no_quantity_is_refused(text):
    with pytest.raises(InputError, match="not a quantity"):
        parse_quantity(text)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(0, 10**15), st.sampled_from([1, 1000, 10**9]))
def test_a_formatted_quantity_reads_back_the_same(number, scale):
    assert parse_quantity(format_quantity(Fraction(number, scale))) == Fraction(number, scale)


def test_thousandths_round_up():
    assert parse_milli("100u") == 1
    assert parse_milli("-1500u") == -1


def test_a_merge_patch_leaves_its_object_alone():
    original = {"a": {"b": 1, "c": 2}, "list": [1, 2]}
    assert merged(original, {"a": {"b": None, "d": 3}, "list": [3]}) == {"a": {"c": 2, "d": 3}, "list": [3]}
    assert original == {"a": {"b": 1, "c": 2}, "list": [1, 2]}


def cpu(amount, **fields):
    return {**builders.container("c", {"cpu": amount}), **fields}


@pytest.mark.parametrize(
    ("spec", "millicores"),
    [
        ({"containers": [cpu("1"), cpu("500m")]}, 1500),
        ({"containers": [{"resources": {"limits": {"cpu": "2"}}}]}, 2000),
        ({"containers": [cpu("1")], "initContainers": [cpu("3"), cpu("2")]}, 3000),
        ({"containers": [cpu("1")], "initContainers": [cpu("2", restartPolicy="Always"), cpu("3")]}, 5000),
        ({"containers": [cpu("1")], "initContainers": [cpu("4"), cpu("2", restartPolicy="Always")]}, 4000),
        ({"containers": [cpu("1")], "overhead": {"cpu": "250m"}}, 1250),
        ({"containers": [cpu("1")], "resources": {"requests": {"cpu": "4"}}}, 4000),
    ],
)
def test_a_pod_asks_for_its_peak(spec, millicores):
    assert pod_requests(spec) == {"cpu": millicores}


def test_on_the_host_network_every_port_is_a_host_port():
    spec = {"hostNetwork": True, "containers": [{"ports": [{"containerPort": 53, "protocol": "UDP"}]}]}
    (port,) = host_ports(spec)
    assert port.conflicts_with(HostPort("127.0.0.1", "UDP", 53))
    assert not port.conflicts_with(HostPort("0.0.0.0", "TCP", 53))
    assert not HostPort("127.0.0.2", "UDP", 53).conflicts_with(HostPort("127.0.0.1", "UDP", 53))


def test_absent_and_empty_selectors_differ_for_labels_and_nodes():
    node = builders.node("n")
    assert (selects_labels(None, {}), selects_labels({}, {})) == (False, True)
    assert (selects_node(None, node), selects_node({"nodeSelectorTerms": [{}]}, node)) == (True, False)


@pytest.mark.parametrize(
    ("toleration", "expected"),
    [
        ({"operator": "Exists"}, True),
        ({"key": "k", "value": "v"}, True),
        ({"key": "k"}, False),
        ({"key": "k", "operator": "Exists", "effect": "NoExecute"}, False),
        ({"key": "other", "operator": "Exists"}, False),
    ],
)
def test_tolerations(toleration, expected):
    assert tolerates(toleration, {"key": "k", "value": "v", "effect": "NoSchedule"}) is expected


def test_times_and_durations():
    assert parse_duration("1h30m0.5s") == 5400.5
    assert parse_duration("20ms") == 0.02
    assert parse_time("1970-01-01T01:00:10+01:00") == 10
    with pytest.raises(InputError, match="not a duration"):
        parse_duration("1d")


def test_gates_follow_the_release():
    assert "DRADeviceTaintRules" not in default_gates(Version.parse("v1.34.3-eks-5e0fdde"))
    assert default_gates(Version(1, 36))["DRADeviceTaintRules"] is False
    assert default_gates()["DRADeviceTaintRules"] is True
    assert parse_gates("A=true, B=False") == {"A": True, "B": False}
    with pytest.raises(InputError, match="Name=true"):
        parse_gates("A")


@pytest.mark.parametrize(
    ("text", "found"),
    [("v1.34.3-eks", Version(1, 34, 3)), ("v0.0.0-master", None), ("latest", None), ("", None)],
)
def test_a_version_may_be_unknown(text, found):
    assert Version.find(text) == found
