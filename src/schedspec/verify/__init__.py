"""Checks that hold in every scenario, and the fuzzer."""
