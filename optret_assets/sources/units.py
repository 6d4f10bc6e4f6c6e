"""The suite that finds quotes in a wrong unit, and tells a fault of the whole source from one of a few files."""

from dataclasses import dataclass, replace

import pandas as pd

from optret_assets.errors import name_some
from optret_assets.lake.basis import fact
from optret_assets.lake.database import connect
from optret_assets.lake.expectations import Rule, Suite, Verdict, between
from optret_assets.lake.task import BaseTask
from optret_assets.plan import Plan
from optret_assets.plan.task import Task
from optret_assets.sources.corrections import CORRECTIONS_FILE
from optret_assets.sources.facts import has_stock_prices
from optret_assets.sources.fields import QUOTES
from optret_assets.sources.raw import scanned_rows

MOST = 0.5  # a wrong unit shows in most rows; a vendor's stray value does not
HARDLY_ANY = 0.1
FEWEST_QUOTES = 4  # that can show a day of a file to be sound
SAME_UNIT = 10  # two units of a field differ by a factor of 100 or more


@dataclass(frozen=True)
class Fault:
    """`column` of `quote_units.sql` is the share of quotes that show it in `field`, and `setting` mends it."""

    name: str
    column: str
    field: str
    cause: str
    setting: str

    @property
    def rule(self) -> Rule:
        remedy = f"If the files are right, set {self.setting} under [sources.quotes]."
        return Rule(self.name, *between(self.column, high=MOST), self.cause, remedy)


def _greek(greek: str, other: str, own: str) -> Fault:
    cause = f"most at-the-money {greek}s are over ten times larger or smaller than Black-Scholes"
    setting = f'units = {{ {greek} = "{other}" }} or "{own}"'
    return Fault(f"{greek} is near Black-Scholes", f"{greek}_off", greek, cause, setting)


FAULTS = (
    Fault(
        "strikes are not too large",
        "strike_high",
        "strike",
        "most strikes are far above the stock price",
        'units = { strike = "thousandths" } or "cents"',
    ),
    Fault(
        "strikes are not too small",
        "strike_low",
        "strike",
        "most strikes are far below the stock price",
        'units = { strike = "dollars" }',
    ),
    Fault(
        "prices are in whole units",
        "price_high",
        "bid",
        "most option prices are above both the stock price and the strike",
        'units = { bid = "cents", ask = "cents" }, or the same for `price`,',
    ),
    Fault(
        "iv is not too large", "iv_high", "iv", "most implied volatilities are above 500%", 'units = { iv = "percent" }'
    ),
    Fault(
        "iv is not too small", "iv_low", "iv", "most implied volatilities are below 2%", 'units = { iv = "decimal" }'
    ),
    Fault(
        "delta is a decimal", "delta_high", "delta", "most deltas are above 1 in size", 'units = { delta = "percent" }'
    ),
    Fault(
        "delta is near Black-Scholes",
        "delta_off",
        "delta",
        "most at-the-money deltas are far from Black-Scholes, in size or in sign",
        'units = { delta = "decimal" } or greeks = "computed"',
    ),
    _greek("gamma", "percent", "decimal"),
    _greek("vega", "per_point", "per_unit"),
    _greek("theta", "per_day", "per_year"),
)


class UnitSuite(Suite):
    """A rule's own remedy is a setting for the whole source. It stands only if the whole source shows the fault."""

    def validate(self, task: BaseTask) -> Verdict:
        frame = self.frame(task)
        verdict = self.validate_frame(frame.drop(columns="shares"))
        fault = next((fault for fault in FAULTS if fault.rule == verdict.failure), None)
        if fault is None:
            return verdict
        days = frame[frame["file"].notna()]
        shares = days["shares"].str.get(fault.column).astype(float)
        has_sound_day = ((shares < HARDLY_ANY) & (days["quotes"] >= FEWEST_QUOTES)).any()
        if not has_sound_day and task.ask(is_like_other_months, task.partition, fault.field):
            return verdict
        wrong = days[days[fault.column] > MOST] if (days[fault.column] > MOST).any() else days[shares > MOST]
        return replace(verdict, failure=replace(fault.rule, remedy=_remedy(fault, wrong)), place=wrong["place"].iloc[0])


@fact("rows of [sources.quotes]")
def is_like_other_months(plan: Plan, own_month: str, field: str) -> bool:
    """Whether the field is of the same size in the source's first, middle and last month as in this one."""
    manifest = plan.manifest
    months = sorted(manifest.months(QUOTES.name))
    sizes = []
    for month in {own_month, months[0], months[len(months) // 2], months[-1]}:
        entries = [(entry, month) for entry in manifest.holding(QUOTES.name, month)]
        # The step's own views rest on a table that `scanned_rows` replaces.
        with connect(plan.settings.compute.machine, plan.project.lake) as db:
            rows = scanned_rows(db, plan.project.lake, QUOTES, entries).filter(f"{field} != 0")
            sizes += [size for (size,) in rows.aggregate(f"median(abs({field}))").fetchall() if size]
    return bool(max(sizes) < SAME_UNIT * min(sizes))


def _remedy(fault: Fault, wrong: pd.DataFrame) -> str:
    files = sorted(set(wrong["file"]))
    return (
        f"Other quotes of the source do not show this, so the fault lies in {name_some(files)}. Fetch "
        f"{'that file' if len(files) == 1 else 'those files'} again, or remove the wrong rows in {CORRECTIONS_FILE}. "
        f"If a whole file is in another unit, name it in `files` under [[sources.quotes.more]], with {fault.setting} "
        "beside a copy of the source's other settings."
    )


def _shares(task: Task) -> pd.DataFrame:
    """A project with no stock prices at all has a notice of its own."""
    shares: pd.DataFrame = task.sql("sources/quote_units").df()
    return shares if task.ask(has_stock_prices) else shares.assign(unpriced=0.0)


QUOTE_UNITS = UnitSuite(
    "units",
    "Strikes, prices, implied volatilities and Greeks are of plausible size, in each file and day and in the month.",
    _shares,
    (
        Rule(
            "quotes have a stock price",
            *between("unpriced", high=0.999),
            "none of the quotes has a stock price",
            "Check that the stock source covers this month, and names each stock as the quotes do.",
        ),
        *(fault.rule for fault in FAULTS),
    ),
)
