"""Scaling characteristics into features."""

from collections.abc import Sequence

import pandas as pd

from optret_assets.characteristics.entry import Characteristic


def rank(rows: pd.DataFrame, entries: Sequence[Characteristic]) -> pd.DataFrame:
    """Replace each characteristic by its dense rank on its formation date, spread evenly from -1 to 1.

    A missing value gets 0, and so does a characteristic with one distinct value. Indicators stay 0 or 1. Dense
    ranks give a stock the same value whether stocks or contracts are ranked, which is what allows the star.
    """
    names, dates = [entry.name for entry in entries], rows["formation_date"]
    # One block of floats, on which pandas works at once and not column by column.
    values = pd.DataFrame(rows[names].to_numpy(float), rows.index, names)
    ranks = values.groupby(dates).rank(method="dense")
    distinct = ranks.groupby(dates).transform("max")
    scaled = 2 * (ranks - 1) / (distinct - 1).where(distinct > 1) - 1
    indicators = [entry.name for entry in entries if entry.is_indicator]
    features = pd.concat([scaled.drop(columns=indicators), values[indicators]], axis=1).fillna(0.0)
    return pd.concat([rows.drop(columns=names), features], axis=1)[rows.columns]
