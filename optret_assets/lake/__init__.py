"""Parquet partitions, their fingerprints, and the DuckDB connections that read them."""
