"""A fuzzing campaign: generated cases run through the bundled steps, and weighed against known issues."""
