"""What running one case has shown."""

import math
from dataclasses import dataclass, field

from schedspec.fuzz.answers import Answer, Question
from schedspec.fuzz.cases import Case
from schedspec.fuzz.checks.judging import ModelDifference
from schedspec.kube.objects import Object
from schedspec.steps import Step


@dataclass
class CaseResult:
    case: Case
    steps: list[Step] = field(default_factory=list)
    """The steps that ran, with a Then for each outcome that agreed."""
    agreed: list[tuple[Question, Answer]] = field(default_factory=list)
    difference: ModelDifference | None = None
    last_state: list[Object] = field(default_factory=list)
    """The objects before the last move, followed by those that the move wrote."""
    moves: int = 0
    """How many moves were started."""
    objects: list[Object] = field(default_factory=list)
    """Every state of every object, if there is a difference."""
    invalid: str | None = None
    """Why the case cannot run. Shrinking can remove an object that a later move needs."""
    undecided: bool = False
    """It ended early, because the target could not tell what becomes of a pod. A real one may still tell."""
    waiting_since: float = math.inf
    """After a crash: the revision of the pod or Reservation that had no verdict yet."""
    arrivals: list[bool] = field(default_factory=list)
    """For each pod that was judged together with others, and found right: whether it was placed."""

    @property
    def crashed(self) -> bool:
        return self.difference is not None and self.difference.symptom == "crash"
