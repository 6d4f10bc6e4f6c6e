"""Characteristics from annual and quarterly accounts."""
