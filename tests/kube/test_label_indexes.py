from random import Random

import pytest

from schedspec.kube.label_indexes import LabelIndex, SelectorIndex
from schedspec.kube.objects import Key
from schedspec.kube.selectors import selects_labels


def random_labels(random):
    return {label: random.choice("xyz") for label in random.sample("abc", random.randint(0, 3))}


def random_query(random):
    expressions = [
        {"key": label, "operator": random.choice(["In", "NotIn"]), "values": random.choices("xyz", k=2)}
        for label in random.sample("abc", random.randint(0, 2))
    ]
    selector = {"matchLabels": dict(list(random_labels(random).items())[:1]), "matchExpressions": expressions}
    return selector, random.choice([None, ["one"], ["one", "two", "one"]])


def selects(query, namespace, labels):
    return selects_labels(query[0], labels) and (query[1] is None or namespace in query[1])


@pytest.mark.parametrize("seed", range(3))
def test_the_indexes_miss_nothing_and_name_nothing_twice_as_things_change(seed):
    random, items, queries, asked, found = Random(seed), {}, {}, 0, 0
    objects, selectors = LabelIndex(items, lambda item: item[1:]), SelectorIndex()
    for _ in range(300):
        key = Key("Pod", None, str(random.randrange(30)))
        old, new = items.pop(key, None), (key, random.choice(["one", "two", "six"]), random_labels(random))
        if random.random() < 0.8:
            items[key], queries[key] = new, random_query(random)
            selectors.put(key, key, *queries[key])
        elif queries.pop(key, None):
            selectors.remove(key)
        objects.changed(key, old, items.get(key))
        query = random_query(random)
        narrowed = list(objects.perhaps_selected(*query))
        exact = sorted(item[0] for item in narrowed if selects(query, *item[1:]))
        assert exact == sorted(name for name, item in items.items() if selects(query, *item[1:]))
        selecting = {name for name, each in queries.items() if selects(each, *new[1:])}
        assert selecting <= selectors.perhaps_selecting(*new[1:]).keys() <= queries.keys()
        asked, found = asked + len(items), found + len(narrowed)
    assert found < asked / 2
