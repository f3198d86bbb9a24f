"""The pytest plugin, the command line and reports."""
