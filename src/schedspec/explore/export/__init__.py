"""A pod's case as a scenario."""
