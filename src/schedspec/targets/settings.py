"""How a target is chosen. Every option, ini key and variable is derived from these fields."""

# ruff: noqa: RUF009 - `_setting` only calls `field`.

import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from schedspec.errors import InputError

TARGETS = ("reference", "local", "kind", "existing")


def _setting(help_text: str, metavar: str, default: str | None = None) -> Any:
    return field(default=default, metadata={"help": help_text, "metavar": metavar})


@dataclass(frozen=True)
class TargetSettings:
    target: str = _setting(f"What answers: {', '.join(TARGETS)}.", "NAME", "reference")
    kube_version: str | None = _setting(
        "The Kubernetes release for local or kind, such as 1.34.3.", "VERSION"
    )
    kube_bin: Path | None = _setting(
        "A folder with kube-apiserver, kube-controller-manager and kube-scheduler, for local.", "DIR"
    )
    feature_gates: str | None = _setting(
        "Gates as Name=true,Other=false. For existing, they state how the cluster is set.", "GATES"
    )
    koord_scheduler: Path | None = _setting("The koord-scheduler binary. Default: the one on PATH.", "FILE")
    koordinator_version: str | None = _setting(
        "The Koordinator release to fetch; with a binary or for existing, the release that it is.", "VERSION"
    )
    kind_image: str | None = _setting("The node image for kind.", "IMAGE")
    context: str | None = _setting("The kubeconfig context, which existing requires.", "NAME")
    kubeconfig: Path | None = _setting("The file with that context. Default: as for kubectl.", "FILE")
    scheduler: Path | None = _setting("Your own scheduler binary, to test in kube-scheduler's place.", "FILE")
    scheduler_config: Path | None = _setting("A KubeSchedulerConfiguration for the scheduler.", "FILE")
    scheduler_name: str | None = _setting("The schedulerName that the scenarios' pods ask for.", "NAME")
    scheduler_version: str | None = _setting(
        "The Kubernetes release that your scheduler is built on.", "VERSION"
    )
    conda_channel: str = _setting("Where programs are fetched from.", "URL", "conda-forge")
    kube_downloads: str = _setting(
        "Where Kubernetes releases that the channel lacks are fetched from.",
        "URL",
        "https://dl.k8s.io/release",
    )
    koordinator_registry: str = _setting("The registry with Koordinator's images.", "HOST", "ghcr.io")
    koordinator_chart: str = _setting(
        "Koordinator's Helm repository, or the path of a chart.",
        "URL",
        "https://koordinator-sh.github.io/charts",
    )

    def __post_init__(self) -> None:
        if self.target not in TARGETS:
            raise InputError(f"there is no target {self.target!r}; choose from {', '.join(TARGETS)}")

    @classmethod
    def from_environment(cls, **given: Any) -> Self:
        """The settings that the SCHEDSPEC_ variables state, under those `given` that are not None."""
        values: dict[str, Any] = {}
        for setting in fields(cls):
            if text := os.environ.get(f"SCHEDSPEC_{setting.name.upper()}"):
                values[setting.name] = Path(text) if setting.type == Path | None else text
        return cls(**values | {name: value for name, value in given.items() if value is not None})
