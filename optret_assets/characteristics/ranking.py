"""Scaling characteristics into features."""

from collections.abc import Sequence

import pandas as pd

from optret_assets.characteristics.entry import Characteristic


def rank(rows: pd.DataFrame, entries: Sequence[Characteristic]) -> pd.DataFrame:
    """Replace each characteristic by its dense rank on its formation date, spread evenly from -1 to 1.

    A missing value gets 0, and so does a characteristic with one distinct value. Indicators stay 0 or 1. Dense
    ranks give a stock the same value whether stocks or contracts are ranked, which is what allows the star.
    """
    names = [entry.name for entry in entries if not entry.is_indicator]
    ranks = rows.groupby("formation_date")[names].rank(method="dense")
    distinct = ranks.groupby(rows["formation_date"]).transform("max")
    scaled = 2 * (ranks - 1) / (distinct - 1).where(distinct > 1) - 1
    return rows.assign(**{name: scaled[name] for name in names}).fillna({entry.name: 0.0 for entry in entries})
