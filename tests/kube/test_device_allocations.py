import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schedspec.errors import InputError
from schedspec.kube.device_allocations import DeviceAllocation, DeviceAllocations
from schedspec.kube.koordinator import DEVICE_ALLOCATED, GPU_CORE, GPU_MEMORY, GPU_MEMORY_RATIO, RDMA

QUARTER = DeviceAllocations({"gpu": [DeviceAllocation(1, {GPU_CORE: 25, GPU_MEMORY: 8 * 2**30})]})
SPELLINGS = {
    "current": '{"gpu":[{"minor":1,"resources":'
    '{"koordinator.sh/gpu-core":"25","koordinator.sh/gpu-memory":"8Gi"}}]}',
    "v0.7": '{"gpu":[{"minor":1,"resources":'
    '{"kubernetes.io/gpu-core":"25","kubernetes.io/gpu-memory":"8Gi"}}]}',
    "pr513": '{"gpu":[{"Minor":1,"Resources":'
    '{"kubernetes.io/gpu-core":"25","kubernetes.io/gpu-memory":"8Gi"}}]}',
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_is_read_and_written(spelling):
    assert DeviceAllocations.parse(SPELLINGS[spelling]) == QUARTER
    assert QUARTER.to_json(spelling) == SPELLINGS[spelling]


def test_amounts_are_compared_as_quantities():
    text = json.dumps({"gpu": [{"minor": 1, "resources": {GPU_CORE: 25, GPU_MEMORY: "8589934592"}}]})
    assert DeviceAllocations.parse(text) == QUARTER


def test_todays_name_wins_over_the_old_one():
    text = json.dumps({"gpu": [{"resources": {GPU_CORE: "50", "kubernetes.io/gpu-core": "10"}}]})
    assert DeviceAllocations.parse(text).total(GPU_CORE) == 50


def test_id_and_extension_survive_only_in_todays_spelling():
    entry = {"minor": 0, "resources": {RDMA: "1"}, "id": "nic", "extension": {"vfs": [{"busID": "0:1"}]}}
    allocations = DeviceAllocations.parse(json.dumps({"rdma": [entry]}))
    assert json.loads(allocations.to_json()) == {"rdma": [entry]}
    assert json.loads(allocations.to_json("v0.7")) == {
        "rdma": [{"minor": 0, "resources": {"kubernetes.io/rdma": "1"}}]
    }


def test_minors_are_in_order_and_totals_span_devices():
    allocations = DeviceAllocations({"gpu": [DeviceAllocation(minor, {GPU_CORE: 30}) for minor in (3, 0)]})
    assert allocations.minors() == [0, 3]
    assert allocations.minors("rdma") == []
    assert allocations.total(GPU_CORE) == 60


def test_annotate_leaves_the_original_alone():
    pod = {"metadata": {"name": "p", "annotations": {"kept": "yes"}}}
    annotated = QUARTER.annotate(pod)
    assert DeviceAllocations.of(annotated) == QUARTER
    assert annotated["metadata"]["annotations"]["kept"] == "yes"
    assert not DeviceAllocations.of(pod)


@pytest.mark.parametrize("text", ["null", "{}", '{"gpu":null}', '{"gpu":[]}'])
def test_nothing_allocated_is_empty(text):
    assert DeviceAllocations.parse(text) == DeviceAllocations()


@pytest.mark.parametrize(
    "text",
    [
        "{",
        "[]",
        '{"gpu":{}}',
        '{"gpu":[{"minor":"a"}]}',
        '{"gpu":[{"minor":-1}]}',
        '{"gpu":[{"resources":{"x":"lots"}}]}',
    ],
)
def test_a_garbled_annotation_names_its_object(text):
    with pytest.raises(InputError, match=r"device-allocated of 'p' is not a device allocation"):
        DeviceAllocations.of({"metadata": {"name": "p", "annotations": {DEVICE_ALLOCATED: text}}})


amounts = st.dictionaries(st.sampled_from([GPU_CORE, GPU_MEMORY, GPU_MEMORY_RATIO]), st.integers(0, 2**50))


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.builds(DeviceAllocation, st.integers(0, 15), amounts)), st.sampled_from(list(SPELLINGS)))
def test_what_is_written_reads_back(shares, spelling):
    allocations = DeviceAllocations({"gpu": shares})
    assert DeviceAllocations.parse(allocations.to_json(spelling)) == allocations
