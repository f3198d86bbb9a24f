import weakref

from schedspec.kube.memory import collector_paused


class Model:
    def __init__(self):
        self.itself, self.parts = self, [[] for _ in range(150_000)]


def test_models_that_are_dropped_do_not_pile_up(monkeypatch):
    monkeypatch.setattr("schedspec.kube.memory._unwalked", [])
    models = weakref.WeakSet()
    for _ in range(12):
        with collector_paused():
            models.add(Model())
    assert len(models) <= 5
