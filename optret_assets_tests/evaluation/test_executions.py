"""Late entries, lagged hedges, realized costs and the paper's rules, against the loops of sample/reference.py."""

from itertools import pairwise

import pandas as pd
import pytest

from optret_assets_tests.harness import build, edit, plan_of, query
from optret_assets_tests.sample.reference import Reference, has_greeks
from optret_assets_tests.sample.test_random_markets import MONTHLY, messy_market

STOCK_SPREAD, FEE, RATE = 0.004, 0.03, 0.05
COLUMNS = ["ret", "option_cost", "hedge_cost", "long_fee", "short_fee"]


def project(folder, seed, settings):
    market = messy_market(seed, "week")
    market.write(folder)
    edit(folder / "optret.toml", "[study]", f"{settings}\n[study]\nmin_train_periods = 1\nvalidation_periods = 1")
    return Reference(market, is_monthly=MONTHLY.__contains__)


def traded(days, hedges, reason):
    """Gain, option spreads, stock spreads and both fees, in dollars, from the first of the days to the last."""
    gain, stock, long_fee, short_fee, held = days[-1]["value"] - days[0]["value"], 0, 0, 0, 0
    for (day, following), hedge in zip(pairwise(days), hedges, strict=False):
        years = (following["date"] - day["date"]).days / 365
        gain -= hedge * (following["spot"] + day["paid"] - day["spot"]) + years * RATE * (
            day["value"] - hedge * day["spot"]
        )
        stock += abs(hedge - held) * day["spot"] * STOCK_SPREAD / 2
        long_fee += FEE * years * max(hedge, 0) * day["spot"]
        short_fee += FEE * years * max(-hedge, 0) * day["spot"]
        held = hedge
    stock += abs(held) * days[-1]["spot"] * STOCK_SPREAD / 2
    spreads = [day["half_spread"] for day in days if day["half_spread"] is not None]
    return [gain, spreads[0] + spreads[-1] * (reason != "expiry"), stock, long_fee, short_fee]


@pytest.mark.parametrize("seed", [3, 4])
def test_each_way_of_trading(tmp_path, seed):
    reference = project(tmp_path, seed, f"[costs]\nstock_spread = {STOCK_SPREAD}\nborrow_fee = {FEE}")
    build(tmp_path, "executions", "option_returns")
    ends = {period.formation_date: period.end_date for period in plan_of(tmp_path).periods}
    found, delays = query(tmp_path, "from executions"), set()
    for (start, contract_id), rows in found.groupby([found.formation_date.dt.date, "contract_id"]):
        days, quotes = [], reference.quotes[contract_id]
        _, reason, *_ = reference.outcome(contract_id, start, ends[start], days)
        capital, deltas = abs(days[0]["delta"] * days[0]["spot"] - days[0]["value"]), [day["delta"] for day in days]
        priced = reference.stocks[quotes[start]["underlying"]]
        before = [quotes[day] for day in sorted(quotes) if 0 < (start - day).days <= 7 and day in priced]
        lagged = [before[-1]["delta"] if before and has_greeks(before[-1]) else deltas[0], *deltas]
        late = next((n for n in range(1, len(days) - 1) if days[n]["half_spread"] is not None), None)
        delays.add(late)
        expected = {
            "plain": traded(days, deltas, reason),
            "lagged_hedge": traded(days, lagged, reason),
            "late_entry": traded(days[late:], deltas[late:], reason) if late else [0] * 5,
        }
        for row in rows.itertuples():
            amounts = [getattr(row, name) * capital for name in COLUMNS]
            assert amounts == pytest.approx(expected[row.execution], abs=1e-9), row
            assert row.is_entered == (late is not None or row.execution != "late_entry")
    assert delays >= {None, 1, 2}
    both = found[found.execution == "plain"].merge(
        query(tmp_path, "from option_returns"), on=["formation_date", "contract_id"]
    )
    assert len(both) == len(found) / 3
    assert list(both.ret_x) == pytest.approx(list(both.ret_y), abs=1e-12)


def test_the_replication_preset_has_the_papers_four_rules(tmp_path):
    reference = project(tmp_path, 3, '[sample]\npreset = "replication"')
    build(tmp_path, "option_returns")
    assert not {"frozen", "capital"} & set(query(tmp_path, "from filter_verdicts").dropped_by)
    ends = {period.formation_date: period.end_date for period in plan_of(tmp_path).periods}
    rows = query(tmp_path, "from positions left join option_returns using (formation_date, contract_id, underlying)")
    seen = set()
    for row in rows.itertuples():
        start, days = row.formation_date.date(), []
        if not (end := ends[start]):
            continue
        if any(d["underlying"] == row.underlying and start < d["ex_date"] <= end for d in reference.dividends):
            seen.add("dividend")
            assert pd.isna(row.gain)
            continue
        _, reason, _, gain, _ = reference.outcome(row.contract_id, start, end, days)
        quote = reference.quotes[row.contract_id].get(end) if reason == "period_end" else None
        if reason in ("period_end", "vanished"):
            seen.add("quoted" if quote else reason)
            gain += ((quote["bid"] + quote["ask"]) / 2 * days[-1]["shares"] if quote else 0) - days[-1]["value"]
        assert row.gain == pytest.approx(gain, abs=1e-10), row
    assert seen == {"dividend", "quoted", "period_end", "vanished"}
