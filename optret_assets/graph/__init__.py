"""The Dagster side: assets, partitions, checks and runs. No other package imports Dagster."""
