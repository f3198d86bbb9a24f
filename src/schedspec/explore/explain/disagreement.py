"""Holds what a real scheduler wrote against what the model finds."""

import re
from collections.abc import Iterable

from schedspec.explore.explain.case import Case
from schedspec.explore.explain.explanation import KnownFault
from schedspec.explore.explain.held import claims_of
from schedspec.explore.explain.words import listed
from schedspec.reference.infos import fingerprint

_HISTOGRAM = re.compile(r"nodes are available: (.*?)\.(?: |$)")
_SAME = {
    r"untolerated taint|were unschedulable": "untolerated taint",
    r"affinity/selector|didn't satisfy plugin": "node affinity",
    r"CEL runtime error": "a selector's error",
    r"timed out trying": "timed out trying to allocate devices",
    r"Reservation\(s\)|no reservation": "no usable reservation",
    r"Insufficient (\S+) by node": r"Insufficient \1",
    r"binding (?:timeout|failed)": "resourceclaim not available on the node",
    r"asks for all devices": "asks for all devices from an unusable pool",
    r"exceeds the claim limit": "too many devices in one claim",
    r"constraint would not be satisfied": "a broken constraint",
}
# A cluster may have nodes that the model was not given, as beside a scenario's sandbox.
_OF_OTHER_NODES = {"untolerated taint", "node affinity"}


def _causes(message: str) -> set[str]:
    """Without counts, and without the wording that differs between releases."""
    histogram = _HISTOGRAM.search(message)
    causes = set()
    for part in re.split(r"(?:^|, )\d+ ", histogram[1]) if histogram else [message]:
        same = (
            match.expand(cause) for pattern, cause in _SAME.items() if (match := re.search(pattern, part))
        )
        causes.add(next(same, part))
    return causes - {""}


def failed_to_bind(message: str) -> bool:
    return bool(re.match(r"running (Reserve|Permit|PreBind|Bind) plugin", message))


def disagreement(real: str, model: str, outcome: str | None) -> str | None:
    """`outcome` is what the model would do with the pod, if not refuse it."""
    if outcome:
        return f"The scheduler refused it, but the model {outcome}."
    theirs, ours = _causes(real), _causes(model)
    if unshared := sorted(theirs - ours - (_OF_OTHER_NODES if theirs & ours else set())):
        causes = listed(f'"{cause}"' for cause in unshared)
        return f"Both refuse it, but the scheduler gives a cause that the model does not find: {causes}."
    return None


def fitting(case: Case, message: str, faults: Iterable[KnownFault]) -> list[KnownFault]:
    faults = [fault for fault in faults if re.search(fault.says, message)]
    specs = [each["spec"] for each in (case.object, *claims_of(case), *case.store.all("ResourceSlice"))]
    text = fingerprint(specs).decode() if faults else ""
    return [fault for fault in faults if all(f'"{word}"' in text for word in fault.involves)]
