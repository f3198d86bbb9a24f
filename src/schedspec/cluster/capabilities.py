"""What a target can do: its release, its schedulers, and which needs it meets."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from schedspec.cluster.needs import NEEDS
from schedspec.kube.objects import Object
from schedspec.kube.pods import DEFAULT_SCHEDULER
from schedspec.kube.releases.gates import Gates
from schedspec.kube.releases.versions import Version
from schedspec.schedulers.adapter import SchedulerAdapter
from schedspec.schedulers.kube import KubeScheduler
from schedspec.schedulers.registry import ADAPTERS, adapter_for, adapter_named, adapter_of


@dataclass(frozen=True)
class Capabilities:
    """Learnt from discovery, the binaries or the user's word, never by trying the behaviour under test."""

    target: str
    kubernetes: Version
    """The API server's release, which decides the layout of objects."""
    gates: Gates
    components: Mapping[str, str | None]
    """The version of each program, such as kube-scheduler and koord-scheduler; None where it is unknown."""
    extras: frozenset[str] = field(default_factory=frozenset)
    """The needs that are met, apart from those that depend on gates alone."""
    owned: bool = False
    """The run made this cluster, so exclusive scenarios may run on it."""
    scheduler_name: str = DEFAULT_SCHEDULER
    scheduler_kind: str = KubeScheduler.kind
    built_on: Version | None = None
    """The Kubernetes release inside the scheduler under test, if that is known."""
    turned_on: tuple[str, ...] = ()
    """The needs whose setup was applied when the cluster was started."""
    unclaimed: tuple[str, ...] = ()
    """Those of them that are features behind a gate which neither the release nor the user has turned on."""
    forbidden: Mapping[str, str] = field(default_factory=dict)
    """The kinds that the user may not both make and remove, each with the missing rights."""

    driver: str | None = None
    """Which of the components is the DRA driver under test."""

    @property
    def is_real(self) -> bool:
        return self.target != "reference"

    @cached_property
    def schedulers(self) -> tuple[SchedulerAdapter, ...]:
        """The scheduler under test, and then those that run beside it."""
        beside = (kind for kind, each in ADAPTERS.items() if each.need in self.extras)
        return (
            adapter_for(self.scheduler_kind, self.scheduler_name),
            *(adapter_for(kind) for kind in beside if kind != self.scheduler_kind),
        )

    def scheduler_for(self, needs: Collection[str] = ()) -> SchedulerAdapter:
        """The scheduler that gets the pods of a scenario with these needs."""
        return next((each for each in self.schedulers if each.need in needs), self.schedulers[0])

    def components_unused_by(self, needs: Collection[str]) -> list[str]:
        """The schedulers beside the one under test that get no pod of a scenario with these needs."""
        return [each.component for each in self.schedulers[1:] if each.need not in needs]

    def scheduler_named(self, name: str) -> SchedulerAdapter:
        return adapter_named(name, self.schedulers)

    def scheduler_of(self, obj: Object) -> SchedulerAdapter:
        """The one that a pod or Reservation asks for. It is in `schedulers` only if it runs here."""
        return adapter_of(obj, self.schedulers)

    def lacks(self, needs: Iterable[str]) -> list[str]:
        return [need for need in needs if not self._meets(need)]

    def _meets(self, name: str) -> bool:
        if (need := NEEDS.get(name)) and need.gates:
            return all(self.gates.get(gate) for gate in need.gates)
        return name in self.extras
