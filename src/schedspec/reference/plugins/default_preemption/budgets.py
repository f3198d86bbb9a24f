"""PodDisruptionBudgets, as preemption reads them."""

from collections.abc import Iterable

from schedspec.kube.label_indexes import SelectorIndex
from schedspec.kube.objects import Key, Object, dig, key_of
from schedspec.kube.selectors import selects_labels
from schedspec.reference.scheduler.framework import Observer
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import PodInfo


class Budgets(Observer):
    watches = ("PodDisruptionBudget",)

    def __init__(self, handle: Handle) -> None:
        self._store = handle.store
        self._budgets: SelectorIndex[Key, Object] = SelectorIndex()

    def observe(self, old: Object | None, new: Object | None) -> None:
        key, selector = key_of(new or old or {}), dig(new, "spec", "selector") or {}
        self._budgets.remove(key)
        # To preemption, an empty selector covers nothing.
        if new and any(selector.values()):
            self._budgets.put(key, new, selector, [key.namespace or ""])

    def violators(self, pods: Iterable[PodInfo]) -> list[PodInfo]:
        """The pods whose eviction, in this order, would violate a budget."""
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
        """Counts an eviction in a status that came from a server, as the disruption controller would."""
        for key in map(key_of, self._covering(victim)):
            if allowed := self._allowance(key):
                self._store.patch(key, {"status": {"disruptionsAllowed": allowed - 1}})

    def _covering(self, pod: PodInfo) -> list[Object]:
        if not (pod.labels and self._budgets):
            return []
        return [
            budget
            for budget in self._budgets.perhaps_selecting(pod.namespace, pod.labels).values()
            if selects_labels(budget["spec"]["selector"], pod.labels)
            and pod.key.name not in (dig(budget, "status", "disruptedPods") or ())
        ]

    def _allowance(self, key: Key) -> int:
        return dig(self._store.get(key), "status", "disruptionsAllowed") or 0
