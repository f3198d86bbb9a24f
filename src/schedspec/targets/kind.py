"""`kind`: a new kind cluster, under a name of its own and with a kubeconfig of its own."""

import secrets
import sys
from pathlib import Path

import yaml

from schedspec.cluster.apiserver import ApiServerCluster
from schedspec.cluster.polling import comes_true
from schedspec.cluster.timeouts import TIMEOUTS
from schedspec.errors import InputError, TargetError
from schedspec.kube.gates import Gates, parse_gates
from schedspec.kube.objects import Object, condition_of
from schedspec.kube.pods import DEFAULT_SCHEDULER
from schedspec.kube.versions import Version
from schedspec.targets import koordinator
from schedspec.targets.chart import install_chart, scheduler_image
from schedspec.targets.containers import container_engine, has_image, output_of
from schedspec.targets.credentials import KUBECONFIG, write_certificates
from schedspec.targets.fetching import announcing, tool
from schedspec.targets.folder import Folder
from schedspec.targets.gate_flags import (
    changed_gates,
    fitted_gates,
    require_rules_served,
    watched_rule_version,
)
from schedspec.targets.programs import (
    CONTROLLER_MANAGER,
    KOORD_SCHEDULER,
    KUBE_SCHEDULER,
    ProgramSpec,
    start_together,
)
from schedspec.targets.releases import DEFAULT_RELEASE
from schedspec.targets.schedulers import scheduler_under_test
from schedspec.targets.settings import TargetSettings
from schedspec.targets.site import Site, common_gates, image_release, served_extras

FORK_NAME = "scheduler-under-test"

_LONGEST_CREATION = 1200
_ENGINE_VARIABLES = (
    "PATH",
    "HOME",
    "XDG_",
    "DOCKER_",
    "CONTAINER",
    "KIND_",
    "DBUS_",
    "SSH_AUTH_SOCK",
    "PYTHON",
)


def start_kind(folder: Folder, settings: TargetSettings) -> Site:
    image, version = node_image(settings)
    gates = fitted_gates(version, parse_gates(settings.feature_gates or ""))
    scheduler, built_on = _scheduler(folder, settings, version, gates)
    versions = dict.fromkeys(("kube-apiserver", CONTROLLER_MANAGER), version) | {KUBE_SCHEDULER: built_on}
    programs = [scheduler, ProgramSpec(CONTROLLER_MANAGER, port=10257)]
    if koord := koordinator.binary_at_hand(settings):
        versions[KOORD_SCHEDULER] = release = koordinator.koordinator_release(settings, koord)
        programs.append(koordinator.koordinator_program(folder, koord, release, version))

    kind = _Kind(folder, settings)
    rules = {watched_rule_version(version, gates), watched_rule_version(built_on or version, scheduler.gates)}
    kind.create(image, kind_config(version, gates, {*filter(None, rules)}))
    cluster = ApiServerCluster.connect(folder.path / KUBECONFIG, f"kind-{kind.name}")
    _await_nodes(cluster, image, version)
    require_rules_served(built_on or version, scheduler.gates, cluster.served_versions("DeviceTaintRule"))
    versions = {name: cluster.version() if known is version else known for name, known in versions.items()}
    if koord:
        koordinator.install_kinds(cluster)
    elif settings.koordinator_version:
        versions[KOORD_SCHEDULER] = release = Version.parse(settings.koordinator_version)
        if has_image(own_image := scheduler_image(settings, release)):
            kind.drive("load", own_image)
        programs.append(install_chart(folder, cluster, settings, release, version))
    write_certificates(folder)
    start_together(folder, [program for program in programs if program.command])
    extras = ["restart", "metrics", "kubelet", *served_extras(cluster, built_on or version, scheduler.gates)]
    cluster.close()
    return Site(
        target="kind",
        kubeconfig=str(folder.path / KUBECONFIG),
        context=f"kind-{kind.name}",
        kubernetes=str(versions["kube-apiserver"]),
        gates=common_gates(gates, scheduler.gates),
        components={name: known and str(known) for name, known in versions.items()},
        extras=[*extras, "koordinator"] if KOORD_SCHEDULER in versions else extras,
        scheduler_name=str(scheduler.scheduler_name),
        folder=str(folder.path),
        programs=programs,
    )


