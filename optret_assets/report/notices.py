"""What a reader must know before trusting a result. The report and the command line say the same."""

from collections.abc import Sequence
from datetime import date

from optret_assets.evaluation.statistics import MIN_PERIODS, NEWEY_WEST_LAGS, SAFE_PERIODS
from optret_assets.plan import Plan
from optret_assets.report.formats import listing
from optret_assets.sample.splits import DECLARE

NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
SIMULATED = "All data here is simulated. These results say nothing about real markets."
NO_VOLUME = (
    "Where the quotes have no volume, the volume filter asks for open interest instead; with neither, it is off. "
    "The sample then has contracts that may not have traded."
)
EQUAL_WEIGHTS = "Where the quotes have no open interest, portfolios and buckets weight their contracts equally."


def about_data(plan: Plan) -> list[str]:
    """Notices that hold for any use of the project's forecasts."""
    notices = [SIMULATED] if plan.project.is_simulated else []
    if not plan.has_dividends:
        notices.append(
            "There is no dividend source. Stocks about to pay stay in the sample and their hedges miss the "
            "payment, which biases the returns of calls and puts in opposite directions. Add [sources.dividends]."
        )
    if departures := plan.settings.sample.departures:
        ahead = " Excluding dividends that were not yet declared looks ahead." * ("dividends" in departures)
        notices.append(f"[sample] departs from optret's rules in {', '.join(departures)}.{ahead}")
    return notices


def unpriced(underlyings: Sequence[str]) -> str:
    """For stocks whose options are all dropped."""
    return (
        f"There are quotes but no stock prices for {listing(underlyings)}, so they have no positions. "
        "Check that the stock source has them, under the same names."
    )


def about_splits(splits: Sequence[tuple[date, str, float]]) -> list[str]:
    """A notice if `undeclared_splits` has rows."""
    places = [f"{underlying} on {day} (by about {ratio:.3g})" for day, underlying, ratio in splits]
    found = f"No source declares the splits of {listing(places)}. Those stocks' positions exit on the day before."
    return [f"{found} {DECLARE}"] * bool(places)


def about_arrival(plan: Plan) -> list[str]:
    """A notice if the last month's data is still arriving."""
    if not plan.incomplete_month:
        return []
    return [f"{plan.incomplete_month} is incomplete: the data ends on {max(plan.data_days)}. More will rebuild it."]


def about_noise(plain: float, late: float) -> list[str]:
    """A notice if most of a positive H-L is lost by entering a day later."""
    if not late < plain / 2 or plain <= 0:
        return []
    return ["Over half of the H-L return is gone when positions are entered a day later, so it may be quote noise."]


def about_length(periods: int) -> list[str]:
    """A notice if the test sample is too short to conclude anything."""
    if periods == 0:
        return ["No test period has ended yet, so there are forecasts but no scores."]
    if periods >= SAFE_PERIODS:
        return []
    if periods >= MIN_PERIODS:
        return [
            f"The test sample is short. With {periods} periods and the paper's {NEWEY_WEST_LAGS} lags, "
            "t-statistics tend to be too large."
        ]
    count = NUMBER_WORDS[periods] if periods < len(NUMBER_WORDS) else periods
    support = "period supports" if periods == 1 else "periods support"
    return [
        f"The test sample is short: {count} {support} no inference. "
        f"Sharpe ratios and t-statistics are left out below {MIN_PERIODS} periods."
    ]
