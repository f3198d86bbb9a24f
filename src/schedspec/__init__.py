"""Executable specifications for Kubernetes device and reservation scheduling."""
