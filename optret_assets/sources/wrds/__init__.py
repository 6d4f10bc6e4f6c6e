"""Downloading the sources from WRDS, as Parquet files that the ordinary readers take. docs/wrds.md is the manual."""
