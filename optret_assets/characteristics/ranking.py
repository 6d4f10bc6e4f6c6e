"""Scaling characteristics into features."""

from collections.abc import Mapping

import pandas as pd


def rank(rows: pd.DataFrame, is_indicator: Mapping[str, bool]) -> pd.DataFrame:
    """Replace each characteristic by its dense rank on its formation date, spread evenly from -1 to 1.

    A missing value gets 0, and so does a characteristic with one distinct value. Indicators stay 0 or 1. Dense
    ranks give a stock the same value whether stocks or contracts are ranked, which is what allows the star.
    """
    names, dates = list(is_indicator), rows["formation_date"]
    # One block of floats, on which pandas works at once and not column by column.
    values = pd.DataFrame(rows[names].to_numpy(float), rows.index, names)
    ranks = values.groupby(dates).rank(method="dense")
    distinct = ranks.groupby(dates).transform("max")
    scaled = 2 * (ranks - 1) / (distinct - 1).where(distinct > 1) - 1
    indicators = [name for name in names if is_indicator[name]]
    features = pd.concat([scaled.drop(columns=indicators), values[indicators]], axis=1).fillna(0.0)
    return pd.concat([rows.drop(columns=names), features], axis=1)[rows.columns]
