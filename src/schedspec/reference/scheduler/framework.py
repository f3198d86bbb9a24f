"""The scheduling framework's extension points, in the order in which an attempt meets them.

A plugin inherits from each point that it takes part in, and registers itself with `registry.register_plugin`.
Profiles that give it the same arguments share one instance.

`pod_fields`, `sign`, `cheap`, `gives_hints`, `stands_alone`, `reads_node_only`, `labels_read`, `nodes_read`,
`nodes_restored`, `ScreenPlugin`, `ArrayFilter` and `ArrayScore` only save time. A plugin is right without them.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import msgspec

from schedspec.kube.objects import Object
from schedspec.reference.scheduler.infos import NodeInfo, PodInfo
from schedspec.reference.scheduler.status import Cause, Status

if TYPE_CHECKING:
    from schedspec.reference.scheduler.handle import Handle
    from schedspec.reference.scheduler.node_arrays import Array, Mask, NodeArrays

MAX_SCORE = 100
_FEW_NAMES = 64


def few_names(groups: Iterable[Collection[str]]) -> set[str] | None:
    """For `nodes_read`: all these names, unless they are too many to save time."""
    listed = list(groups)
    return set().union(*listed) if sum(map(len, listed)) <= _FEW_NAMES else None


class PluginArgs(msgspec.Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """The base of a plugin's typed arguments. The field `ignored_resources` is `ignoredResources` in a profile."""


class CycleState(dict[str, Any]):
    """Each plugin's state for one attempt, under the plugin's name. A PreFilter may also set the fields below."""

    node_names: Collection[str] | None = None
    """Set through `narrow`."""
    narrowed_by: tuple[str, ...] = ()
    narrowed_for: Cause | None = None
    """The cause that the first of those plugins gave."""
    candidates: Collection[str] | None = None
    """No other node can pass the Filters. Unlike `narrow`, this changes no message."""
    preferred_nodes: tuple["ScorePlugin", Collection[str]] | None = None
    """A plugin, and the only nodes that it may score above 0. If its weight decides, they are searched first."""
    supplied: frozenset[str] = frozenset()
    """Extended resources that DRA supplies on any node that has none of them allocatable."""
    restored_pods: Iterable[PodInfo] = ()
    """The pods that `restore` takes off their nodes, which affinity and spread then do not count."""
    exhaustive = False
    """A Filter may end in an error, so a large cluster must be searched as widely as upstream would."""

    def narrow(self, plugin: str, node_names: Collection[str], cause: Cause | None = None) -> None:
        """Upstream's PreFilterResult: all other nodes "didn't satisfy plugin(s) [plugin]"."""
        earlier = self.node_names
        self.node_names = node_names if earlier is None else {n: None for n in earlier if n in node_names}
        self.narrowed_for = self.narrowed_for or cause
        self.narrowed_by += (plugin,)


class Observer:
    """The base of plugins, controllers and shared caches: an informer with no lag.

    All that an observer knows must follow from what it is told, in whatever order and direction: a restart
    tells a new one of every object, and the end of a trial plays the changes backwards.
    """

    watches: tuple[str, ...] = ()
    pod_fields: Collection[str] = ()
    """If given, a pod with none of these is not observed, and PreFilter counts as SKIP. See `ByPodFields`."""

    def __init__(self, handle: "Handle") -> None:
        """Ask for shared state here, with `handle.shared`. A subclass need not call this."""
        self.handle = handle

    def observe(self, old: Object | None, new: Object | None) -> None:
        """Called within each write of a watched kind. It must not write: `Handle.defer` does that later.

        Queueing hints go here, as calls of `handle.queue.wake`.
        """


