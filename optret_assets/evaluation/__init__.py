"""Scores and portfolios."""
