"""What a ResourceClaim holds, and for whom."""

from schedspec.kube.objects import Object, dig


def allocation_results(claim: Object) -> list[Object]:
    return dig(claim, "status", "allocation", "devices", "results") or []


def consumers_of(claim: Object | None) -> list[Object]:
    return dig(claim, "status", "reservedFor") or []


def consumer_names(claim: Object | None) -> set[str]:
    return {consumer["name"] for consumer in consumers_of(claim)}
