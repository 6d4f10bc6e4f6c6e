"""The bucket characteristics, on frames with a row per bucket and a column per trading day."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

KEY = ["stock", "bucket"]
MIN_DAYS = 10


def bucket_characteristics(
    series: pd.DataFrame, daily_shares: pd.Series, rates: pd.Series, year: pd.DatetimeIndex, month_days: int
) -> pd.DataFrame:
    """`year` is the 253 trading days up to formation, and `daily_shares` has a row for each stock with a position."""
    series = series[series["stock"].isin(daily_shares.index)].astype({"bucket": "category"})
    recent = series[series["date"] >= year[-max(month_days, 22)]].pivot(index=KEY, columns="date").astype(float)
    b, p, v, dollars, interest = (
        _days(recent, name, year[-month_days:]) for name in ("ret", "mid", "volume", "dollar_volume", "open_interest")
    )
    excess = b - (rates * year.to_series().diff().dt.days / 365).reindex(b.columns)
    impact = b.abs() / dollars.where(dollars > 0)
    changes = (p / p.shift(axis=1)).apply(np.log)

    has_enough = b.count(axis=1) >= MIN_DAYS
    hvol = b.std(axis=1).where(has_enough)
    roll = 2 * (-_covariance(b, b.shift(axis=1))).clip(lower=0) ** 0.5
    pzeros = (b.abs() < 1e-10).sum(axis=1) / b.count(axis=1)
    pfht = 2 * hvol * ndtri((1 + pzeros.where(pzeros < 1)) / 2)
    daily_dollars = dollars.mean(axis=1).replace(0, np.nan)
    volume = v.sum(axis=1, min_count=1)
    values = pd.DataFrame(
        {
            "illiq": -_covariance(changes, changes.shift(axis=1)),
            "roll": roll,
            "pzeros": pzeros,
            "pfht": pfht,
            "amihud": impact.mean(axis=1),
            "piroll": roll / daily_dollars,
            "pifht": pfht / daily_dollars,
            "stdamihud": impact.std(axis=1).where(impact.count(axis=1) >= MIN_DAYS),
            "gammaps": -_last_slope(excess.shift(-1, axis=1), b, excess.round(10).apply(np.sign) * dollars),
            "hvol": hvol,
            "hskew": b.skew(axis=1).where(hvol > 1e-10),
            "hkurt": b.kurt(axis=1).where(hvol > 1e-10),
            "ocgo": _overhang(recent, year),
            "oistock": interest[year[-1]].div(daily_shares.replace(0, np.nan), level="stock"),
            "bucket_vol": volume,
            "bucket_dvol": dollars.sum(axis=1, min_count=1),
            "bucket_vol_share": volume / volume.groupby("stock").transform("sum"),
            "turnover": (v / interest.where(interest > 0)).mean(axis=1),
            "iv_rank": _iv_rank(series, year).reindex(b.index),
        }
    )
    return values[recent["contracts", year[-1]] > 0].reset_index().assign(formation_date=year[-1])


def _days(recent: pd.DataFrame, name: str, days: pd.DatetimeIndex) -> pd.DataFrame:
    return pd.DataFrame(recent[name]).reindex(columns=days)


def _covariance(x: pd.DataFrame, y: pd.DataFrame) -> pd.Series:
    x, y = x.where(y.notna()), y.where(x.notna())
    products = x.sub(x.mean(axis=1), axis=0) * y.sub(y.mean(axis=1), axis=0)
    days = products.count(axis=1)
    return (products.sum(axis=1) / (days - 1)).where(days >= MIN_DAYS)


def _last_slope(y: pd.DataFrame, first: pd.DataFrame, last: pd.DataFrame) -> pd.Series:
    is_whole = (y + first + last).notna()
    y, first, last = (frame.where(is_whole) for frame in (y, first, last))
    variance, cross = _covariance(first, first), _covariance(first, last)
    product = variance * _covariance(last, last)
    slope = (variance * _covariance(last, y) - cross * _covariance(first, y)) / (product - cross**2)
    return slope.where(cross**2 < (1 - 1e-10) * product)


def _overhang(recent: pd.DataFrame, year: pd.DatetimeIndex) -> pd.Series:
    mid, volume, interest = (_days(recent, name, year[-3:-23:-1]) for name in ("mid", "volume", "open_interest"))
    turnover = (volume / interest.where(interest > 0)).clip(upper=1)
    kept = (1 - turnover.fillna(0)).cumprod(axis=1).shift(axis=1, fill_value=1)
    return (turnover * kept * mid).sum(axis=1, min_count=1) / mid[year[-3]] - 1


def _iv_rank(series: pd.DataFrame, year: pd.DatetimeIndex) -> pd.Series:
    iv = series[series["date"] >= year[1]].pivot(index=KEY, columns="date", values="iv")
    today, days = iv[year[-1]], iv.count(axis=1)
    return (iv.le(today, axis=0).sum(axis=1) / days).where((days >= 60) & today.notna())
