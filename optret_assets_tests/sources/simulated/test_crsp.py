from datetime import date
from itertools import islice

import numpy as np

from optret_assets.sources.simulated.crsp import Links, daily_stocks
from optret_assets.sources.simulated.identifiers import stock_secids
from optret_assets.sources.simulated.industries import industry_codes
from optret_assets.sources.simulated.months import Month
from optret_assets.sources.simulated.stocks import stock_months
from optret_assets_tests.sources.simulated.exports import SP500, VIX, row, rows

LINKED = "dsf_v2 join opcrsphist on dsf_v2.permno = opcrsphist.permno and dlycaldt between sdate and edate"


def test_the_link_leads_to_the_same_prices(clean):
    in_crsp = f"select secid, dlycaldt, dlyprc, dlyret, dlyvol, shrout from {LINKED} where dlydelflg = 'N' order by all"
    in_optionmetrics = 'select secid, date, close, "return", volume, shrout from stocks order by all'

    assert rows(clean, in_crsp) == rows(clean, in_optionmetrics)
    assert rows(clean, "from dsf_v2 where not (dlybid < dlyask and dlyprc between dlybid and dlyask)") == []


def test_a_buyout_has_a_last_row_on_the_next_trading_day_and_other_delistings_have_none():
    (stocks,) = stock_months(np.random.default_rng(0), 5000, [Month.of(date(2014, 4, 1))])
    daily, links = daily_stocks(stocks).to_pandas(), Links()
    links.record(stocks)

    last = daily.assign(place=daily.groupby("permno").cumcount()).groupby("permno").tail(1).sort_values("permno")
    bought, left = (last.dlydelflg == "Y").to_numpy(), ~stocks.listed[-1]
    last_price, paid = (stocks.close[last.place[bought] - back, bought] for back in (1, 0))

    assert 0 < bought.sum() == (daily.dlydelflg == "Y").sum() < left.sum()
    assert (last.place == stocks.listed.sum(axis=0) - 1 + bought).all()
    assert (last.dlyprc.isna() == bought).all()
    assert ((last.tradingstatusflg == "D") == bought).all()
    np.testing.assert_allclose(last_price * (1 + last.dlyret[bought]), paid, rtol=1e-6)
    assert links.to_optionmetrics()["edate"].to_pylist() == last.dlycaldt.tolist()


def test_only_a_listed_stock_has_an_open_link_to_compustat(clean):
    assert rows(clean, "select lpermno from ccmxpf_lnkhist where linkenddt is null order by all") == rows(
        clean, "select permno from dsf_v2 where dlycaldt = '2015-02-27' and dlydelflg = 'N' order by all"
    )


def test_a_day_without_a_trade_has_no_range(clean):
    assert rows(clean, "select distinct dlyhigh, dlylow from dsf_v2 where dlyvol = 0") == [(None, None)]


def test_holders_and_analysts_follow_listed_stocks(clean):
    least, most = row(
        clean,
        """
        with held as (select cusip, rdate, sum(shares) as shares from s34 where fdate = rdate group by all)
        select min(shares / shrout / 1000), max(shares / shrout / 1000)
        from held asof join dsf_v2 on held.cusip = dsf_v2.cusip and rdate >= dlycaldt
        """,
    )
    strays = "from statsum_epsus anti join dsf_v2 on statsum_epsus.cusip = dsf_v2.cusip and statpers = dlycaldt"

    assert 0 < least < most < 1
    assert row(clean, "select count(distinct rdate) from s34") == (4,)
    assert row(clean, "select count(distinct statpers), min(numest) > 0 from statsum_epsus") == (14, True)
    assert rows(clean, strays) == []


def test_even_a_tiny_market_has_several_stocks_in_each_industry_and_some_sin():
    sic, _ = industry_codes(40)

    assert np.unique(sic // 100, return_counts=True)[1].tolist() == [5] * 8
    assert 2082 in sic


def test_no_stock_takes_the_secid_of_an_index():
    assert {SP500, VIX}.isdisjoint(islice(stock_secids(), 20_000))
