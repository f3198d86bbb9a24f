"""kube-controller-manager's disruption controller: how many more pods each budget lets go."""

from schedspec.kube.label_indexes import LabelIndex, SelectorIndex
from schedspec.kube.objects import Key, Object, condition_of, dig, key_of, labels_of
from schedspec.kube.pods import node_of
from schedspec.kube.selectors import selects_labels
from schedspec.reference.apiserver.store import serial_of
from schedspec.reference.registry import register_controller
from schedspec.reference.scheduler.framework import Observer
from schedspec.reference.scheduler.handle import Handle


@register_controller
class DisruptionController(Observer):
    """A status that came from a server stays as it is: the dump may not hold all the pods that it counts.

    There are no workloads here, so the pods that a budget selects are also those that it expects.
    """

    watches = ("PodDisruptionBudget", "Pod")

    def __init__(self, handle: Handle) -> None:
        self._handle, self._store = handle, handle.store
        self._health: dict[Key, dict[Key, bool]] = {}
        """For each budget whose status it writes, whether each of its pods is healthy."""
        self._budgets: SelectorIndex[Key, Key] = SelectorIndex()
        self._pods: LabelIndex[Object] = LabelIndex(handle.store.objects["Pod"], _namespace_and_labels)

    def observe(self, old: Object | None, new: Object | None) -> None:
        obj = new or old
        assert obj
        key = key_of(obj)
        if key.kind == "Pod":
            self._pods.changed(key, old, new)
            for form in filter(None, (old, new)) if self._health else ():
                for budget in self._budgets.perhaps_selecting(*_namespace_and_labels(form)):
                    self._note(budget, key, new)
        elif not new or not _needs_care(new):
            self._health.pop(key, None)
            self._budgets.remove(key)
        elif not old or key not in self._health or old.get("spec") != new.get("spec"):
            selector, namespaces = dig(new, "spec", "selector"), [key.namespace or ""]
            self._health[key] = {}
            self._budgets.put(key, key, selector, namespaces)
            for pod in self._pods.perhaps_selected(selector, namespaces):
                self._note(key, key_of(pod), pod)
            self._handle.defer(self._sync, key)

    def _note(self, budget: Key, key: Key, pod: Object | None) -> None:
        health, selector = self._health[budget], dig(self._store.get(budget), "spec", "selector")
        before = health.pop(key, None)
        if pod and selects_labels(selector, labels_of(pod)):
            health[key] = self._is_healthy(pod)
        if health.get(key) != before:
            self._handle.defer(self._sync, budget)

    def _is_healthy(self, pod: Object) -> bool:
        ready = condition_of(pod, "Ready")
        is_ready = ready["status"] == "True" if ready else self._store.instant_pods and bool(node_of(pod))
        return is_ready and not pod["metadata"].get("deletionTimestamp")

    def _sync(self, key: Key) -> None:
        if key not in self._health:
            return
        budget = self._store.require(key)
        spec, health = budget.get("spec") or {}, self._health[key]
        expected, healthy = len(health), sum(health.values())
        if spec.get("maxUnavailable") is None:
            desired = _scaled(spec.get("minAvailable") or 0, expected)
        else:
            desired = max(expected - _scaled(spec["maxUnavailable"], expected), 0)
        status = {
            "observedGeneration": budget["metadata"].get("generation", 1),
            "expectedPods": expected,
            "currentHealthy": healthy,
            "desiredHealthy": desired,
            "disruptionsAllowed": max(healthy - desired, 0),
        }
        self._store.patch(key, {"status": status})


def _namespace_and_labels(pod: Object) -> tuple[str, dict[str, str]]:
    return pod["metadata"]["namespace"], labels_of(pod)


def _needs_care(budget: Object) -> bool:
    observed = dig(budget, "status", "observedGeneration")
    return (
        bool(serial_of(budget))
        or dig(budget, "status", "disruptionsAllowed") is None
        or (observed is not None and observed != budget["metadata"].get("generation", observed))
    )


def _scaled(amount: int | str, total: int) -> int:
    return -(-int(amount.rstrip("%")) * total // 100) if isinstance(amount, str) else amount
