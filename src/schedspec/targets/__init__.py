"""How a cluster comes to exist: the reference, local processes, kind, or one that is already there."""

from pathlib import Path

MANIFESTS = Path(__file__).with_name("manifests")
