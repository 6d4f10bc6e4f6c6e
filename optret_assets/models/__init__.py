"""Yearly splits, estimators and forecasts."""
