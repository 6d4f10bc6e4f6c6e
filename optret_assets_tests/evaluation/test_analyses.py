"""Each table of the evidence against plain pandas. One file, so that one worker builds and holds the project."""

import shutil
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from optret_assets.evaluation import inference
from optret_assets.evaluation.ipca import INSTRUMENTS
from optret_assets_tests.evaluation import reference
from optret_assets_tests.evaluation.reference import (
    KEY,
    bought,
    demeaned,
    high_low,
    newey_west_t,
    quantiles,
    r2,
    t_and_p,
)
from optret_assets_tests.harness import build, edit, plan_of, query, stale
from optret_assets_tests.sample.reference import black_scholes


def one(folder, sql):
    [row] = query(folder, sql).to_dict("records")
    return row


def assert_has(row, expected):
    assert {name: row[name] for name in expected} == pytest.approx(expected, rel=1e-7, abs=1e-12)


def performance(spreads):
    return {"periods": len(spreads), "mean": spreads.ret.mean(), "net": spreads.net.mean(), "late": spreads.late.mean()}


@pytest.fixture(scope="module")
def ends(wide):
    return {pd.Timestamp(p.formation_date): pd.Timestamp(p.end_date) for p in plan_of(wide).periods}


def test_accuracy(wide, scored):
    expected = {"periods": 9, "contracts": len(scored)}
    for form, rows in (("", scored), ("_xs", demeaned(scored))):
        gains = rows.ret**2 - (rows.ret - rows.forecast) ** 2
        expected[f"r2_os{form}"] = r2(rows)
        for name, values in ((f"cw{form}", gains), (f"cw_adjusted{form}", 2 * rows.ret * rows.forecast)):
            expected |= t_and_p(values.groupby(rows.formation_date).mean(), name, f"{name}_p", one_sided=True)
    ics = [stats.spearmanr(rows.forecast, rows.ret)[0] for _, rows in scored.groupby("formation_date")]
    expected |= {"rank_ic": np.mean(ics), **t_and_p(ics, "rank_ic_t", "rank_ic_p")}
    assert_has(one(wide, "from forecast_scores where model = 'gbr'"), expected)


def test_one_model_against_another(wide, outcomes, scored):
    ridge = outcomes.merge(query(wide, "from forecasts where model = 'ridge'"))

    def excess_loss(first, second):
        losses = [((rows.ret - rows.forecast) ** 2).groupby(rows.formation_date).mean() for rows in (first, second)]
        return losses[0] - losses[1]

    expected = t_and_p(excess_loss(ridge, scored), "dm", "dm_p")
    expected |= t_and_p(excess_loss(demeaned(ridge), demeaned(scored)), "dm_xs", "dm_xs_p")
    expected["paper_dm"] = newey_west_t(excess_loss(ridge, scored), as_published=True)
    expected["correlation"] = ridge.forecast.corr(scored.forecast)
    assert_has(one(wide, "from forecast_comparisons where model = 'ridge'"), expected)
    gaps = high_low(scored) - high_low(ridge)
    expected = {"difference": gaps.ret.mean(), **t_and_p(gaps.ret), **t_and_p(gaps.net, "net_t", "net_p")}
    assert_has(one(wide, "from portfolio_comparisons where model = 'gbr'"), expected)


