from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from scipy.stats import norm

from optret_assets.errors import OptretError
from optret_assets.market.calendar import NYSE
from optret_assets.settings.reading import read_settings
from optret_assets.sources.simulated import SHAPES, market, simulate, simulate_market, smile
from optret_assets.sources.simulated.listing import FARTHEST_MONTH
from optret_assets.sources.simulated.months import Month, day_number
from optret_assets_tests.sources.simulated.exports import PLAIN, SHAPE, SMALL, row, rows, write


@pytest.fixture(scope="module")
def noisy(tmp_path_factory):
    return write(tmp_path_factory.mktemp("noisy"), noise=1.0)


def test_every_trading_day_has_quotes_and_no_other(clean):
    days = NYSE.between(date(2014, 1, 1), date(2015, 2, 28))

    assert [day for (day,) in rows(clean, "select distinct date from quotes order by date")] == days


def test_a_contract_has_one_row_a_day_and_keeps_its_terms(noisy):
    assert rows(noisy, "select optionid from quotes group by optionid, date having count(*) > 1") == []
    assert (
        rows(noisy, "select secid from quotes group by secid, date, exdate, cp_flag, strike having count(*) > 1") == []
    )
    assert row(noisy, "select count(distinct (optionid, secid, exdate, cp_flag)) from quotes") == row(
        noisy, "select count(distinct optionid) from quotes"
    )


@pytest.mark.parametrize(
    ("printed", "last_day"),
    [
        (date(2014, 4, 19), date(2014, 4, 17)),
        (date(2015, 1, 17), date(2015, 1, 16)),
        (date(2015, 2, 20), date(2015, 2, 20)),
    ],
)
def test_expiries_are_printed_as_the_vendor_prints_them(clean, printed, last_day):
    assert row(clean, f"select max(date) from quotes where exdate = '{printed}'") == (last_day,)


def test_the_filters_have_weekly_and_nonstandard_contracts_to_drop(clean):
    weekly, nonstandard = row(
        clean,
        "select countif(expiry_indicator = 'w') / count(*), avg((ss_flag = '1' and contract_size != 100)::int)"
        " from quotes",
    )

    assert rows(clean, "from quotes where (day(exdate) > 22) and expiry_indicator is null") == []
    assert 0 < weekly < 0.02
    assert 0 < nonstandard < 0.02


def test_a_split_divides_the_strike_and_keeps_the_contract(clean):
    changes = rows(
        clean,
        """
        with steps as (
            select secid, date, cfadj / lag(cfadj) over w as growth, lag(strike) over w / strike as shrinkage
            from quotes window w as (partition by optionid order by date)
        )
        select distinct growth, round(shrinkage, 3), adj_factor, distr_type
        from steps left join distributions using (secid, date) where growth != 1 or shrinkage != 1
        """,
    )

    assert changes == [(2, 2, 2, 2)]


def test_stock_returns_include_dividends_and_see_through_splits(clean):
    dividends, largest_error = row(
        clean,
        """
        with steps as (
            select amount, "return" + 1 as printed,
                (close + coalesce(amount, 0)) * cfadj / lag(close * cfadj) over w as computed
            from stocks left join distributions using (secid, date) window w as (partition by secid order by date)
        )
        select count(*) filter (amount > 0), max(abs(printed - computed)) from steps
        """,
    )

    assert dividends > 0
    assert largest_error < 1e-6
    assert rows(clean, "from stocks where low > least(open, close) or high < greatest(open, close)") == []


def test_dividends_are_declared_before_the_month_in_which_they_go_ex(clean):
    query = "select bool_and(declare_date // 100 < ex_date // 100) from distributions where distr_type = 1"

    assert row(clean, query) == (True,)


def test_a_delisted_stock_stops_with_its_quotes_and_is_replaced(clean):
    ends = "select secid, max(date) from {} group by secid order by secid"

    assert rows(clean, ends.format("quotes")) == rows(clean, ends.format("stocks"))
    assert row(clean, "select count(distinct secid) from stocks")[0] > SHAPE.stocks
    assert row(clean, "select count(*) from stocks where date = '2015-02-02'") == (SHAPE.stocks,)


