"""The points at which a scheduling attempt can be made to fail."""

from enum import Enum
from typing import NamedTuple

FAULT_MESSAGE = "fault injected by schedspec"


class FaultPoint(Enum):
    """Each value is how a scenario names the point."""

    RESERVE = "the last Reserve plugin"
    CLAIM_CREATE = "creating a claim"
    CLAIM_STATUS = "writing a claim's allocation"
    POD_CLAIM_STATUS = "recording a pod's extended-resource claim"
    POD_ANNOTATE = "annotating a pod"
    BIND = "binding a pod"


class Fault(NamedTuple):
    """Fails with FAULT_MESSAGE, for the pods or claims in `namespace` whose names start with `prefix`."""

    point: FaultPoint
    namespace: str
    prefix: str
