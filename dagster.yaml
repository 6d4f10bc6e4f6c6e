# Read by `dagster dev` in this folder when DAGSTER_HOME is not set. `optret ui` writes its own.
telemetry:
  enabled: false
nux:
  enabled: false
concurrency:
  runs:
    max_concurrent_runs: 2
