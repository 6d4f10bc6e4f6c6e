"""Characteristics from stock prices, volume and industry."""
