"""[simulation]."""

from typing import Literal

from optret_assets.settings.section import Section

Size = Literal["tiny", "demo", "paper"]
Premium = Literal["strong", "paper", "between", "none"]
Prices = Literal["quotes", "trades"]


class Simulation(Section):
    """Written by `optret simulate`. Its presence marks every result as simulated."""

    size: str
    seed: int
    premium: Premium
    noise: float
    prices: Prices = "quotes"
    rate: float = 0.0
