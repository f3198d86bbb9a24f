"""The part of a cluster that bears on one pod: some nodes, what is on them, and what those refer to."""

from collections.abc import Sequence

from schedspec.allocator.devices import reaches
from schedspec.allocator.usage import allocation_results
from schedspec.kube import koordinator
from schedspec.kube.objects import Key, Object, dig, key_of, name_of
from schedspec.kube.pods import claim_names, is_finished, node_of
from schedspec.reference.cluster import ReferenceCluster

_MOST_BYSTANDERS = 400


class Excerpt:
    def __init__(self, cluster: ReferenceCluster, key: Key, node_names: Sequence[str]) -> None:
        store = cluster.store
        self.cluster, self.subject = cluster, store.require(key)
        self.nodes = [store.require(Key("Node", None, name)) for name in node_names]
        self.cards = [each for each in store.all("Device") if name_of(each) in node_names]
        pools = {_pool_of(each) for each in store.all("ResourceSlice") if self._is_in_view(each["spec"])}
        self.slices = [each for each in store.all("ResourceSlice") if _pool_of(each) in pools]
        self.rules = [
            rule
            for rule in store.all("DeviceTaintRule")
            if dig(rule, "spec", "deviceSelector", "pool") in (None, *(name for _, name in pools))
        ]
        own = self.claims_of(self.subject)
        sharers = {each["uid"] for claim in own for each in dig(claim, "status", "reservedFor") or ()}
        holders = [
            claim
            for claim in store.all("ResourceClaim")
            if any((each["driver"], each["pool"]) in pools for each in allocation_results(claim))
            and claim not in own
        ]
        pods = [
            pod
            for pod in store.all("Pod")
            if node_of(pod) in node_names or (node_of(pod) and pod["metadata"]["uid"] in sharers)
            if not is_finished(pod)
        ]
        reservations = [
            each
            for each in store.all("Reservation")
            if koordinator.reserved_node(each) in (None, *node_names)
        ]
        self.bystanders = [each for each in (*holders, *reservations, *pods) if key_of(each) != key][
            :_MOST_BYSTANDERS
        ]
        """What may or may not make a difference."""

    def claims_of(self, pod: Object) -> list[Object]:
        names = claim_names(pod) if pod["kind"] == "Pod" else ()
        keys = dict.fromkeys(Key("ResourceClaim", pod["metadata"].get("namespace"), name) for name in names)
        return list(filter(None, map(self.cluster.get, keys)))

    def _is_in_view(self, spec: Object) -> bool:
        placements = spec.get("devices", ()) if spec.get("perDeviceNodeSelection") else [spec]
        return any(reaches(placement, node) for placement in placements for node in self.nodes)


def _pool_of(resource_slice: Object) -> tuple[str, str]:
    return resource_slice["spec"]["driver"], resource_slice["spec"]["pool"]["name"]
