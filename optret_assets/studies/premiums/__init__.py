"""Predicting a contract's future bid: a network against Black-Scholes."""
