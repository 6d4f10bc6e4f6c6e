"""The evidence's formulas in plain pandas, sharing no code with optret."""

from datetime import date

import numpy as np
import pandas as pd
from scipy import stats

from optret_assets.sources.simulated import MarketShape, simulate_market
from optret_assets_tests.harness import edit

KEY = ["formation_date", "contract_id"]
PAID = 0.5  # the fixture's effective_spread


def noisy_market(folder, names):
    """No premium and much quote noise. Sixty stocks are enough to sort into deciles; nine weeks are tested."""
    shape = MarketShape(60, date(2014, 2, 1), 4, date(2014, 4, 1), min_train_periods=5, validation_periods=2)
    simulate_market(folder, shape, seed=0, premium="none", noise=3.0)
    edit(folder / "optret.toml", "[study]", '[study]\nhorizon = "week"')
    edit(folder / "optret.toml", "[models]", f"[models]\nnames = {names}")
    return folder


def newey_west_t(values, as_published=False):
    values = np.asarray(values, float)
    centred, count = values - values.mean(), len(values)
    lags, divisor = (12, count) if as_published else (int(count**0.25), count - 1)
    covariances = [centred[lag:] @ centred[: count - lag] / divisor for lag in range(min(lags + 1, count))]
    variance = covariances[0] + 2 * sum((1 - lag / (lags + 1)) * covariances[lag] for lag in range(1, len(covariances)))
    return values.mean() / np.sqrt(variance / count)


def t_and_p(values, t="t", p="p", one_sided=False):
    statistic, student = newey_west_t(values), stats.t(1.5 * len(values) / (int(len(values) ** 0.25) + 1))
    return {t: statistic, p: student.sf(statistic) if one_sided else 2 * student.sf(abs(statistic))}


def demeaned(rows):
    return rows.assign(
        **{n: rows[n] - rows.groupby("formation_date")[n].transform("mean") for n in ("ret", "forecast")}
    )


def r2(rows):
    return 1 - ((rows.ret - rows.forecast) ** 2).sum() / (rows.ret**2).sum()


def quantiles(rows, count=10, by="forecast"):
    rows = rows.sort_values([by, "contract_id"])
    return [rows.iloc[part] for part in np.array_split(np.arange(len(rows)), count)]


def bought(rows, share=PAID):
    """The gross, net and late return of buying them."""
    net = rows.ret - share * (rows.option_cost + rows.hedge_cost) - rows.long_fee
    return np.array(
        [np.average(r * rows.get("long_scale", 1), weights=rows.weight) for r in (rows.ret, net, rows.late)]
    )


def sold(rows, share=PAID):
    net = -rows.ret - share * (rows.option_cost + rows.hedge_cost) - rows.short_fee
    return np.array(
        [np.average(r * rows.get("short_scale", 1), weights=rows.weight) for r in (-rows.ret, net, -rows.late)]
    )


def high_low(rows, count=10, by="forecast", share=PAID):
    """Gross, net and late for each period that can be sorted, and has open interest in both legs."""
    legs = {day: quantiles(some, count, by) for day, some in rows.groupby("formation_date") if len(some) >= count}
    found = {
        day: bought(high, share) + sold(low, share)
        for day, (low, *_, high) in legs.items()
        if low.weight.sum() and high.weight.sum()
    }
    return pd.DataFrame(found.values(), list(found), ["ret", "net", "late"])


def scores(rows):
    """What a row of a table of scores should hold."""
    spreads = high_low(rows)
    gains = (rows.ret**2 - (rows.ret - rows.forecast) ** 2).groupby(rows.formation_date).mean()
    found = {"contracts": len(rows), "r2_os": r2(rows), "r2_os_xs": r2(demeaned(rows))}
    found |= {"high_low": spreads.ret.mean(), "net": spreads.net.mean(), "late": spreads.late.mean()}
    if len(spreads) >= 4:
        found |= t_and_p(gains, "cw", "cw_p", one_sided=True) | t_and_p(spreads.ret)
        found |= t_and_p(spreads.net, "net_t", "net_p") | t_and_p(spreads.late, "late_t", "late_p")
    return found


def pooled(rows):
    """Each stock's contracts as one position."""
    rows, values = (
        rows[rows.weight > 0],
        ["forecast", "ret", "late", "option_cost", "hedge_cost", "long_fee", "short_fee"],
    )
    sums = rows[values].mul(rows.weight, axis=0).assign(weight=rows.weight)
    sums = sums.groupby([rows.formation_date, rows.underlying.rename("contract_id")]).sum()
    return sums[values].div(sums.weight, axis=0).assign(weight=sums.weight).reset_index()


def capped(leg, cap=0.1):
    """The leg with each stock's excess over the cap handed to the others, again and again until none is left."""
    given = leg.groupby("underlying").weight.sum().loc[lambda weights: weights > 0]
    shares, cap = given / given.sum(), max(cap, 1 / len(given))
    while shares.max() > cap + 1e-14:
        is_below, excess = shares < cap, (shares - cap).clip(lower=0).sum()
        shares = (shares * (1 + excess / shares[is_below].sum())).where(is_below, cap)
    return leg.assign(weight=leg.weight * leg.underlying.map(shares / given).fillna(0))
