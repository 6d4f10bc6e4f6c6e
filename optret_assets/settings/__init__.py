"""The settings of `optret.toml`, a module for each subject. docs/settings.md is their manual."""
