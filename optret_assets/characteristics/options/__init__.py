"""Characteristics from option quotes: of a contract, of its bucket and of all options on a stock."""