def test_summary_statistics_and_coverage(wide):
    puts = query(wide, "from option_returns where not is_call").ret.sort_values().to_numpy()
    kept = puts[len(puts) // 1000 : -(len(puts) // 1000)]
    scores = (kept - kept.mean()) / kept.std()
    expected = {"contracts": len(puts), "sd": puts.std(ddof=1), "p90": np.quantile(puts, 0.9)}
    expected |= {"skewness": (scores**3).mean(), "kurtosis": (scores**4).mean() - 3}
    assert_has(one(wide, "from return_statistics where sample = 'puts' and variable = 'ret'"), expected)

    held = query(
        wide,
        "select p.*, security from positions p join stocks s on (p.underlying, formation_date) = (s.underlying, date)",
    )
    history, by_day = query(wide, "select *, close * shares as value from stock_history where in_universe"), []
    for day, rows in held.groupby("formation_date"):
        values = history[history.date == day].set_index("security").value
        own, ranks = rows.security.unique(), (values.rank() - 0.5) / len(values)
        by_day.append([len(own), len(rows), rows.is_call.mean(), values[own].sum() / values.sum(), ranks[own].mean()])
    names = ["stocks", "contracts", "calls", "market_share", "size_rank"]
    assert_has(one(wide, "from sample_coverage"), dict(zip(names, np.mean(by_day, axis=0), strict=True)))


def test_deciles_of_equal_count_weighted_by_dollar_open_interest(wide, scored):
    found = query(wide, "from portfolio_returns where model = 'gbr'").set_index(["portfolio", "formation_date"])
    assert len(found) == 9 * 11
    for day, rows in scored.groupby("formation_date"):
        for decile, part in enumerate(quantiles(rows), start=1):
            assert list(found.loc[(str(decile), day), ["ret", "net", "late"]]) == pytest.approx(bought(part), abs=1e-14)
    spreads, free, full = (high_low(scored, share=share) for share in (reference.PAID, 0, 1))
    assert found.loc["H-L"][["ret", "net", "late"]].to_numpy() == pytest.approx(spreads.to_numpy(), abs=1e-14)
    expected = performance(spreads) | t_and_p(spreads.ret) | t_and_p(spreads.net, "net_t", "net_p")
    expected["break_even"] = free.net.mean() / (free.net - full.net).mean()
    assert_has(one(wide, "from portfolio_scores where model = 'gbr' and portfolio = 'H-L'"), expected)


def test_composition_turnover_and_persistence(wide, scored):
    rows = scored.merge(query(wide, "from contract_characteristics"))
    periods = [
        pd.concat(part.assign(decile=n) for n, part in enumerate(quantiles(some), start=1))
        for _, some in rows.groupby("formation_date")
    ]
    lows = [period[period.decile == 1] for period in periods]
    weights = [low.set_index("contract_id").weight / low.weight.sum() for low in lows]
    measures = {
        "stocks": lambda low, period: low.underlying.nunique(),
        "days": lambda low, period: low.ttm.mean(),
        "calls": lambda low, period: low.is_call.mean(),
        "right_sign": lambda low, period: (low.ret * low.forecast > 0).mean(),
        "open_interest": lambda low, period: low.oi.sum() / period.oi.sum(),
        "same_decile": lambda low, period: low.underlying.map(
            low.underlying.value_counts() / period.underlying.value_counts()
        ).mean(),
    }
    expected = {name: np.mean(list(map(measure, lows, periods))) for name, measure in measures.items()}
    expected["turnover"] = np.mean([a.sub(b, fill_value=0).abs().sum() / 2 for a, b in pairwise(weights)])
    assert_has(one(wide, "from portfolio_composition where model = 'gbr' and decile = 1"), expected)

    modes = [
        period.groupby(["underlying", "bucket"]).decile.agg(lambda d: np.bincount(d).argmax()) for period in periods
    ]
    moves = pd.concat(pd.concat({"a": a, "b": b}, axis=1).dropna() for a, b in pairwise(modes))
    found = query(wide, "from portfolio_transitions where model = 'gbr'").set_index(["decile", "next_decile"]).share
    assert found.to_dict() == pytest.approx(moves.groupby("a").b.value_counts(normalize=True).to_dict())


@pytest.fixture(scope="module")
def priced(wide, scored):
    """With margins and expected costs, from the formation day's quotes."""
    terms = query(
        wide,
        """select formation_date, contract_id, expiry, strike, spot, mid, delta, (p.ask - p.bid) / 2 as half,
            (h.ask - h.bid) / (h.ask + h.bid) * spot as stock_half
        from positions p join stocks s on (p.underlying, formation_date) = (s.underlying, s.date)
        join stock_history h using (security, date)""",
    )
    fees = pd.read_parquet(wide / "source/borrow_fees.parquet").astype({"date": "datetime64[us]", "underlying": str})
    rows = scored.merge(terms).merge(fees.rename(columns={"date": "formation_date"}))
    assert rows.fee.max() > 0.05
    due = rows.formation_date.map(
        {pd.Timestamp(p.formation_date): pd.Timestamp(p.due_date) for p in plan_of(wide).periods}
    )
    capital, hedge = (rows.delta * rows.spot - rows.mid).abs(), rows.delta.abs() * rows.spot
    out = np.maximum(np.where(rows.is_call, 1, -1) * (rows.strike - rows.spot), 0)
    short = np.maximum(0.2 * rows.spot - out, 0.1 * rows.spot.where(rows.is_call, rows.strike))
    borrows = rows.is_call == (rows.forecast > 0)
    return rows.assign(
        leverage=hedge / rows.mid,
        per_long=capital / (rows.mid + hedge / 2),
        per_short=capital / (short + hedge / 2),
        expected_option=2 * rows.half / capital,
        expected_hedge=3 * rows.stock_half * rows.delta.abs() / capital,
        expected_fee=borrows * rows.fee.clip(lower=0.05) * (due - rows.formation_date).dt.days / 365 * hedge / capital,
    )


def test_other_sorts_and_denominators(wide, priced):
    last = priced[priced.formation_date == priced.formation_date.max()]
    within = pd.concat(high_low(rows) for _, rows in last.groupby("underlying"))
    found = query(wide, "from strategy_returns where (model, strategy, portfolio) = ('gbr', 'within_stocks', 'H-L')")
    assert_has(found.iloc[-1], within.mean().to_dict())
    delevered = pd.concat(
        part.assign(scale=1 / np.average(part.leverage, weights=part.weight))
        for _, rows in priced.groupby("formation_date")
        for part in quantiles(rows)
    )
    strategies = {
        "across_stocks": high_low(reference.pooled(priced)),
        "equal_weights": high_low(priced.assign(weight=1)),
        "margin_scaled": high_low(priced.assign(long_scale=priced.per_long, short_scale=priced.per_short)),
        "delevered_contracts": high_low(priced.assign(long_scale=1 / priced.leverage, short_scale=1 / priced.leverage)),
        "delevered_deciles": high_low(delevered.assign(long_scale=delevered.scale, short_scale=delevered.scale)),
    }
    found = query(wide, "from strategy_scores where model = 'gbr' and portfolio = 'H-L'").set_index("strategy")
    assert set(found.index) == {*strategies, "within_stocks"}
    for name, spreads in strategies.items():
        assert_has(found.loc[name], performance(spreads))


@pytest.mark.parametrize("costs", ["options", "hedged", "margined"])
@pytest.mark.parametrize("share", [0.25, 0.5])
def test_the_three_panels_of_costs(wide, priced, costs, share):
    rows = priced
    if costs == "options":
        rows = rows.assign(hedge_cost=0, long_fee=0, short_fee=0, expected_hedge=0, expected_fee=0)
    edge = rows.forecast.abs() - share * (rows.expected_option + rows.expected_hedge) - rows.expected_fee
    rows = rows.assign(signal=np.sign(rows.forecast) * edge)
    if costs == "margined":
        scale = rows.per_long.where(rows.forecast > 0, rows.per_short)
        rows = rows.assign(long_scale=rows.per_long, short_scale=rows.per_short, signal=rows.signal * scale)
    found = query(wide, f"from cost_scores where (model, costs, share) = ('gbr', '{costs}', {share})").set_index(
        "sorting"
    )
    assert_has(found.loc["plain"], performance(high_low(rows, share=share)))
    assert_has(found.loc["cost_aware"], performance(high_low(rows[edge > 0], by="signal", share=share)))


def test_hedges_pay_the_stocks_quoted_spreads(wide, priced, ends):
    whole = query(wide, "select formation_date, contract_id from option_returns where exit_reason = 'period_end'")
    rows = priced[priced.filled_days == 0].merge(whole).sample(20, random_state=0)
    days = query(
        wide,
        f"""select contract_id, date, delta, (h.ask - h.bid) / (h.ask + h.bid) * s.close as half
        from quotes join stocks s using (underlying, date) join stock_history h using (security, date)
        where contract_id in {tuple(rows.contract_id)} order by date""",
    )
    for row in rows.itertuples():
        held = days[
            (days.contract_id == row.contract_id) & days.date.between(row.formation_date, ends[row.formation_date])
        ]
        shares = np.abs(np.diff([0, *held.delta[:-1], 0]))
        assert row.hedge_cost == pytest.approx(shares @ held.half / abs(row.delta * row.spot - row.mid))


def test_the_audit_sorts_anew_without_the_stocks_that_are_costly_to_borrow(wide, priced):
    found = query(wide, "from audit_scores where model = 'gbr' and variant = 'easy_to_borrow'").iloc[0]
    easy = priced[priced.fee <= 0.01]
    assert found.contracts == len(easy) < len(priced)
    assert found.high_low == pytest.approx(performance(high_low(easy))["mean"])


def test_the_audit_keeps_forecasts_and_weights(wide, scored):
    found = query(wide, "from audit_scores where model = 'gbr'").set_index("variant")
    fixed = scored[[*KEY, "forecast", "weight", "late"]]
    for execution, rows in query(wide, "from executions").groupby("execution"):
        assert_has(found.loc[execution], reference.scores(fixed.merge(rows)))
    assert_has(found.loc["no_filled_day"], reference.scores(scored[scored.filled_days == 0]))
    assert found.contracts["no_filled_day"] < found.contracts["plain"] == found.contracts["late_entry"]


def test_capped_weights_and_the_largest_stock_reach_the_tables_and_the_report(wide, scored):
    deciles = [quantiles(rows) for _, rows in scored.groupby("formation_date")]
    reweighted = pd.concat(reference.capped(part) for parts in deciles for part in parts)
    expected = reference.scores(reweighted)
    assert_has(one(wide, "from audit_scores where (model, variant) = ('gbr', 'capped_weights')"), expected)
    peak = max(low.groupby("underlying").weight.sum().max() / low.weight.sum() for low, *_ in deciles)
    assert_has(one(wide, "from concentration_scores where (model, leg) = ('gbr', 'short')"), {"peak_weight": peak})
    assert f"With each stock capped at 10%, H-L is {expected['high_low']:.2%}" in (wide / "report.html").read_text()


def test_noise_alone_shows_a_profit_and_a_late_entry_removes_it(wide):
    found = query(wide, "from audit_scores").set_index(["variant", "model"])
    plain, late = found.loc["plain"], found.loc["late_entry"]
    assert (query(wide, "from audit_periods where variant = 'plain'").high_low > 0).all()
    assert (plain.high_low > 0.01).all()
    assert (late.high_low / plain.high_low).between(-0.5, 0.2).all()
    assert late.r2_os["gbr"] < 0 < plain.r2_os["gbr"]
    assert "so it may be quote noise" in (wide / "report.html").read_text()


def test_a_real_premium_survives_a_late_entry(small):
    found = query(small, "from audit_scores").set_index(["variant", "model"])
    plain, late = found.loc["plain"], found.loc["late_entry"]
    assert (plain.high_low > 0.01).all()
    assert (late.high_low > plain.high_low / 2).all()
    assert (late.r2_os > 0).all()
    assert "so it may be quote noise" not in (small / "report.html").read_text()


def test_the_bridge_runs_from_the_papers_result_to_our_sample_and_returns(wide, tmp_path):
    paper = shutil.copytree(wide, tmp_path / "paper")
    edit(paper / "optret.toml", "'ridge', 'gbr'", "'ridge'")
    edit(paper / "optret.toml", "[costs]", '[sample]\npreset = "replication"\n[costs]')
    build(paper, "bridge_scores", "executions")
    stages = query(paper, "from bridge_scores order by stage")
    assert list(stages.rule) == ["none", "missing_exit", "dividends", "drop_frozen", "min_capital"]
    forecasts = query(
        paper,
        """select forecasts.*, dollar_open_interest as weight, option_cost, hedge_cost, long_fee, short_fee
        from positions join forecasts using (formation_date, contract_id)
        join (from executions where execution = 'plain') using (formation_date, contract_id)""",
    )
    for stage, folder in ((0, paper), (4, wide)):
        late = query(
            folder, "select formation_date, contract_id, ret as late from executions where execution = 'late_entry'"
        )
        expected = reference.scores(forecasts.merge(query(folder, "from option_returns")[[*KEY, "ret"]]).merge(late))
        names = ["contracts", "r2_os", "r2_os_xs", "high_low", "late", "net"]
        assert_has(stages.loc[stage], {name: expected[name] for name in names})
    counts = stages.contracts
    assert counts[0] == counts[1] <= counts[2] > counts[3] >= counts[4]
    assert stages.r2_os[0] != stages.r2_os[1]


def test_each_characteristic_is_sorted_with_its_ties_together(wide, outcomes):
    found = query(wide, "from benchmark_scores where kind = 'characteristic'").set_index("benchmark")
    rows = outcomes.merge(query(wide, "select formation_date, contract_id, iv, ttm, mve from characteristics"))
    for name in ("iv", "ttm", "mve"):
        legs = []
        for _, some in rows.groupby("formation_date"):
            ordered, tenth = np.sort(some[name]), -(-len(some) // 10)
            legs.append((some[some[name] <= ordered[tenth - 1]], some[some[name] >= ordered[-tenth]]))
        both = {
            d: np.mean([bought(leg[::d][1]) + reference.sold(leg[::d][0]) for leg in legs], axis=0) for d in (1, -1)
        }
        direction = 1 if both[1][0] > 0 else -1
        assert_has(found.loc[name], {"direction": direction, "mean": both[direction][0], "net": both[direction][1]})
    assert (found["mean"] >= 0).all()
    assert "C" in found.index
    ordered = found.dropna(subset="p").sort_values("p")
    holm = (ordered.p * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1)
    assert list(ordered.holm_p) == pytest.approx(list(holm))


def test_period_factors_and_alphas(wide, scored, ends):
    factors, daily = query(wide, "from period_factors").set_index("formation_date"), query(wide, "from factors")
    for day, rows in scored.groupby("formation_date"):
        held = daily[(daily.date > day) & (daily.date <= ends[day])]
        expected = {"option_market": np.average(rows.ret, weights=rows.weight), "smb": (1 + held.smb).prod() - 1}
        assert_has(factors.loc[day], expected | {"mktrf": (1 + held.mktrf + held.rf).prod() - (1 + held.rf).prod()})
    for subsample, rows in (("all", scored), ("puts", scored[~scored.is_call])):
        spreads = high_low(rows)
        design = factors.loc[spreads.index, ["mktrf", "smb", "hml"]].assign(one=1)
        alpha, net_alpha = np.linalg.lstsq(design, spreads[["ret", "net"]])[0][-1]
        found = one(wide, f"from factor_alphas where (model, subsample, factors) = ('gbr', '{subsample}', 'ff3')")
        assert_has(found, {"alpha": alpha, "net_alpha": net_alpha})
    assert query(wide, "from factor_alphas where factors = 'ff5_and_momentum'").empty


def test_ipca_is_one_regression_on_the_instruments_times_the_factors(wide, outcomes, scored):
    panel = query(
        wide,
        "from panel join stock_panel using (formation_date, underlying) join period_factors using (formation_date)",
    )
    names = [name for name in INSTRUMENTS if panel[name].nunique() > 1]
    z = panel[names].to_numpy(float)
    design = np.hstack([z, z * panel[["mktrf"]].to_numpy(), z * panel[["option_market"]].to_numpy()])
    alpha, market, option = np.linalg.lstsq(design, panel.target)[0].reshape(3, -1)
    means = panel.groupby("formation_date")[["mktrf", "option_market"]].first().mean()
    rows = outcomes.merge(query(wide, "from features join stock_features using (formation_date, underlying)"))
    rows["forecast"] = rows[names].to_numpy(float) @ (alpha + market * means.mktrf + option * means.option_market)
    found = rows[KEY].merge(query(wide, "from ipca_forecasts"))
    assert (len(INSTRUMENTS), len(found)) == (50, len(outcomes))
    assert found.forecast.to_numpy() == pytest.approx(rows.forecast.to_numpy(), abs=1e-8)
    spreads = high_low(rows)
    expected = performance(spreads) | t_and_p(high_low(scored).ret - spreads.ret, "lead_t", "lead_p")
    assert_has(one(wide, "from benchmark_scores where kind = 'ipca'"), expected)


def test_the_components_of_the_indices(wide):
    day = pd.Timestamp("2014-05-23")
    rows = query(
        wide,
        f"from indices join positions using (formation_date, contract_id, underlying) where formation_date = '{day}'",
    )
    rows = rows.merge(query(wide, "select formation_date, contract_id, bucket, ivrv from characteristics"))
    history = query(
        wide, f"select underlying, h.* from stocks join stock_history h using (security, date) where date <= '{day}'"
    )
    ownership, analysts = query(wide, f"from ownership where known_date <= '{day}'"), query(wide, "from analysts")
    for underlying, own in list(rows.groupby("underlying"))[:8]:
        days = history[history.underlying == underlying].set_index("date").sort_index()
        returns, cusip = days.ret[day - pd.Timedelta(days=90) :].dropna(), days.cusip.iloc[-1]
        volatility, near = np.log1p(returns).std() * 252**0.5, own[own.bucket == "short_term_atm"]
        values = [
            black_scholes(r.is_call, r.spot, r.strike, (r.expiry - day).days / 365, 0, volatility)[0]
            for r in near.itertuples()
        ]
        filed = ownership[ownership.cusip == cusip].sort_values("report_date").iloc[-1]
        expected = {
            "kurtosis": returns.kurt(),
            "price_gap": abs(np.log(near.mid / values).mean()),
            "volatility_gap": abs(own.ivrv.iloc[0]),
            "ownership": filed.shares / days.shares[filed.report_date],
            "analysts": analysts[(analysts.cusip == cusip) & (analysts.date <= day)]
            .sort_values("date")
            .analysts.iloc[-1],
        }
        assert_has(own.iloc[0], expected)


def test_an_index_is_the_quintile_of_the_mean_decile(wide):
    def groups(values, count):
        return np.floor(count * (values.rank() - 0.5) / values.count() + 1e-10) + 1

    rows = query(wide, "from indices where formation_date = '2014-05-23'")
    signs = {
        "stock_frictions": {"idiovol": 1, "mve": -1, "age": -1, "ownership": -1, "analysts": -1},
        "option_frictions": {
            "optspread": 1,
            "margin": 1,
            "doi": -1,
            "bucket_vol": -1,
            "ivvol": 1,
            "kurtosis": 1,
            "baspread": 1,
        },
        "mispricing": {"volatility_gap": 1, "price_gap": 1, "forecast_size": 1},
    }
    for index, components in signs.items():
        members = rows.drop_duplicates("underlying") if index == "stock_frictions" else rows
        deciles = pd.DataFrame(
            {name: groups(sign * members[name].astype(float), 10) for name, sign in components.items()}
        )
        expected = groups(deciles.mean(axis=1).where(deciles.count(axis=1) > len(components) / 2), 5)
        assert set(expected.dropna()) == {1, 2, 3, 4, 5}
        assert list(members[index].fillna(0)) == list(expected.fillna(0))


def test_double_sorts_are_equally_weighted(wide, scored):
    rows = scored.merge(query(wide, "select formation_date, contract_id, mispricing from indices")).assign(weight=1)
    found = query(wide, "from double_sort_scores where (model, split, portfolio) = ('gbr', 'mispricing', 'H-L')")
    spreads = {str(quintile): high_low(some, 5) for quintile, some in rows.groupby("mispricing")}
    spreads["H-L"] = spreads["5"] - spreads["1"]
    assert len(found) == 6
    for row in found.to_dict("records"):
        assert_has(row, performance(spreads[row["subsample"]]))


def test_each_subsample_is_scored_on_its_own(wide, scored, ends):
    stocks = query(
        wide,
        """select underlying, date as formation_date, company, h.close * h.shares as value
        from stocks join stock_history h using (security, date)""",
    )
    rows = scored.merge(stocks.assign(place=stocks.groupby("formation_date").value.rank(ascending=False)))

    def during(events, by):
        dates = events.groupby(by).date.agg(list)
        held = rows[["formation_date", by]].drop_duplicates()
        held["has"] = [any(day < d <= ends[day] for d in dates.get(name, [])) for day, name in held.to_numpy()]
        return rows.merge(held, how="left").has

    has_earnings = during(query(wide, "select company, rdq as date from quarterly_accounts"), "company")
    has_news = during(query(wide, "from news"), "underlying")
    atm = rows[rows.bucket == "short_term_atm"]
    parts = {
        ("side", "puts"): rows[~rows.is_call],
        ("bucket", "short_term_atm"): atm,
        ("bucket_portfolio", "short_term_atm"): reference.pooled(atm),
        ("size", "largest"): rows[rows.place <= 20],
        ("earnings", "with"): rows[has_earnings],
        ("news", "with"): rows[has_news],
        ("news", "without"): rows[~has_news & has_news.groupby(rows.formation_date).transform("any")],
    }
    found = query(wide, "from subsample_scores where model = 'gbr'").set_index(["split", "subsample"])
    for key, part in parts.items():
        assert_has(found.loc[key], reference.scores(part))
    assert found.periods["news", "with"] == 3


def test_years_months_and_states_of_the_economy(wide, scored, ends):
    end = scored.formation_date.map(ends)
    spans = query(wide, "from calendar_scores where model = 'gbr'").set_index("span")
    assert list(spans.index) == ["2014-04", "2014-05", "2014"]
    assert_has(spans.loc["2014"], reference.scores(scored))
    assert_has(spans.loc["2014-05"], reference.scores(scored[end >= "2014-05-01"]))
    # Fear is unknown in the first week, and then 30, 30, 10, 10, 20, 20, 12 and 12.
    is_high = end.between("2014-04-10", "2014-04-23") | end.between("2014-05-08", "2014-05-21")
    parts = {"boom": end < "2014-05-02", "high": is_high, "low": ~is_high & (end > "2014-04-10")}
    states = query(wide, "from state_scores where model = 'gbr'").set_index("state")
    for state, is_in in parts.items():
        assert_has(states.loc[state], reference.scores(scored[is_in]))
    assert "ended" not in set(states.series)


def test_a_cost_setting_refits_nothing(wide, tmp_path):
    folder = shutil.copytree(wide, tmp_path / "copy")
    for old, new in (("effective_spread = 0.5", "effective_spread = 0.4"), ("borrow_fee = 0.05", "borrow_fee = 0.01")):
        edit(folder / "optret.toml", old, new)
        tables = {node.split()[0] for node in stale(folder)}
        assert tables >= {"portfolio_returns", "audit_scores", "benchmark_scores", "report"}
        assert not tables & {"option_returns", "model_gbr", "model_ridge", "forecasts", "ipca_fits", "shap_values"}
    assert tables >= {"executions", "expected_costs"}


def test_the_replication_preset_takes_the_papers_lags_and_rebuilds_only_the_scores(wide, scored, tmp_path, monkeypatch):
    monkeypatch.setattr(inference, "MIN_PERIODS", 4)
    folder = shutil.copytree(wide, tmp_path / "copy")
    own_rules = 'missing_exit = "model"\ndividends = "declared"\ndrop_frozen = true\nmin_capital = 0.1'
    edit(folder / "optret.toml", "[costs]", f'[sample]\npreset = "replication"\n{own_rules}\n[costs]')
    tables = {node.split()[0] for node in stale(folder)}
    assert tables >= {"forecast_scores", "audit_scores", "factor_alphas", "state_scores", "benchmark_scores"}
    assert [node.table for node in build(folder, "portfolio_scores")] == ["portfolio_scores"]
    expected = {"t": newey_west_t(high_low(scored).ret, as_published=True)}
    assert_has(one(folder, "from portfolio_scores where model = 'gbr' and portfolio = 'H-L'"), expected)


def test_a_users_label_stays_text_in_the_report(wide):
    page = (wide / "report.html").read_text()
    assert "=bust &lt;b&gt;&amp;_%" in page
    assert "<b>" not in page
