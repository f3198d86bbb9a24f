"""Whether a state can be completed at all. Free of the scheduler's order, it decides the hardest thing first."""

from collections import Counter
from collections.abc import Hashable

from schedspec.allocator.outcomes import OutOfEffortError
from schedspec.allocator.pruning.bits import lowest, members, union
from schedspec.allocator.pruning.model import Ask, Model, Tie
from schedspec.allocator.pruning.packing import measures
from schedspec.allocator.pruning.propagation import Plan, bound_by, propagate
from schedspec.allocator.pruning.state import State
from schedspec.allocator.pruning.symmetry import Symmetry, twin_asks, twin_requests, twin_ties


class Solver:
    def __init__(self, model: Model, effort: int) -> None:
        self._model, self.effort = model, effort
        self.symmetry = Symmetry(model)
        self.measures = list(measures(model))
        self._weights = [
            max((measure.weight(ask) for measure in self.measures), default=0) or 1 for ask in model.asks
        ]
        self._hopeless: set[Hashable] = set()
        self._failures: Counter[int] = Counter()

    def spend(self) -> None:
        self.effort -= 1
        if self.effort < 0:
            raise OutOfEffortError

    def complete(self, state: State, earlier: Plan) -> Plan | None:
        """A plan that serves every need, found sooner if it is much like `earlier`. The state is narrowed."""
        keys = []
        while True:
            self.spend()
            keys.append(state.key())
            guess = None if keys[-1] in self._hopeless else propagate(state, self.measures)
            if guess is None:
                self._hopeless.update(keys)
                return None
            plan = self.greedily(state, earlier | guess) if len(keys) == 1 else None
            if plan is None:
                plan = self._branch(state, earlier)
            if plan is not None:
                return plan

    def greedily(self, state: State, preferred: Plan) -> Plan | None:
        """One try with no going back: the preferred devices first, then the first that will do."""
        state, plan = state.copy(), {}
        masks, counts = state.masks, state.counts
        needs = sorted(state.needs.values(), key=lambda asks: -self._urgency(state, asks))
        for only_preferred in (True, False):
            for asks in needs:
                for ask in asks:
                    index = ask.index
                    allowed = preferred.get(index, 0) if only_preferred else -1
                    if not counts[index] or not state.within_limit(ask):
                        continue
                    while masks[index] & allowed and masks[index].bit_count() >= counts[index]:
                        device = lowest(masks[index] & allowed)
                        state.take(ask, device)
                        plan[index] = plan.get(index, 0) | 1 << device
                if not only_preferred and asks[0].request in state.needs:
                    return None
        return plan

    def _urgency(self, state: State, asks: list[Ask]) -> float:
        """High for a request that takes much and has little to choose from."""
        ease = 0.0
        for ask in asks:
            ease += state.masks[ask.index].bit_count() / (state.counts[ask.index] * self._weights[ask.index])
        return 1 / ease if ease else 0

    def _branch(self, state: State, earlier: Plan) -> Plan | None:
        """Tries one choice. If that fails, it is struck from the state with all that are like it."""
        asks = max(
            state.needs.values(),
            key=lambda asks: self._urgency(state, asks) * (1 + self._failures[asks[0].request]) ** ALPHA,
            default=None,
        )
        if asks is None:
            return {}
        ask = next((each for each in asks if each.index in earlier), asks[0])
        unsettled = [
            tie
            for tie in self._model.ties.values()
            if not tie.constraint.distinct and len(state.values[tie.index]) > 1 and bound_by(state, tie)
        ]
        if unsettled:
            plan = self._try_value(
                state, max(unsettled, key=lambda tie: self._tie_urgency(state, tie)), earlier
            )
        elif len(asks) > 1:
            plan = self._try_alternative(state, ask, earlier)
        else:
            plan = self._try_device(state, ask, earlier)
        self._failures[ask.request] += plan is None
        return plan

    def _tie_urgency(self, state: State, tie: Tie) -> float:
        return sum(state.counts[index] for index in tie.asks) / len(state.values[tie.index])

    def _try_value(self, state: State, tie: Tie, earlier: Plan) -> Plan | None:
        groups, preferred = state.values[tie.index], union(earlier.get(index, 0) for index in tie.asks)
        group = next((each for each in groups if each & preferred), groups[0])
        child = state.copy()
        child.settle(tie, (group,))
        if (plan := self.complete(child, earlier)) is None:
            alike = self.symmetry.orbit(state, lowest(group)) if tie.attribute.is_scalar else 0
            others = tuple(each for each in groups if each != group and not each & alike)
            for twin in list(twin_ties(state, tie)):
                state.settle(twin, others)
        return plan

    def _try_alternative(self, state: State, ask: Ask, earlier: Plan) -> Plan | None:
        child = state.copy()
        child.keep(ask.request, [ask])
        if (plan := self.complete(child, earlier)) is None:
            position = state.needs[ask.request].index(ask)
            for twin in twin_requests(state, ask.request):
                state.keep(twin, [each for at, each in enumerate(state.needs[twin]) if at != position])
        return plan

    def _try_device(self, state: State, ask: Ask, earlier: Plan) -> Plan | None:
        mask = state.masks[ask.index]
        device = lowest(mask & earlier.get(ask.index, 0) or mask)
        child = state.copy()
        child.take(ask, device)
        if (plan := self.complete(child, earlier)) is not None:
            return plan | {ask.index: plan.get(ask.index, 0) | 1 << device}
        self.strike(state, ask, device)
        return None

    def strike(self, state: State, ask: Ask, device: int) -> None:
        """Records that the ask cannot have the device, and all that follows by symmetry."""
        twins = twin_asks(state, ask) if len(state.needs[ask.request]) == 1 else [ask.index]
        state.narrow(twins, ~self.symmetry.orbit(state, device))



ALPHA = 0