class Plugin(Observer, ABC):
    name: ClassVar[str]
    part_of: ClassVar[str | None] = None
    """The name of a plugin with which this one is turned on and off, where upstream has one for both."""
    args_type: ClassVar[type[PluginArgs] | None] = None
    """If set, the constructor takes an instance of it after the handle."""
    gives_hints: ClassVar[bool] = False
    """It calls `handle.queue.wake` itself. If not, `DefaultHints` retries the pods that it refused."""
    reads_notes_of: ClassVar[tuple[str, ...]] = ()
    """For a plugin that scores: the others whose Filter must have run on a node first, as it reads their state."""
    reads_node_only: ClassVar[bool] = False
    """Under one signature, its verdict and raw score depend on nothing but the Node object."""
    stands_alone: ClassVar[bool] = False
    """For a Filter that is not cheap: unless one of `reads_notes_of` filters too, its own signature decides."""

    def sign(self, state: CycleState, pod: PodInfo) -> Hashable | None:
        """Called after PreFilter. Pods with equal signatures get the same view, verdict and raw score for a
        node until its pods or its Node change, or it is given to `handle.cache.touch`. None promises nothing.
        """
        return None

    def labels_read(self, state: CycleState, pod: PodInfo) -> Collection[str] | None:
        """Nodes that are equal in these labels get the same verdict and raw score. None promises nothing."""
        return None

    def nodes_read(self, state: CycleState, pod: PodInfo) -> Collection[str] | None:
        """All nodes but these get the same verdict and raw score. None promises nothing."""
        return None


class ReservePodSource(Plugin):
    """Lets another kind, such as Reservation, be scheduled as a pod that exists only in the scheduler.

    The plugin puts this reserve pod in `handle.queue` while it is pending, and in the cache once it is placed.
    """

    kind: ClassVar[str]

    @staticmethod
    @abstractmethod
    def to_reserve_pod(obj: Object) -> PodInfo:
        """`PodInfo.of(a pod made up for it, key_of(obj))`, with no `node_name` until it is placed."""

    @abstractmethod
    def report_failure(self, pod: PodInfo, reason: str, message: str) -> None:
        """Writes what a real pod would get as its PodScheduled condition. The framework sends the event."""


class PreEnqueuePlugin(Plugin):
    @abstractmethod
    def pre_enqueue(self, pod: PodInfo) -> Status | None:
        """A Status holds the pod, with no condition or event, until this plugin wakes it."""


class QueueSortPlugin(Plugin):
    @abstractmethod
    def sort_key(self, pod: PodInfo) -> Any:
        """The pod with the lowest key is tried first; of equal ones, the oldest. Read when a pod becomes active."""


class PreFilterPlugin(Plugin):
    @abstractmethod
    def pre_filter(self, state: CycleState, pod: PodInfo) -> Status | None:
        """SKIP leaves the plugin out from here to Score. It must change nothing but `state`."""


