"""Scheduler plugins, under the names that upstream gives them."""
