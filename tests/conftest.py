import pytest

from schedspec.targets.opening import open_target
from schedspec.targets.settings import TargetSettings


@pytest.fixture(scope="session", autouse=True)
def no_cluster_of_the_user(tmp_path_factory):
    """No test sees the user's kubeconfig, or a cluster that they keep with `schedspec up`."""
    empty = tmp_path_factory.mktemp("no-cluster")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KUBECONFIG", str(empty / "kubeconfig"))
        patch.setenv("XDG_STATE_HOME", str(empty))
        for name in ("SCHEDSPEC_TARGET", "SCHEDSPEC_CONTEXT", "SCHEDSPEC_KUBECONFIG"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def local_settings(no_cluster_of_the_user):
    """They honour SCHEDSPEC_KUBE_BIN, SCHEDSPEC_KUBE_VERSION and SCHEDSPEC_KOORD_SCHEDULER."""
    return TargetSettings.from_environment(target="local")


@pytest.fixture(scope="session")
def local_target(local_settings):
    with open_target(local_settings, fresh=True) as target:
        yield target


@pytest.fixture(scope="session")
def koordinator_target(local_target):
    if local_target.capabilities.lacks(["koordinator"]):
        pytest.skip("no koord-scheduler: put it on PATH or set SCHEDSPEC_KOORD_SCHEDULER")
    return local_target
