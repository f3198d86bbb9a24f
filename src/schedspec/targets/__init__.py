"""How a cluster comes to exist: the reference, local processes, kind, or one that is already there."""