class RestorePlugin(Plugin):
    @abstractmethod
    def restore(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> NodeInfo:
        """The node as every Filter and Score is to see it for this pod: `node` itself, or a changed clone."""

    def nodes_restored(self, state: CycleState, pod: PodInfo) -> Collection[str] | None:
        """`restore` changes no other node. None promises nothing."""
        return None


class FilterPlugin(Plugin):
    cheap: ClassVar[bool] = False
    """It is quick and writes nothing to `state`. Any other Filter is asked about as few nodes as possible,
    and always, in the same attempt, about the node that is chosen."""

    @abstractmethod
    def filter(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> Status | None:
        """It must change nothing but `state`."""


class NoArraysError(Exception):
    """Arrays cannot give the exact answer for this pod, so the search goes node by node."""


class ArrayFilter(FilterPlugin):
    """Lets the search filter all nodes at once. Its Filter must write nothing to `state`."""

    @abstractmethod
    def verdict_keys(self, state: CycleState, pod: PodInfo, nodes: "NodeArrays") -> "Sequence[Array | Mask]":
        """Nodes that are equal in all these arrays get the same verdict, so Filter runs on one of them."""


class ScreenPlugin(Plugin):
    """A quick test that rules out nodes before a costly Filter, even when every pod's signature is different."""

    @abstractmethod
    def sign_screen(self, state: CycleState, pod: PodInfo) -> Hashable:
        """As `sign`, for `screen` alone. The fewer values it takes, the better. None if every node passes."""

    @abstractmethod
    def screen(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> bool:
        """False only if Filter is sure to reject the node, with the same Status as all other such nodes."""


class PreFilterExtensions(Plugin):
    """Lets preemption and nomination try a node with other pods. `node` is already changed.

    The state is not copied: each call is later undone by its opposite.
    """

    @abstractmethod
    def add_pod(self, state: CycleState, pod: PodInfo, added: PodInfo, node: NodeInfo) -> None: ...

    @abstractmethod
    def remove_pod(self, state: CycleState, pod: PodInfo, removed: PodInfo, node: NodeInfo) -> None: ...


class RecheckPlugin(PreFilterExtensions):
    """A PreFilter whose refusal ends if certain pods go, as a quota's does. It runs after the others."""

    @abstractmethod
    def recheck(self, state: CycleState, pod: PodInfo) -> Status | None:
        """PreFilter's verdict after the calls of `add_pod` and `remove_pod` so far."""


class VictimPlugin(Plugin):
    @abstractmethod
    def protects(self, state: CycleState, preemptor: PodInfo, victim: PodInfo) -> bool:
        """Whether a pod of lower priority is spared. Reserve pods always are."""


class PostFilterPlugin(Plugin):
    @abstractmethod
    def post_filter(self, state: CycleState, pod: PodInfo, statuses: Mapping[str, Status]) -> Status | None:
        """No node fits. It may write. Its reasons join the message; success or UNRESOLVABLE ends the phase.

        The pod is back in the queue by now, so a hint for one of these writes wakes it. A signed plugin's
        rejections may be remembered ones, of which `state` knows nothing.
        """


class ScorePlugin(Plugin):
    def pre_score(self, state: CycleState, pod: PodInfo) -> Status | None:
        """SKIP when all nodes would score the same, which saves much. It runs before any Filter."""
        return None

    @abstractmethod
    def score(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> int:
        """From 0 to MAX_SCORE, unless normalized. This plugin's own Filter has just passed the node."""


class ArrayScore(ScorePlugin):
    @abstractmethod
    def scores(self, state: CycleState, pod: PodInfo, nodes: "NodeArrays", rows: "Array") -> "Array":
        """Exactly what `score` gives for each of these nodes. It may raise NoArraysError."""


class NormalizePlugin(ScorePlugin):
    def normalize(self, state: CycleState, scores: Sequence[int]) -> Sequence[int]:
        """Scales the raw scores of the nodes that fit. Repeats may have been left out."""
        highest = max(scores)
        return [MAX_SCORE * score // highest for score in scores] if highest else scores


class ReservePlugin(Plugin):
    @abstractmethod
    def reserve(self, state: CycleState, pod: PodInfo, node_name: str) -> Status | None:
        """The pod already counts on the node. Called even after SKIP, when `state` has no note."""

    @abstractmethod
    def unreserve(self, state: CycleState, pod: PodInfo, node_name: str) -> None:
        """Runs for every plugin, last first, when a Reserve or anything after it fails, or the pod goes.

        So it must be idempotent, and harmless where `reserve` never ran.
        """


class PermitPlugin(Plugin):
    @abstractmethod
    def permit(self, state: CycleState, pod: PodInfo, node_name: str) -> Status | None:
        """None lets the pod go on, and a refusal unreserves it. Called even after SKIP.

        After `wait(seconds)` the pod keeps its place on the node while other pods are tried. The plugin finds
        it in `handle.waiting_pods`, to allow or reject it. When the time is up, it is rejected.
        """


class PreBindPlugin(Plugin):
    @abstractmethod
    def pre_bind(self, state: CycleState, pod: PodInfo, node_name: str) -> Status | None:
        """After `wait(seconds)` it is called again that much later, while other pods go on.

        An ApiError, here or in Reserve or Bind, counts as an error Status.
        """


class BindPlugin(Plugin):
    @abstractmethod
    def bind(self, state: CycleState, pod: PodInfo, node_name: str) -> Status | None:
        """SKIP passes the pod to the next binder."""
