"""How many more pods each PodDisruptionBudget lets go."""

from collections.abc import Iterable

from schedspec.kube.objects import Key, Object, condition_of, dig, key_of, labels_of
from schedspec.kube.pods import node_of
from schedspec.kube.selectors import selects_labels
from schedspec.reference.infos import PodInfo
from schedspec.reference.store import Store


class Budgets:
    """Good for one preemption."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._allowed: dict[Key, int] = {}
        self._by_namespace: dict[str, list[Object]] = {}
        for budget in store.all("PodDisruptionBudget"):
            # To preemption, an empty selector covers nothing.
            if any((dig(budget, "spec", "selector") or {}).values()):
                self._by_namespace.setdefault(budget["metadata"]["namespace"], []).append(budget)

    def violators(self, pods: Iterable[PodInfo]) -> list[PodInfo]:
        """Those whose eviction, in this order, would overdraw a budget."""
        left: dict[Key, int] = {}
        violators = []
        for pod in pods:
            keys = [key_of(budget) for budget in self._covering(pod)]
            for key in keys:
                left[key] = (left[key] if key in left else self._allowance(key)) - 1
            if any(left[key] < 0 for key in keys):
                violators.append(pod)
        return violators

    def charge(self, victim: PodInfo) -> None:
        """Keeps a status that came from a server true, as the disruption controller would."""
        for key in map(key_of, self._covering(victim)):
            if allowed := dig(self._store.get(key), "status", "disruptionsAllowed"):
                self._store.patch(key, {"status": {"disruptionsAllowed": allowed - 1}})

    def _covering(self, pod: PodInfo) -> list[Object]:
        return [
            budget
            for budget in self._by_namespace.get(pod.namespace, ())
            if pod.labels
            and selects_labels(budget["spec"]["selector"], pod.labels)
            and pod.key.name not in (dig(budget, "status", "disruptedPods") or ())
        ]

    def _allowance(self, key: Key) -> int:
        if key not in self._allowed:
            budget = self._store.require(key)
            stated = dig(budget, "status", "disruptionsAllowed")
            self._allowed[key] = self._from_spec(key, budget["spec"]) if stated is None else stated
        return self._allowed[key]

    def _from_spec(self, key: Key, spec: Object) -> int:
        pods = [
            pod
            for pod_key, pod in self._store.objects["Pod"].items()
            if pod_key.namespace == key.namespace and selects_labels(spec["selector"], labels_of(pod))
        ]
        if spec.get("maxUnavailable") is None:
            needed = _scaled(spec.get("minAvailable") or 0, len(pods))
        else:
            needed = len(pods) - _scaled(spec["maxUnavailable"], len(pods))
        return max(sum(map(self._is_healthy, pods)) - needed, 0)

    def _is_healthy(self, pod: Object) -> bool:
        ready = condition_of(pod, "Ready")
        is_ready = ready["status"] == "True" if ready else self._store.instant_pods and bool(node_of(pod))
        return is_ready and not pod["metadata"].get("deletionTimestamp")


def _scaled(amount: int | str, total: int) -> int:
    return -(-int(amount.rstrip("%")) * total // 100) if isinstance(amount, str) else amount
