"""Characteristics from the volatility surface."""