def test_without_noise_every_quote_is_present_and_sound(clean):
    unsound = """
        from quotes join stocks using (secid, date)
        where not (0 <= best_bid and best_bid < best_offer)
            or mid < if(cp_flag = 'C', 1, -1) * (close - strike) - 0.003
    """
    absent = """
        select optionid
        from (select optionid, secid, min(date) as since, max(date) as until, count(*) as n from quotes group by all)
        join stocks using (secid) where date between since and until
        group by optionid having count(*) != min(n)
    """

    assert rows(clean, unsound) == []
    assert rows(clean, absent) == []


def test_noise_brings_each_kind_of_defect(clean, noisy):
    query = """
        with steps as (
            select *, (best_bid, best_offer) = lag((best_bid, best_offer)) over w
                and abs(delta * (close - lag(close) over w)) > 3 * (best_offer - best_bid) + 0.05 as frozen
            from quotes join stocks using (secid, date) window w as (partition by optionid order by date)
        )
        select countif(best_bid > best_offer), countif(best_offer = 0), countif(frozen),
            countif(delta is null and abs(strike / close - 1) < 0.01 and exdate > date + 30), -count(*)
        from steps
    """

    assert (np.array(row(noisy, query)) > np.array(row(clean, query)) + 10).all()


def test_the_vendors_volatility_and_delta_come_from_the_noisy_mid(noisy):
    q = noisy.sql("""
        select close, strike, mid, impl_volatility as iv, delta, (exdate - date) / 365 as years
        from quotes join stocks using (secid, date)
        where cp_flag = 'C' and dayname(exdate) = 'Friday' and delta is not null
            and secid not in (select secid from distributions where distr_type = 1)
    """).fetchnumpy()
    deviation = q["iv"] * np.sqrt(q["years"])
    d1 = np.log(q["close"] / q["strike"]) / deviation + deviation / 2

    price = q["close"] * norm.cdf(d1) - q["strike"] * norm.cdf(d1 - deviation)

    assert len(price) > 10_000
    np.testing.assert_allclose(price, q["mid"], atol=1e-3)
    np.testing.assert_allclose(norm.cdf(d1), q["delta"], atol=1e-4)


def test_quote_errors_have_mean_zero_and_are_independent_from_day_to_day(clean, noisy):
    mids = "select optionid, date, mid from quotes where best_offer > 0"
    both = noisy.sql(mids).df().merge(clean.sql(mids).df(), on=["optionid", "date"])
    both = both[both.mid_y > 1].sort_values(["optionid", "date"])
    error = (both.mid_x / both.mid_y - 1).clip(-0.1, 0.1)

    assert error.std() > 0.005
    assert abs(error.mean()) < 0.001
    assert abs(error.corr(error.groupby(both.optionid).shift())) < 0.02


def test_truth_has_a_finite_row_for_every_quote_at_a_month_end(noisy):
    month_ends = """
        select date, optionid::varchar from quotes
        where date in (select max(date) from quotes group by date_trunc('month', date)) order by all
    """
    finite = "select formation_date, contract_id from truth where isfinite(expected_ret) order by all"

    assert rows(noisy, finite) == rows(noisy, month_ends)
    assert noisy.sql("from truth").types == ["DATE", "VARCHAR", "DOUBLE"]


def test_without_premium_or_noise_only_rounding_is_expected_to_earn(tmp_path):
    db = write(tmp_path, SMALL, premium="none")

    (largest_gain,) = row(
        db,
        """
        select max(abs(expected_ret * (delta * close - mid)))
        from quotes join stocks using (secid, date)
        join truth on formation_date = date and contract_id = optionid::varchar where mid > 0.01
        """,
    )

    assert largest_gain < 0.0026


