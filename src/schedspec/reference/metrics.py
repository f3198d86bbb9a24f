"""Counters, written out in Prometheus' text format."""

from collections import Counter

SCHEDULER = "kube-scheduler"
CONTROLLER_MANAGER = "kube-controller-manager"


class Metrics:
    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str, tuple[tuple[str, str], ...]]] = Counter()

    def count(self, component: str, name: str, amount: int = 1, /, **labels: str) -> None:
        self._counts[component, name, tuple(labels.items())] += amount

    def forget(self, component: str) -> None:
        self._counts = Counter({key: count for key, count in self._counts.items() if key[0] != component})

    def text(self, component: str) -> str:
        lines = []
        for (owner, name, labels), count in sorted(self._counts.items()):
            if owner == component:
                pairs = ",".join(f'{label}="{value}"' for label, value in sorted(labels))
                lines.append(f"{name}{{{pairs}}} {count}\n" if pairs else f"{name} {count}\n")
        return "".join(lines)
