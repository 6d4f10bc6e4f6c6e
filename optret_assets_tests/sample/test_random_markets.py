"""The SQL against the loops of reference.py, on seeded markets in which everything goes wrong often."""

import math
import random
from datetime import date, timedelta

import pandas as pd
import pytest

from optret_assets.market.calendar import NYSE
from optret_assets.sample.filters import FILTERS
from optret_assets_tests.harness import build, plan_of, query
from optret_assets_tests.markets import DIVIDEND, QUOTE, STOCK, Market
from optret_assets_tests.sample.reference import Reference, black_scholes, intrinsic

DAYS = NYSE.between(date(2021, 1, 20), date(2021, 3, 31))
MONTHLY = [date(2021, 2, 19), date(2021, 3, 19), date(2021, 5, 21)]
EXPIRIES = [*MONTHLY, date(2021, 4, 9)]


def spoil(quote, previous, spot, rng):
    luck = rng.random()
    if luck < 0.08 and previous:
        return quote | {"bid": previous["bid"], "ask": previous["ask"]}
    faults = [
        {"delta": None},
        {"iv": 0.001},
        {"delta": round(quote["ask"] / spot, 5)},
        {"bid": quote["ask"], "ask": quote["bid"]},
        {"bid": 0.0, "ask": 0.0},
        {"bid": round(quote["bid"] * 0.7, 2), "ask": round(quote["ask"] * 0.7, 2)},
        {"bid": round(quote["bid"] * 3, 2), "ask": round(quote["ask"] * 3, 2)},
    ]
    absurdities = [
        {"ask": round(quote["ask"] * rng.choice([1.5, 10]), 2)},
        {"bid": 0.0, "ask": round(quote["ask"] * rng.choice([0.9, 2]), 2)},
        {"bid": round(quote["bid"] * 1.2, 2), "ask": 9999},
        {"bid": 500, "ask": 500.1},
    ]
    if luck < 0.13:
        return quote | rng.choice(absurdities)
    return quote | rng.choice(faults) if luck > 0.85 else quote


def messy_market(seed, horizon):
    rng = random.Random(seed)
    market = Market(days=DAYS, rate=0.05, horizon=horizon)
    for number in range(10):
        name, price, factor, previous = f"S{number}", 60.0, 1, {}
        split = rng.choice(DAYS) if number % 3 == 0 else None
        last = rng.choice(DAYS[10:]) if number % 5 == 1 else DAYS[-1]
        for ex_date in rng.sample(DAYS, 2 * (number % 2)):
            notice = rng.choice([None, 0, 3, 30])
            declared = None if notice is None else ex_date - timedelta(days=notice)
            market.dividends.append(DIVIDEND | {"underlying": name, "ex_date": ex_date, "declare_date": declared})
        for day in (day for day in DAYS if day <= last):
            price *= math.exp(rng.gauss(0, 0.02))
            if day == split:
                price, factor = price / 2, 2
            spot = round(price, 2)
            if rng.random() > 0.05:
                market.stocks.append(STOCK | {"date": day, "underlying": name, "close": spot, "split_factor": factor})
            terms = [(e, c, k) for e in EXPIRIES for c in (True, False) for k in (30, 48, 58, 62, 72) if e > day]
            for expiry, is_call, strike in (term for term in terms if rng.random() > 0.1):
                iv, contract_id = round(rng.uniform(0.3, 0.36), 4), f"{name} {expiry} {is_call} {strike}"
                value, delta = black_scholes(is_call, spot, strike / factor, (expiry - day).days / 365, 0.05, iv)
                mid, half = max(value, intrinsic(is_call, spot, strike / factor)), rng.choice([0.02, 0.05, 0.1])
                quote = QUOTE | {
                    "date": day,
                    "underlying": name,
                    "contract_id": contract_id,
                    "expiry": expiry,
                    "is_call": is_call,
                    "strike": strike / factor,
                    "bid": max(round(mid - half, 2), 0.0),
                    "ask": round(mid + half, 2),
                    "volume": int(rng.random() < 0.4),
                    "iv": iv,
                    "delta": round(delta, 5),
                    "contract_size": 10 if (number, strike) == (2, 72) else 100,
                }
                previous[contract_id] = spoil(quote, previous.get(contract_id), spot, rng)
                market.quotes.append(previous[contract_id])
    return market


@pytest.mark.parametrize(("seed", "horizon"), [(1, "month"), (2, "month"), (3, "week"), (4, "week")])
def test_every_verdict_and_return_agrees(tmp_path, seed, horizon):
    market = messy_market(seed, horizon)
    build(market.write(tmp_path), "option_returns")
    reference = Reference(market, is_monthly=MONTHLY.__contains__)
    verdicts, outcomes = {}, {}
    for period in plan_of(tmp_path).periods:
        day = period.formation_date
        for contract_id, failure in reference.verdicts(day, period.due_date).items():
            verdicts[day, contract_id] = failure
            if failure is None and period.end_date:
                outcomes[day, contract_id] = reference.outcome(contract_id, day, period.end_date)

    rows = query(tmp_path, "from filter_verdicts where underlying != 'CLOCK'").itertuples()
    assert {
        (r.formation_date.date(), r.contract_id): None if pd.isna(r.dropped_by) else r.dropped_by for r in rows
    } == verdicts
    returns = query(tmp_path, "from option_returns")
    assert len(returns) == len(outcomes)
    for row in returns.itertuples():
        expected = outcomes[row.formation_date.date(), row.contract_id]
        assert (row.exit_date.date(), row.exit_reason, row.filled_days) == expected[:3], row
        assert (row.gain, row.ret) == pytest.approx(expected[3:], abs=1e-10), row
    # The market must keep exercising the rules for this test to mean anything.
    assert set(verdicts.values()) >= set(FILTERS) - {"dividend"}
    assert set(returns["exit_reason"]) >= {"period_end", "vanished"}