def test_noise_and_premium_change_neither_stocks_nor_trading(tmp_path):
    plain = write(tmp_path / "plain", SMALL, premium="none", noise=0)
    other = write(tmp_path / "other", SMALL, premium="strong", noise=2)
    trading = "select optionid, date, strike, volume, open_interest from quotes"

    for table in ("secprd", *PLAIN):
        assert rows(plain, f"from {table}") == rows(other, f"from {table}")
    assert set(rows(other, trading)) < set(rows(plain, trading))


def test_the_seed_decides_the_rows_and_more_months_only_add_to_them(tmp_path):
    first = write(tmp_path / "first", SMALL, noise=1)
    longer = write(tmp_path / "longer", replace(SMALL, months=5), noise=1)
    other = write(tmp_path / "other", SMALL, seed=6, noise=1)

    for table in ("opprcd", "secprd", "vsurfd", "truth", *PLAIN):
        query = f"select columns(lambda name: name not in ('edate', 'linkenddt')) from {table}"
        original = rows(first, query)
        assert rows(longer, query)[: len(original)] == original
        assert rows(other, query) != original or table in ("opcrsphist", "ccmxpf_lnkhist", "zerocd")


def test_batches_leave_no_contract_out(tmp_path, monkeypatch):
    prices = "select optionid, date, best_bid, best_offer from quotes order by all"
    whole = rows(write(tmp_path, SMALL), prices)
    monkeypatch.setattr(market, "CONTRACTS_PER_BATCH", 50)

    assert rows(write(tmp_path, SMALL), prices) == whole


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_enormous_noise_still_gives_finite_quotes_and_truth(tmp_path):
    db = write(tmp_path, SMALL, noise=1e6)

    assert row(db, "select bool_and(isfinite(mid) and best_bid >= 0) from quotes") == (True,)
    assert row(db, "select bool_and(isfinite(expected_ret)) from truth") == (True,)


def test_the_settings_are_valid_and_progress_counts_months(tmp_path):
    seen = []
    simulate_market(tmp_path, SMALL, seed=3, premium="paper", noise=1e-7, on_progress=lambda *s: seen.append(s))

    settings = read_settings(tmp_path / "optret.toml")

    recorded = {"size": "tiny", "seed": 3, "premium": "paper", "noise": 1e-7, "prices": "quotes", "rate": 0.0}
    assert settings.simulation.model_dump() == recorded
    assert (settings.study.first_test_month, settings.models.effort) == ("2015-01", "quick")
    assert seen == [(1, 3), (2, 3), (3, 3)]


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_each_size_has_enough_history_and_two_test_years(shape):
    months_before_test = Month.of(shape.first_test_month).number - Month.of(shape.first_month).number

    assert months_before_test - 1 >= shape.min_train_periods + shape.validation_periods
    assert shape.months - months_before_test >= 24


def test_the_smile_reaches_the_farthest_expiry_of_any_month():
    lives = [
        day_number((month + FARTHEST_MONTH).standard_expiry.last_day) - day_number(month.days[0])
        for month in SHAPES["paper"].calendar
    ]

    assert max(lives) <= smile.LONGEST_DAYS


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("noise", -0.1),
        ("noise", float("nan")),
        ("noise", float("inf")),
        ("rate", -0.01),
        ("rate", 4.0),
        ("rate", float("nan")),
        ("seed", -1),
        ("seed", 2**63),
        ("premium", "huge"),
        ("size", "huge"),
    ],
)
def test_a_bad_argument_is_named_and_nothing_is_written(tmp_path, name, value):
    arguments = {"size": "tiny", "seed": 0, "premium": "none", "noise": 0.0, name: value}

    with pytest.raises(OptretError, match=name):
        simulate(tmp_path / "project", **arguments)

    assert not (tmp_path / "project").exists()


@pytest.mark.parametrize(
    ("change", "message"), [({"stocks": 0}, "stocks is 0"), ({"months": 100}, "2014-01 to 2022-04")]
)
def test_an_impossible_shape_is_refused(change, message):
    with pytest.raises(OptretError, match=message):
        replace(SHAPE, **change)
