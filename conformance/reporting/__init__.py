"""Reports: their schema, verdicts, formats and comparison. Nothing here imports the runner."""
