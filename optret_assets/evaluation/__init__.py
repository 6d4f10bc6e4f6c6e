"""The evidence: a module per analysis, each with its tables and steps. docs/evidence.md is their manual."""
