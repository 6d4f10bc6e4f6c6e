"""Dates that cannot be right: stray years, and monthly or weekly rows where daily ones are needed."""

from datetime import date, timedelta

import pandas as pd
import pytest

from optret_assets.errors import OptretError
from optret_assets.market.calendar import NYSE
from optret_assets_tests import retail
from optret_assets_tests.harness import edit, in_process, plan_of

QUOTES = retail.chain(retail.closes())
PRICES = retail.closes().rename_axis("date").reset_index(name="close").assign(ticker="ACME")
YEAR = pd.DataFrame({"date": NYSE.between(date(2020, 3, 2), retail.DAYS[-1]), "ticker": "ZED", "close": 31})
STAMPS = pd.to_datetime(YEAR.date).dt


def with_rows(rows, added, day):
    return pd.concat([rows, added.assign(date=day)])


@pytest.mark.parametrize(
    ("rows", "day"),
    [
        (1, date(2051, 3, 8)),
        (1, date(1921, 3, 8)),
        (1, date(2020, 3, 9)),
        (10, date(2012, 3, 8)),
        (10, date(2022, 3, 8)),
    ],
)
def test_a_stray_year_is_named_and_the_correction_that_is_shown_removes_it(tmp_path, rows, day):
    retail.write(tmp_path, with_rows(QUOTES, QUOTES[:rows], day))
    row = rf"quotes.csv has a row dated {day} \(underlying ACME, expiry 2021-04-16, is_call \w+, strike 90"
    with pytest.raises(OptretError, match=row) as error:
        plan_of(tmp_path)
    (tmp_path / "corrections.toml").write_text("\n".join(error.value.remedy.splitlines()[1:4]))
    assert plan_of(tmp_path).manifest.days("quotes") == set(retail.DAYS)


def test_a_stray_stock_price_can_be_given_its_date(tmp_path):
    prices = PRICES.assign(date=PRICES.date.replace({retail.EVENT: date(2011, 3, 10)}))
    with pytest.raises(OptretError, match=r"ACME.csv has a row dated 2011-03-10 \(underlying ACME\)"):
        plan_of(retail.write(tmp_path, QUOTES, stocks=prices))
    (tmp_path / "corrections.toml").write_text("[[stocks]]\nwhere = { date = 2011-03-10 }\nset = { date = 2021-03-10 }")
    assert plan_of(tmp_path).data_days == set(retail.DAYS)


def test_a_row_a_few_weeks_in_the_future_is_refused(tmp_path):
    today = date.today()
    recent = [QUOTES[:10].assign(date=today - timedelta(days=n), expiry=today + timedelta(days=60)) for n in range(7)]
    retail.write(tmp_path, with_rows(pd.concat(recent), recent[0], today + timedelta(days=20)))
    with pytest.raises(OptretError, match=r"in the future.* 9 more are dated"):
        plan_of(tmp_path)


def test_a_real_day_long_before_the_rest_and_decades_of_stock_prices_are_kept(tmp_path):
    early = date(2015, 6, 5)
    quotes = with_rows(QUOTES, QUOTES[:10].assign(expiry=date(2015, 7, 17)), early)
    history = [*pd.bdate_range("1962-01-02", "1962-03-30").date, *NYSE.between(early, date(2015, 6, 30))]
    prices = pd.concat([pd.DataFrame({"date": history, "close": 100, "ticker": "ACME"}), PRICES])
    assert plan_of(retail.write(tmp_path, quotes, stocks=prices)).data_days == {early, *retail.DAYS}


@pytest.mark.parametrize(
    ("spacing", "rows"),
    [
        ("monthly", YEAR.groupby([STAMPS.year, STAMPS.month]).tail(1)),
        ("monthly", YEAR[:12].assign(date=pd.date_range("2020-04-01", periods=12, freq="MS"))),
        ("weekly", YEAR.groupby(STAMPS.to_period("W")).tail(1)),
    ],
)
def test_a_sparse_file_among_daily_ones_is_refused_as_such(tmp_path, spacing, rows):
    retail.write(tmp_path, QUOTES, stocks=PRICES)
    rows.to_csv(tmp_path / "ZED.csv", index=False)
    edit(tmp_path / "optret.toml", '"ACME.csv"', '["ACME.csv", "ZED.csv"]')
    with pytest.raises(OptretError, match=rf"rows of ZED.csv are {spacing}, and \[sources.stocks\] needs daily"):
        plan_of(tmp_path)


def test_init_refuses_monthly_files_of_one_date_each(tmp_path):
    QUOTES.to_csv(tmp_path / "quotes.csv", index=False)
    for day in (20210129, 20210226, 20210331):
        (tmp_path / f"msf{day}.csv").write_text(f"PERMNO,date,TICKER,PRC,RET\n10500,{day},ACME,98,0.01\n")
    with pytest.raises(OptretError, match="are monthly"):
        in_process(tmp_path, "init", *tmp_path.glob("*.csv"))


def test_weekly_prices_may_go_with_weekly_quotes(tmp_path):
    fridays = {day for day in retail.DAYS if day.weekday() == 4}
    retail.write(tmp_path, QUOTES[QUOTES.date.isin(fridays)], stocks=PRICES[PRICES.date.isin(fridays)])
    assert plan_of(tmp_path).data_days == fridays


def test_quotes_that_were_all_saved_on_weekends_are_explained(tmp_path):
    with pytest.raises(OptretError, match=r"closed on 2021-03-06.*trading day before"):
        plan_of(retail.write(tmp_path, QUOTES[:10].assign(date=date(2021, 3, 6))))


def test_the_survey_names_days_and_stocks_with_quotes_but_no_price(tmp_path):
    quotes = pd.concat([QUOTES, QUOTES.assign(underlying="ZED")])
    retail.write(tmp_path, quotes, stocks=pd.concat([PRICES[2:], PRICES[5:].assign(ticker="ZED")]))
    printed = in_process(tmp_path, "init")
    assert "which give no positions or hedges: 2021-02-19, 2021-02-22." in printed
    assert "on which others have both: ZED (3 of 19)." in printed
