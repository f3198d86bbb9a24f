"""The in-process model of an API server, its controllers and two schedulers, on a virtual clock."""
