from schedspec.allocator import allocate
from schedspec.kube import builders
from schedspec.kube.objects import merged
from schedspec.kube.selectors import node_name_selector
from tests.allocator.making import DRIVER, GPU_CLASS, NODE, ask, claim, device, devices, pool

LABELLED = builders.labelled(builders.node(NODE), {"rack": "a", "row": "b"})


def allocation(wanted, *objects):
    return allocate(wanted, [GPU_CLASS, *objects], LABELLED).allocations[0]


def opaque(tag, *requests):
    return {
        "opaque": {"driver": DRIVER, "parameters": {"tag": tag}},
        **({"requests": list(requests)} if requests else {}),
    }


def having(*labels):
    return {
        "nodeSelectorTerms": [{"matchExpressions": [{"key": key, "operator": "Exists"} for key in labels]}]
    }


def test_a_result_carries_what_later_controllers_need():
    conditions = {"bindingConditions": ["Attached"], "bindingFailureConditions": ["Failed"]}
    asked = {"adminAccess": True, "tolerations": [{"operator": "Exists"}]}
    result = {"request": "r0", "driver": DRIVER, "pool": NODE, "device": "d0", **asked, **conditions}
    assert allocation(claim(ask(**asked)), *pool(devices(1, fields=conditions))) == {
        "devices": {"results": [result]},
        "nodeSelector": node_name_selector(NODE),
    }


def test_each_share_has_its_own_id_and_the_same_one_every_time():
    def share_ids(name):
        results = allocation(claim(ask(), ask(), name=name), *pool(devices(1, shared=True)))["devices"][
            "results"
        ]
        return [each["shareID"] for each in results]

    assert len({*share_ids("one"), *share_ids("other")}) == 4
    assert share_ids("one") == share_ids("one")


def test_config_comes_from_the_classes_in_use_and_then_from_the_claim():
    classes = [merged(builders.device_class(name), {"spec": {"config": [opaque(name)]}}) for name in "abc"]
    own = [
        opaque("any"),
        opaque("two", "r0", "r2"),
        opaque("chosen", "r1/a1"),
        opaque("not", "r1/a0"),
        opaque("each", "r0", "r1", "r2"),
    ]
    wanted = claim(ask(of="b"), [ask(9, of="c"), ask(of="a")], ask(of="b"), config=own)
    config = allocation(wanted, *classes, *pool(devices(3)))["devices"]["config"]
    assert [
        (each["source"], each["opaque"]["parameters"]["tag"], each.get("requests")) for each in config
    ] == [
        ("FromClass", "b", ["r0", "r2"]),
        ("FromClass", "a", ["r1/a1"]),
        ("FromClaim", "any", None),
        ("FromClaim", "two", ["r0", "r2"]),
        ("FromClaim", "chosen", ["r1/a1"]),
        ("FromClaim", "each", None),
    ]


def test_the_node_selector_is_where_all_the_devices_can_be_reached():
    anywhere = pool(devices(1), name="a", allNodes=True)
    rack = pool(devices(1), name="b", nodeSelector=having("rack"))
    row = pool(devices(1), name="c", nodeSelector=having("rack", "row"))
    binding = pool([device("d0", fields={"bindsToNode": True})], name="d", allNodes=True)
    everything = claim(ask("all"))
    assert "nodeSelector" not in allocation(everything, *anywhere)
    assert allocation(everything, *anywhere, *rack, *row)["nodeSelector"] == having("rack", "row")
    assert allocation(everything, *rack, *binding)["nodeSelector"] == node_name_selector(NODE)


def test_a_claim_with_no_requests_is_allocated_nothing():
    assert allocation(claim()) == {"devices": {}}
