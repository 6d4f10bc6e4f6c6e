"""The Python interface. The command line and the Dagster assets call it too."""
