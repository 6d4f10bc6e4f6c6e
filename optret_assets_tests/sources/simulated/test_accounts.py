from optret_assets.sources.items import ANNUAL_ITEMS, QUARTERLY_ITEMS
from optret_assets_tests.sources.simulated.exports import row, rows


def test_every_item_is_mostly_present_and_sometimes_missing(clean):
    for table, items in (("funda", ANNUAL_ITEMS), ("fundq", QUARTERLY_ITEMS)):
        present = clean.sql(f"from {table}").df()[list(items)].notna().mean()

        assert 0.3 < present.min() < 1


def test_the_balance_sheet_balances(clean):
    errors = row(
        clean,
        """
        select max(abs("at" - act - ppent - intan - ao)), max(abs("at" - lt - pstk - ceq)),
            max(abs(lt - lct - dltt - lo)), max(abs(ebit + nopi - xint - txt - ib))
        from funda
        """,
    )

    assert max(errors) < 0.005


def test_a_year_is_the_sum_of_its_quarters(clean):
    years, complete, largest_error = row(
        clean,
        """
        with years as (
            select gvkey, fyearq as fyear, max(datadate) as datadate, list(fqtr order by datadate) as quarters,
                sum(saleq) as saleq, arg_max(atq, datadate) as atq
            from fundq group by all
        )
        select count(*), countif(quarters = [1, 2, 3, 4]), max(abs(sale - saleq) + abs("at" - atq))
        from funda left join years using (gvkey, fyear, datadate)
        """,
    )

    assert years == complete > 0
    assert largest_error < 0.005


def test_fiscal_years_vary_and_are_named_as_compustat_names_them(clean):
    offsets = dict(rows(clean, "select distinct month(datadate), year(datadate) - fyear from funda"))

    assert len(offsets) >= 4
    assert all(offset == (month <= 5) for month, offset in offsets.items())
    assert rows(clean, "from fundq where datadate != last_day(datadate) or rdq - datadate not between 15 and 50") == []


def test_most_firms_have_years_of_unbroken_history(clean):
    long_histories, gaps = row(
        clean,
        """
        with firms as (select count(*) as n, date_diff('month', min(datadate), max(datadate)) as span from fundq
            group by gvkey)
        select avg((n >= 17)::int), countif(span != 3 * (n - 1)) from firms
        """,
    )

    assert long_histories > 0.8
    assert gaps == 0


def test_a_statement_has_the_price_of_its_own_day(clean):
    assert row(
        clean,
        """
        select bool_and(prccq = dlyprc), max(abs(1000 * cshoq / shrout - 1)) < 0.05
        from fundq join ccmxpf_lnkhist using (gvkey)
        asof join dsf_v2 on lpermno = permno and datadate >= dlycaldt
        """,
    ) == (True, True)


def test_accounts_persist_and_dividends_start_and_stop(clean):
    persistence, starts, stops = row(
        clean,
        """
        with steps as (
            select lt / "at" as leverage, lag(lt / "at") over w as old_leverage, dvt, lag(dvt) over w as old_dvt
            from funda window w as (partition by gvkey order by datadate)
        )
        select corr(leverage, old_leverage), countif(dvt > 0 and old_dvt = 0), countif(dvt = 0 and old_dvt > 0)
        from steps
        """,
    )

    assert persistence > 0.7
    assert min(starts, stops) > 5
