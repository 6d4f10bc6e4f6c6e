"""The stock characteristics, computed plainly, one stock and one formation date at a time."""

import numpy as np
import pandas as pd

WEEK = pd.Timedelta(days=7)


def month_numbers(days, t, horizon):
    """For each trading day up to t, how many months back it lies."""
    days = days[days <= t]
    if horizon == "month":
        return pd.Series((t.year - days.year) * 12 + t.month - days.month, days)
    return pd.Series(np.arange(len(days))[::-1] // 21, days)


def priced(rows):
    return rows[rows.close.notna() | rows.ret.notna()].set_index("date")


def period_returns(ret, periods, step):
    """The return of each period that follows, by `step`, one with a price."""
    groups = (1 + ret).groupby(periods)
    growth = groups.prod().where(groups.count() == groups.size())
    return (growth - 1).where((growth.index - step).isin(growth.index))


def weekly_returns(rows):
    return period_returns(rows.ret, fridays(rows.index), WEEK)


def fridays(days):
    return days + pd.to_timedelta(4 - days.day_of_week, unit="D")


def cum(monthly, oldest, newest):
    return np.prod([1 + monthly.get(k, np.nan) for k in range(newest, oldest + 1)]) - 1


def sd(values):
    return values.std() if values.count() >= 10 else np.nan


def least_squares(y, x, at_least):
    """Coefficients, adjusted R2 and the standard deviation of the residuals."""
    data = np.column_stack([y, np.ones(len(y)), *x])
    data = data[np.isfinite(data).all(axis=1)]
    if len(data) < at_least:
        return np.full(len(x) + 1, np.nan), np.nan, np.nan
    y, x = data[:, 0], data[:, 1:]
    slopes = np.linalg.lstsq(x, y, rcond=None)[0]
    residuals = y - x @ slopes
    return slopes, 1 - (residuals @ residuals / (len(y) - x.shape[1])) / y.var(ddof=1), residuals.std(ddof=1)


def weekly_market(history):
    members = []
    for _, rows in history.groupby("security"):
        rows = priced(rows)
        weekly = weekly_returns(rows)
        members.append(weekly[weekly.index.isin(fridays(rows.index[rows.in_universe]) + WEEK)])
    return pd.concat(members).groupby(level=0).mean()


def bear_returns(days, tables):
    """Five-day returns, by the day on which they end."""
    quotes = tables["quotes"].query(
        "underlying == 'SPX' and not is_call and is_monthly and 0 <= bid <= ask and ask > 0"
    )
    chains = {}
    for quote in quotes.itertuples():
        chains.setdefault(quote.date, {}).setdefault(quote.expiry, {})[quote.strike] = (quote.bid, quote.ask)
    levels = tables["stocks"].query("underlying in ('SPX', 'VIX')").set_index(["underlying", "date"]).close.to_dict()
    rates = tables["zero_rates"].set_index(["date", "days"]).rate.to_dict()
    returns = {}
    for start, end in zip(days, days[5:], strict=False):
        if start not in chains:
            continue
        expiry = min(expiry for expiry in chains[start] if (expiry - start).days >= 14)
        opening = {strike: (bid + ask) / 2 for strike, (bid, ask) in chains[start][expiry].items() if ask > bid > 0}
        strikes = sorted(opening)
        tau = (expiry - start).days / 365
        forward = levels["SPX", start] * np.exp(rates[start, (expiry - start).days] * tau)
        targets = forward * np.exp(-np.array([1, 1.5]) * levels["VIX", start] / 100 * np.sqrt(tau))
        closing = [np.mean(chains[end][expiry].get(strike, np.nan)) for strike in strikes]
        cost, proceeds = (
            np.subtract(*np.interp(targets, strikes, mids, left=np.nan, right=np.nan))
            for mids in ([opening[strike] for strike in strikes], closing)
        )
        returns[end] = proceeds / cost - 1 if cost > 1e-9 else np.nan
    return pd.Series(returns).reindex(days)


def five_day(returns):
    return np.prod([1 + returns.shift(lag) for lag in range(5)], axis=0) - 1


def from_months(rows, back):
    monthly = period_returns(rows.ret, back[rows.index].to_numpy(), -1).to_dict()
    return {
        "mom1m": cum(monthly, 0, 0),
        "mom6m": cum(monthly, 5, 1),
        "mom12m": cum(monthly, 11, 1),
        "mom36m": cum(monthly, 35, 12),
        "chmom": cum(monthly, 5, 0) - cum(monthly, 11, 6),
        **{f"season{years}": monthly.get(12 * years - 1, np.nan) for years in (1, 2, 3, 4)},
    }


def from_trading(rows, back):
    months = [rows[back[rows.index] == k] for k in range(4)]
    month, today = months[0], rows.iloc[-1]
    volumes = [months[k].volume.sum(min_count=1) if len(months[k + 1]) else np.nan for k in range(3)]
    dollars = (month.close * month.volume).replace(0, np.nan)
    turnover = month.volume / (month.shares / 1000)
    return {
        "baspread": ((month.high - month.low) / ((month.high + month.low) / 2)).mean(),
        "close": today.close,
        "dolvol": np.log(volumes[1] * months[1].close.dropna().iloc[-1]) if volumes[1] > 0 else np.nan,
        "ill": (month.ret.abs() / dollars).mean(),
        "maxret": month.ret.max(),
        "mve": np.log(today.close * today.shares / 1000),
        "retvol": sd(month.ret),
        "rv": np.sqrt(252) * sd(np.log1p(month.ret)),
        "std_dolvol": sd(np.log(dollars)),
        "std_turn": sd(turnover),
        "turn": np.mean(volumes) / (today.shares / 1000),
        "zerotrade": ((month.volume == 0).sum() + 1 / (480000 * turnover.sum())) * 21 / month.volume.count(),
    }


def from_weeks(weekly, market, back, horizon):
    first, last = (back[back == k].index[0] for k in (35, 0))
    if horizon == "month":
        first, last = first.replace(day=1), last.replace(day=1)
    y = weekly[first:last]
    x = [market.reindex(y.index - lag * WEEK) for lag in range(5)]
    (_, beta), short_fit, _ = least_squares(y, x[:1], 52)
    _, long_fit, idiovol = least_squares(y, x, 52)
    return {"beta": beta, "betasq": beta**2, "idiovol": idiovol, "pricedelay": 1 - short_fit / long_fit}


def characteristics(tables, days, dates, horizon, annual_sic):
    """`annual_sic` is the code of each company's usable annual record."""
    history, factors = tables["stock_history"], tables["factors"].set_index("date").reindex(days)
    market, riskless = weekly_market(history), five_day(factors.rf)
    regressors = [five_day(factors.mktrf + factors.rf) - riskless, bear_returns(days, tables).to_numpy() - riskless]
    held = set(zip(tables["positions"].formation_date, tables["positions"].underlying, strict=True))
    for t in map(pd.Timestamp, dates):
        back = month_numbers(days, t, horizon)
        stocks = {name: priced(rows[rows.date <= t]) for name, rows in history.groupby("security")}
        listed = history[history.date == t].set_index("security")
        annual = listed.company.map(annual_sic).astype(float) // 100
        own = listed.sic.astype(float) // 100
        momentum = pd.DataFrame({name: from_months(stocks[name], back) for name in listed.index}).T
        indmom = momentum.mom12m.where(listed.in_universe).groupby(annual.fillna(own)).transform("mean")
        for name, industry in own.fillna(annual).items():
            if (t, name.replace("s", "u")) not in held:
                continue
            rows, weekly = stocks[name], weekly_returns(stocks[name])
            excess = five_day(rows.ret.reindex(days)) - riskless
            usable = days.isin(back[back <= 11].index) & np.roll(days.isin(rows.index), 5)
            yield {
                "formation_date": t,
                "underlying": name.replace("s", "u"),
                **momentum.loc[name],
                **from_trading(rows, back),
                **from_weeks(weekly, market, back, horizon),
                "indmom": indmom[name],
                "underlying_return": momentum.mom1m[name] if horizon == "month" else weekly.iloc[-1],
                "bear_beta": least_squares(np.where(usable, excess, np.nan), regressors, 180)[0][2],
                **{f"ind_{code}": np.nan if np.isnan(industry) else industry == code for code in range(10, 100)},
            }
