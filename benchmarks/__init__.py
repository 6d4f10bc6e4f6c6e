"""Benchmarks. `python -m benchmarks [NAME...]` prints one line of JSON for each."""