def node_image(settings: TargetSettings) -> tuple[str, Version]:
    """The release must be known beforehand, since a gate that it lacks stops its API server."""
    if not settings.kind_image:
        release = (settings.kube_version or DEFAULT_RELEASE).removeprefix("v")
        if release.count(".") == 1:
            raise InputError(f"kind's images are named by patch release: write {release}.0, not {release}")
        return f"kindest/node:v{release}", Version.parse(release)
    version = (
        Version.parse(settings.kube_version) if settings.kube_version else image_release(settings.kind_image)
    )
    if not version:
        raise InputError(f"the tag of {settings.kind_image} is no release; state it with --kube-version")
    return settings.kind_image, version


def kind_config(version: Version, gates: Gates, api_versions: set[str]) -> Object:
    config: Object = yaml.safe_load((koordinator.MANIFESTS / "kind-config.yaml").read_bytes())
    runtime = dict.fromkeys(sorted(api_versions), "true")
    return config | {"featureGates": changed_gates(version, gates), "runtimeConfig": runtime}


class _Kind:
    def __init__(self, folder: Folder, settings: TargetSettings) -> None:
        output_of(container_engine(), "ps")
        self.folder, self.binary = folder, tool("kind", settings.conda_channel)
        self.name = f"schedspec-{secrets.token_hex(4)}"

    def create(self, image: str, config: Object) -> None:
        # pytest-kind would adopt a cluster of the same name, and we would then delete it.
        if self.name in output_of(self.binary, "get", "clusters").split():
            raise TargetError(f"a kind cluster named {self.name} exists already")
        self.folder.write("kind-config.yaml", yaml.safe_dump(config))
        self.folder.clean_up_with(self._command("delete"), _ENGINE_VARIABLES)
        with announcing(f"creating the kind cluster {self.name} from {image}"):
            self.drive("create", image)

    def drive(self, verb: str, image: str) -> None:
        mark = self.folder.mark()
        self.folder.ask("start", "kind", self._command(verb, image))
        if not comes_true(lambda: self.folder.endings_since(mark), _LONGEST_CREATION, interval=0.2):
            raise TargetError(f"kind did not {verb} {image} in {_LONGEST_CREATION} s")
        if (ending := self.folder.endings_since(mark)[0]).status:
            raise TargetError(f"kind could not {verb} {image}:\n{self.folder.log_tail(ending.log)}")

    def _command(self, verb: str, *arguments: str) -> list[str]:
        driver = Path(__file__).with_name("kind_driver.py")
        return [sys.executable, "-P", str(driver), verb, self.name, str(self.binary), *arguments]


def _scheduler(
    folder: Folder, settings: TargetSettings, version: Version, gates: Gates
) -> tuple[ProgramSpec, Version | None]:
    """kind's own; or the user's, as a process of this host beside it."""
    if not settings.scheduler:
        if settings.scheduler_config or settings.scheduler_name not in (None, DEFAULT_SCHEDULER):
            raise InputError(
                "on kind, --scheduler-config and --scheduler-name need a binary: pass --scheduler"
            )
        own = ProgramSpec(KUBE_SCHEDULER, [], 10259, release=str(version), scheduler_name=DEFAULT_SCHEDULER)
        own.gates = dict(gates)
        return own, version
    spec, release = scheduler_under_test(folder, settings, settings.scheduler, version, FORK_NAME)
    if spec.scheduler_name == DEFAULT_SCHEDULER:
        raise InputError(f"kind's own scheduler is {DEFAULT_SCHEDULER}; give yours another name")
    return spec, release


def _await_nodes(cluster: ApiServerCluster, image: str, expected: Version) -> None:
    if (found := cluster.version())[:2] != expected[:2]:
        raise InputError(f"{image} holds Kubernetes {found}, not {expected}")

    def ready() -> bool:
        return all(
            (condition_of(node, "Ready") or {}).get("status") == "True" for node in cluster.list("Node")
        )

    if not comes_true(ready, TIMEOUTS.start, interval=0.3):
        raise TargetError(f"kind's nodes were not ready after {TIMEOUTS.start:g} s")
