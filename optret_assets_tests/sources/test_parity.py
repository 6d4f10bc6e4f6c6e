"""Stock prices that were adjusted afterwards do not belong beside the strikes of the day."""

import numpy as np
import pandas as pd
import pytest

from optret_assets.errors import OptretError
from optret_assets_tests import retail
from optret_assets_tests.harness import build, edit, query
from optret_assets_tests.retail import DAYS, chain, closes

QUOTES = chain(closes())


def stocks(prices):
    return pd.DataFrame({"Date": DAYS, "Open": 1, "Close": prices.to_numpy()})


@pytest.mark.parametrize(
    ("factor", "message"),
    [
        (0.99, r'later dividends \(the quotes put ACME at 1\.00\d* times.*adjusted_for = "dividends"'),
        (0.25, "later split"),
    ],
)
def test_an_adjusted_stock_file_is_refused(tmp_path, factor, message):
    with pytest.raises(OptretError, match=message):
        build(retail.write(tmp_path, QUOTES.drop(columns="spot"), stocks=stocks(closes() * factor)), "quotes")


def test_an_adjusted_price_in_the_quotes_is_refused_unless_the_user_vouches_for_it(tmp_path):
    folder = retail.write(tmp_path, QUOTES.assign(spot=QUOTES.spot * 0.97))
    with pytest.raises(OptretError, match="check_stock_prices = false"):
        build(folder, "quotes")
    edit(folder / "optret.toml", "greeks =", "check_stock_prices = false\ngreeks =")
    assert build(folder, "quotes")


def test_the_setting_that_the_message_names_mends_it(tmp_path):
    dividend = 2.0 * (np.array(DAYS) == DAYS[-1])
    adjusted = stocks(closes() * np.where(dividend, 1, 1 - 2 / closes().iloc[-2])).assign(dividend=dividend)
    with pytest.raises(OptretError, match='adjusted_for = "dividends"'):
        build(retail.write(tmp_path, QUOTES, stocks=adjusted), "quotes")
    build(retail.write(tmp_path, QUOTES, 'adjusted_for = "dividends"', stocks=adjusted), "quotes")
    assert list(query(tmp_path, "from stocks order by date")["close"]) == pytest.approx(list(closes()), abs=1e-6)


def test_quotes_from_earlier_in_the_day_pass(tmp_path):
    rng = np.random.default_rng(5)
    names = [f"S{number}" for number in range(40)]
    quotes = [chain(closes(n) * np.exp(rng.normal(0, 0.01, len(DAYS))), name) for n, name in enumerate(names)]
    prices = pd.concat(stocks(closes(n)).assign(Ticker=name) for n, name in enumerate(names))
    assert build(retail.write(tmp_path, pd.concat(quotes), stocks=prices), "quotes")


def test_one_adjusted_stock_among_many_is_refused(tmp_path):
    names = [f"S{number}" for number in range(60)]
    prices = pd.concat(stocks(closes() * (0.99 if name == "S7" else 1)).assign(Ticker=name) for name in names)
    quotes = pd.concat(QUOTES.assign(underlying=name) for name in names)
    with pytest.raises(OptretError, match="the quotes put S7 at"):
        build(retail.write(tmp_path, quotes, stocks=prices), "quotes")
