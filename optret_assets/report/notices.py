"""What a reader must know before trusting a result. The report and the command line say the same."""

from optret_assets.evaluation.inference import LEVEL, MIN_PERIODS, PAPER_LAGS, NeweyWest
from optret_assets.lake.basis import fact
from optret_assets.months import month_of
from optret_assets.plan import Plan
from optret_assets.report.formats import listing, share

NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
SIMULATED = "All data here is simulated. These results say nothing about real markets."
NO_VOLUME = (
    "Where the quotes have no volume, the volume filter asks for open interest instead; with neither, it is off. "
    "The sample then has contracts that may not have traded."
)
EQUAL_WEIGHTS = "Where the quotes have no open interest, portfolios and buckets weight their contracts equally."


@fact("the notices on the data")
def about_data(plan: Plan) -> list[str]:
    """Notices that hold for any use of the project's forecasts."""
    notices = [SIMULATED] if plan.project.is_simulated else []
    if plan.has_trade_prices:
        notices.append(
            "The options have closing prices and no quotes. Trades bounce between the bid and the ask, which looks "
            "like predictability, so judge a model by its late entry. Costs are assumed, at a spread of "
            f"{share(plan.settings.costs.option_spread)} of the price: option_spread under [costs]."
        )
    if not plan.has_dividends:
        some = ", so only the dividends for which strikes were cut are known" if plan.manifest.of("dividends") else ""
        notices.append(
            f"There is no dividend source{some}. Stocks about to pay stay in the sample and their hedges miss the "
            "payment, which biases the returns of calls and puts in opposite directions. Add [sources.dividends]."
        )
    if departures := plan.settings.sample.departures:
        ahead = " Excluding dividends that were not yet declared looks ahead." if "dividends" in departures else ""
        notices.append(f"[sample] departs from optret's rules in {', '.join(departures)}.{ahead}")
    return notices


@fact("the newest day of data")
def about_arrival(plan: Plan) -> list[str]:
    """Notices if the newest data is still arriving."""
    pending, lacking, notices = plan.arrival.pending, plan.arrival.lacking, []
    is_studied = bool(plan.data_days) and month_of(max(plan.data_days)) == plan.span[1]
    if pending and is_studied:
        days = f"{pending[0]} has" if len(pending) == 1 else f"The days from {pending[0]} to {pending[-1]} have"
        cause = f"there are no quotes or no prices for {listing(lacking)}" if lacking else "most quotes are missing"
        notices.append(
            f"{days} not fully arrived: {cause}. Until then no period ends or begins there. Add the missing files or, "
            f"if no more will come, set complete_through = {pending[-1]} under [study]."
        )
    elif lacking and is_studied:
        notices.append(f"The newest day, {max(plan.data_days)}, has no quotes or no price for {listing(lacking)}.")
    if plan.incomplete_month:
        notices.append(
            f"{plan.incomplete_month} is incomplete: the data ends on {max(plan.data_days)}. More will rebuild it."
        )
    return notices


def about_noise(plain: float, late: float) -> list[str]:
    """A notice if most of a positive H-L is lost by entering a day later."""
    if not late < plain / 2 or plain <= 0:
        return []
    return ["Over half of the H-L return is gone when positions are entered a day later, so it may be quote noise."]


def about_tests(test: NeweyWest, periods: int) -> str:
    """How the t-statistics and p-values are made."""
    if test.as_published:
        lags = f"the paper's {PAPER_LAGS} lags and no small-sample correction"
    else:
        lags = f"lags that follow the sample's length ({test.lags(periods)} for {periods} periods)"
    return (
        f"t-statistics are Newey-West, with {lags}. Their p-values are from Student's t, whose degrees of freedom "
        f"allow for the lags. Significant means a p-value below {LEVEL}."
    )


def about_length(periods: int) -> list[str]:
    """A notice if the test sample is too short to conclude anything."""
    if periods == 0:
        return ["No test period has ended yet, so there are forecasts but no scores."]
    if periods >= MIN_PERIODS:
        return []
    count = NUMBER_WORDS[periods] if periods < len(NUMBER_WORDS) else periods
    support = "period supports" if periods == 1 else "periods support"
    return [
        f"The test sample is short: {count} {support} no inference. "
        f"Sharpe ratios, t-statistics and p-values are left out below {MIN_PERIODS} periods."
    ]
