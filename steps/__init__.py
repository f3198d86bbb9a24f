"""Step libraries."""
