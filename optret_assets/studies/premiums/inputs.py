"""What each model is given. Only the mode `scenario` has anything dated after the pair's first day."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from optret_assets.settings.studies.premiums import Mode, PremiumsSettings
from optret_assets.studies.premiums.formula import Array, black_scholes, intrinsic

VOLATILITIES = ["rv_21", "rv_42", "rv_63"]
AS_THEY_ARE = ["is_call", "years_left", "years_ahead", *VOLATILITIES, "vix", "rate", "rate_3m", "rate_1y"]
NEAR_THE_MONEY = 0.05  # log moneyness is linear within about this, and compressed beyond


@dataclass(frozen=True)
class Problem:
    """The network's inputs. Its output stands for the bid `base + unit * output`."""

    inputs: pd.DataFrame
    base: Array
    unit: Array
    is_bounded: bool

    def bids(self, outputs: Array) -> Array:
        return np.asarray(np.maximum(self.base + self.unit * outputs, 0.0))


def _spot(pairs: pd.DataFrame, mode: Mode) -> Array:
    return pairs["future_spot" if mode == "scenario" else "spot"].to_numpy()


def problem(pairs: pd.DataFrame, mode: Mode, own: PremiumsSettings) -> Problem:
    """In dollars, as described; or per dollar of the stock, so that stocks and years at other prices look alike."""
    spot, strike = _spot(pairs, mode), pairs["strike"].to_numpy()
    given, activity = (
        pairs[AS_THEY_ARE + (["iv"] if own.with_iv else [])].astype(float),
        pairs[["volume", "open_interest"]],
    )
    if own.scaling == "dollars":
        inputs = given.assign(spot=spot, strike=strike).join(activity.astype(float))
        return Problem(inputs, np.zeros(len(pairs)), np.ones(len(pairs)), is_bounded=False)
    moneyness = np.arcsinh(np.log(spot / strike) / NEAR_THE_MONEY)
    inputs = given.assign(stock_return=np.log(spot / pairs["spot"]), moneyness=moneyness)
    inputs = inputs.join(activity.astype(float).clip(lower=0).apply(np.log1p))
    return Problem(inputs, intrinsic(pairs["is_call"].to_numpy(), spot, strike), spot, is_bounded=True)


def informative(train: pd.DataFrame) -> list[str]:
    """The inputs that vary over the training pairs and repeat no other. A project may have no VIX, or one rate."""
    kept: list[str] = []
    for name, values in train.items():
        if values.nunique() > 1 and not any(values.equals(train[other]) for other in kept):
            kept.append(str(name))
    return kept


def formulas(pairs: pd.DataFrame, mode: Mode) -> dict[str, Callable[[], Array]]:
    """Black-Scholes at each volatility, ready to be evaluated or timed."""
    is_call, strike, years, rate = (pairs[name].to_numpy() for name in ("is_call", "strike", "years_left", "rate"))
    volatilities = {"bs_realized": pairs[VOLATILITIES].mean(axis=1), "bs_implied": pairs["iv"]}
    terms = is_call, _spot(pairs, mode), strike, years, rate
    return {name: partial(black_scholes, values.to_numpy(), *terms) for name, values in volatilities.items()}
