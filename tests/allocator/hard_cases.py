"""Claims on which a plain search explodes. The benchmarks time them, and the tests check their answers."""

from random import Random
from typing import NamedTuple

from tests.allocator.making import GPU_CLASS, ask, claim, device, different, pool, same

# An A100's partitions: compute units, memory slices, and the slices at which each may start.
PROFILES = {
    "1g": (1, 1, range(7)),
    "2g": (2, 2, (0, 2, 4)),
    "3g": (3, 4, (0, 4)),
    "4g": (4, 4, (0,)),
    "7g": (7, 8, (0,)),
}


class HardCase(NamedTuple):
    claims: list
    objects: list
    fits: bool | None
    """Known by counting or by construction, if at all."""


def case(claims, members, fits, counters=None):
    named = [each | {"metadata": {"name": f"c{index}"}} for index, each in enumerate(claims)]
    return HardCase(named, [GPU_CLASS, *pool(members, counters)], fits)


def numbered(count, **periods):
    """Devices with an index `i`, and attributes that step up every so many devices."""
    return [
        device(f"d{i}", i=i, **{name: i // every for name, every in periods.items()}) for i in range(count)
    ]


def partitioned(gpus):
    members = [
        device(
            f"g{gpu}-{profile}-{start}",
            draws={f"g{gpu}": {"compute": compute} | {f"slice{at}": 1 for at in range(start, start + width)}},
            profile=profile,
            parent=gpu,
        )
        for gpu in range(gpus)
        for profile, (compute, width, starts) in PROFILES.items()
        for start in starts
    ]
    return members, {f"g{gpu}": {"compute": 7} | {f"slice{at}": 1 for at in range(8)} for gpu in range(gpus)}


def partitions(counts, fits, gpus=8):
    members, counters = partitioned(gpus)
    return case(
        [claim(ask(count, f'it.profile == "{name}"')) for name, count in counts], members, fits, counters
    )


def shares(sizes, rooms, fits):
    members = [device(f"d{at}", shared=True, capacity={"memory": room}) for at, room in enumerate(rooms)]
    return case([claim(*(ask(capacity={"memory": size}) for size in sizes))], members, fits)


def overlapping(pairs, count, fits):
    """Each device needs two unit counters."""
    members = [device(f"d{at}", draws={"links": {f"c{a}": 1, f"c{b}": 1}}) for at, (a, b) in enumerate(pairs)]
    return case([claim(ask(count))], members, fits, {"links": {f"c{at}": 1 for at in range(32)}})


def among(indices):
    return f"it.i in {sorted(indices)}"


def designed_cases():
    grid = [(row, column) for row in range(12) for column in range(12) if row < 6 or column < 5]
    gpus, counters = partitioned(8)
    on_one_gpu = claim(
        ask(1, 'it.profile == "3g"'), ask(1, 'it.profile == "2g"'), constraints=[same("parent")]
    )
    triangles = [(3 * at + a, 3 * at + b) for at in range(10) for a, b in ((0, 1), (1, 2), (0, 2))]
    tainted = {"taints": [{"key": "broken", "effect": "NoSchedule"}]}
    return {
        "32 of 31": case([claim(ask(32))], numbered(31), False),
        "32 requests on 31": case([claim(*[ask()] * 32)], numbered(31), False),
        "33 claims on 32": case([claim(ask())] * 33, numbered(32), False),
        "24 of 32, 9 tainted": case(
            [claim(ask(24))], [device(f"d{i}", fields=tainted if i < 9 else {}) for i in range(32)], False
        ),
        "24 with admin access on 23": case(
            [claim(ask(8)), claim(*[ask(2, adminAccess=True)] * 12)], numbered(23), False
        ),
        "late failure": case([claim(ask(16), ask(1, "it.i > 99"))], numbered(64), False),
        "late conflict": case([claim(ask(16), ask(3, "it.i < 5"), ask(3, "it.i < 5"))], numbered(64), False),
        "leave the low 16": case([claim(ask(16), ask(16, "it.i < 16"))], numbered(32), True),
        "leave what All needs": case([claim(ask(16), ask("all", "it.i < 16"))], numbered(32), True),
        "staircase of selectors": case(
            [claim(*(ask(1, f"it.i < {32 - at}") for at in range(32)))], numbered(32), True
        ),
        "every group one short": case(
            [claim(ask(16), constraints=[same("numa")])], numbered(120, numa=15), False
        ),
        "only the last group will do": case(
            [claim(ask(8), ask(8), constraints=[same("numa")])],
            [device(f"d{i}", numa=min(i // 15, 7)) for i in range(121)],
            True,
        ),
        "9 matched claims on 8 groups": case(
            [claim(ask(3), constraints=[same("numa")])] * 9, numbered(40, numa=5), False
        ),
        "matched claims that must pair up": case(
            [claim(ask(size), constraints=[same("numa")]) for size in [3] * 6 + [5] * 6],
            numbered(48, numa=8),
            True,
        ),
        "13 distinct of 12 values": case(
            [claim(ask(13), constraints=[different("numa")])], numbered(96, numa=8), False
        ),
        "distinct rows and columns": case(
            [claim(ask(12), constraints=[different("row"), different("column")])],
            [device(f"d{row}-{column}", row=row, column=column) for row, column in grid],
            False,
        ),
        "distinct within a match": case(
            [claim(*[ask()] * 9, constraints=[same("numa"), different("switch")])],
            numbered(128, numa=32, switch=4),
            False,
        ),
        "overlapping neighbours": overlapping([(at, at + 1) for at in range(30)], 16, False),
        "overlapping triangles": overlapping(triangles, 11, False),
        "one counter too small": case(
            [claim(ask(20))],
            [device(f"d{i}", draws={"power": {"watts": 100 + i}}) for i in range(64)],
            False,
            {"power": {"watts": 2189}},
        ),
        "partitions, one too many": partitions([("2g", 25)], False),
        "partitions, compute one short": partitions([("1g", 9), ("2g", 12), ("3g", 8)], False),
        "partitions, small ones first": partitions([("1g", 8), ("2g", 8), ("4g", 8)], True),
        "partitions, whole GPUs last": partitions([("1g", 10), ("2g", 3), ("3g", 4), ("7g", 4)], True),
        "partitions matched by GPU": case([on_one_gpu] * 9, gpus, False, counters),
        "25 shares where 24 fit": shares([26 + at % 7 for at in range(25)], [100] * 8, False),
        "shares one unit over": shares([*range(10, 30), 11], [100] * 4, False),
        "shares, small ones first": shares([20] * 8 + [30] * 8 + [50] * 8, [100] * 8, True),
        "alternatives, all one short": case(
            [claim(*[[ask(1, f"it.i % 8 == {at}") for at in range(8)]] * 25)], numbered(24), False
        ),
        "alternatives of two sizes": case(
            [claim(*[[ask(2, "it.i < 9"), ask(3, "it.i >= 9")]] * 10)], numbered(26), False
        ),
        "only the last alternatives fit": case(
            [claim(*[[ask(count) for count in (4, 3, 2, 1)]] * 12), claim(ask(12))], numbered(24), True
        ),
    }


def _random_selectors(random):
    count = random.randint(16, 32)
    asks = [ask(1, among(random.sample(range(count), random.randint(2, count // 2)))) for _ in range(count)]
    return case([claim(*asks)], numbered(count), None)


def _random_groups(random):
    groups, size = random.randint(4, 8), random.randint(6, 8)
    members = [each for each in numbered(groups * size, numa=size) if random.random() < 0.9]
    sizes = _nearly(random, len(members), lambda: random.randint(2, 5))
    return case([claim(ask(count), constraints=[same("numa")]) for count in sizes], members, None)


def _random_distinct(random):
    count = random.randint(6, 12)
    members = [
        device(f"d{i}", i=i, row=random.randrange(count), column=random.randrange(count + 1))
        for i in range(3 * count)
    ]
    asks = [ask(1, f"it.i % 5 != {random.randrange(5)}") for _ in range(count)]
    return case([claim(*asks, constraints=[different("row"), different("column")])], members, None)


def _random_partitions(random):
    gpus = random.choice([4, 8])
    units = _nearly(random, 7 * gpus - random.randrange(4), lambda: random.choice([1, 1, 2, 2, 3, 3, 4, 7]))
    return partitions([(f"{size}g", units.count(size)) for size in dict.fromkeys(units)], None, gpus)


def _random_shares(random):
    rooms = [80] * random.randint(4, 8)
    return shares(_nearly(random, sum(rooms), lambda: random.randint(10, 45))[:32], rooms, None)


def _random_alternatives(random):
    kinds, each = random.randint(3, 6), random.randint(4, 6)

    def alternatives():
        return [ask(random.randint(1, 4), f"it.kind == {kind}") for kind in random.sample(range(kinds), 3)]

    return case(
        [claim(*(alternatives() for _ in range(kinds * each // 2)))], numbered(kinds * each, kind=each), None
    )


def _random_mixture(random):
    def request():
        where = random.choice([None, f"it.i % 3 != {random.randrange(3)}", f"it.i < {random.randint(8, 32)}"])
        return ask(random.randint(1, 3), where)

    constraints = [
        [],
        [same("numa")],
        [different("switch")],
        [same("numa"), different("switch")],
        [same("switch")],
    ]
    claims = [
        claim(
            request(),
            random.choice([request(), [request(), request()]]),
            constraints=random.choice(constraints),
        )
        for _ in range(random.randint(6, 9))
    ]
    return case(claims, numbered(32, numa=16, switch=4), None)


def _nearly(random, total, draw):
    """Random sizes that add up to just under the total."""
    sizes = []
    while sum(sizes) + (size := draw()) <= total:
        sizes.append(size)
    return sizes


FAMILIES = {
    "selectors": _random_selectors,
    "match groups": _random_groups,
    "distinct": _random_distinct,
    "partitions": _random_partitions,
    "shares": _random_shares,
    "alternatives": _random_alternatives,
    "mixture": _random_mixture,
}


def random_cases(family, seeds):
    return [FAMILIES[family](Random(seed)) for seed in seeds]
