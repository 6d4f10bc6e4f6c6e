"""The `optret` command."""
