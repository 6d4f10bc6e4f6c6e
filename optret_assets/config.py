"""The settings of `optret.toml`. docs/settings.md is their manual."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self, cast, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializeAsAny,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from optret_assets.errors import OptretError
from optret_assets.models.names import BUILT_IN, ENSEMBLES, members
from optret_assets.months import first_day, month_of
from optret_assets.sample.calendar import FIRST_DAY, LAST_DAY
from optret_assets.studies.registry import STUDY_NAMES, study_named

Horizon = Literal["month", "week"]
Effort = Literal["quick", "standard", "paper"]
Device = Literal["auto", "cpu"]
Size = Literal["tiny", "demo", "paper"]
Premium = Literal["strong", "paper", "none"]
Encoding = Literal["utf-8", "latin-1", "utf-16"]
DecimalMark = Literal[".", ","]
Adjustment = Literal["nothing", "splits", "dividends"]


def _month(value: object) -> str:
    try:
        month = month_of(first_day(value if isinstance(value, str) else ""))
    except ValueError:
        raise ValueError('write a month in quotes, like "2020-01"') from None
    if not FIRST_DAY.year <= int(month[:4]) <= LAST_DAY.year:
        raise ValueError(f"the exchange calendar runs from {FIRST_DAY.year} to {LAST_DAY.year}")
    return month


def _rate(value: float) -> float:
    if not -0.05 <= value <= 0.25:
        raise ValueError("write a yearly decimal from -0.05 to 0.25, so 0.04 for 4%")
    return value


def _name(value: str) -> str:
    """It becomes part of an asset's name, in which two underscores set off the experiment."""
    if len(value) > 40 or not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", value):
        raise ValueError("a name has up to 40 small letters, digits and single underscores, and starts with a letter")
    return value


Month = Annotated[str, BeforeValidator(_month)]
Name = Annotated[str, AfterValidator(_name)]
# One name may stand in for a list of one.
LISTED = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
ModelNames = Annotated[list[str], LISTED, Field(min_length=1), AfterValidator(members)]


class Section(BaseModel):
    """A table of the file. Unknown keys are errors, and no value is converted from another type."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class Study(Section):
    """The sample's span, its horizon, and how much history the first model needs."""

    start: Month | None = None
    end: Month | None = None
    horizon: Horizon = "month"
    first_test_month: Month | None = None
    min_train_periods: int = Field(default=60, ge=1)
    validation_periods: int = Field(default=24, ge=1)
    complete_through: date | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.start and self.end and self.start > self.end:
            raise ValueError(f"start ({self.start}) must not be after end ({self.end})")
        return self


PAPER_RULES = {"missing_exit": "zero", "dividends": "all", "drop_frozen": False, "min_capital": 0.0}


class SampleRules(Section):
    """The filters' thresholds, and the four rules in which the paper differs. `preset` changes their defaults."""

    preset: Literal["standard", "replication"] = "standard"
    min_iv: float = Field(default=0.01, ge=0.01, le=1)
    volume_days: int = Field(default=7, ge=1, le=25)
    min_mid: float = Field(default=0.125, ge=0, le=1000)
    max_spread: float = Field(default=0.5, gt=0, le=2)
    min_days: int = Field(default=14, ge=1, le=1095)
    missing_exit: Literal["model", "zero"] = "model"
    dividends: Literal["declared", "all"] = "declared"
    drop_frozen: bool = True
    min_capital: float = Field(default=0.1, ge=0, le=10)

    @model_validator(mode="before")
    @classmethod
    def _from_preset(cls, table: Any) -> Any:
        return PAPER_RULES | table if isinstance(table, dict) and table.get("preset") == "replication" else table

    @property
    def thresholds(self) -> dict[str, Any]:
        """What the filters read."""
        return self.model_dump(exclude={"preset", "missing_exit", "dividends"})

    @property
    def departures(self) -> dict[str, Any]:
        """Those of the four rules that lean to the paper's side, each with optret's own value."""
        own = SampleRules().model_dump()
        stricter = ["min_capital"] if self.min_capital > own["min_capital"] else []
        return {name: own[name] for name in PAPER_RULES if getattr(self, name) != own[name] and name not in stricter}


# The keys that only some sources can use, and those sources.
TABLES_WITH_KEY = {
    "underlying": [f"sources.{name}" for name in ("quotes", "stocks", "dividends", "events", "surface", "news")],
    "tickers": [f"sources.{name}" for name in ("stocks", "dividends", "events")],
}


class FileSource(Section):
    """Files of one kind, and what their header does not say. `more` are further files, with settings of their own."""

    files: Annotated[list[str], LISTED] = Field(min_length=1)
    columns: dict[str, str] = {}
    units: dict[str, str] = {}
    date_format: str | None = None
    decimal_mark: DecimalMark | None = None
    encoding: Encoding = "utf-8"
    underlying: str | None = Field(default=None, min_length=1)
    tickers: Literal["historical", "latest"] | None = None
    more: list[Self] = []

    @property
    def groups(self) -> list[Self]:
        return [self, *(group for more in self.more for group in more.groups)]

    def refuse_idle_keys(self, name: str) -> None:
        """Raise for a key that has no effect in the table of that name, like sources.quotes."""
        for key, tables in TABLES_WITH_KEY.items():
            if getattr(self, key) and name not in tables:
                raise ValueError(f"`{key}` has no effect under [{name}]; {_belongs_under(tables)}")
        if self.underlying and "underlying" in self.columns:
            raise ValueError(
                f"`underlying` has no effect under [{name}], where `columns` names the ticker's column; it belongs "
                f"with the files that have none, under [[{name}.more]]"
            )


def _belongs_under(tables: list[str]) -> str:
    return f"it belongs under {' or '.join(f'[{table}]' for table in tables)}"


class QuoteSource(FileSource):
    """Option chains. Unless `greeks` says otherwise, only OptionMetrics' own Greeks are kept."""

    greeks: Literal["vendor", "computed"] | None = None
    check_stock_prices: bool = True
    saved_before_open: Annotated[bool | list[str], LISTED] = False

    @model_validator(mode="after")
    def _checked_as_one(self) -> Self:
        if any("check_stock_prices" in group.model_fields_set for group in self.more):
            raise ValueError(
                "`check_stock_prices` has no effect under `more`; it belongs under [sources.quotes] itself"
            )
        return self


class StockSource(FileSource):
    """Daily stock prices. `adjusted_for` is undone with the file's own dividends, and its splits or `events`'."""

    adjusted_for: Adjustment | None = None


class RateSource(FileSource):
    """The risk-free rate: one constant, or files with a rate or a zero curve for each day."""

    files: Annotated[list[str], LISTED] = []
    constant: Annotated[float, AfterValidator(_rate)] | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.constant is None) == (not self.files) or (self.more and not all(rates.files for rates in self.groups)):
            raise ValueError("give either `constant` or `files`")
        if self.constant is not None and (idle := self.model_dump(exclude={"constant"}, exclude_defaults=True)):
            raise ValueError(
                f"`{min(idle)}` has no effect beside `constant`, a yearly decimal; it belongs with `files`"
            )
        return self


class Sources(Section):
    """Where the data comes from."""

    quotes: QuoteSource
    rates: RateSource
    stocks: StockSource | None = None
    dividends: FileSource | None = None
    events: FileSource | None = None
    surface: FileSource | None = None
    crsp: FileSource | None = None
    crsp_links: FileSource | None = None
    compustat_links: FileSource | None = None
    annual: FileSource | None = None
    quarterly: FileSource | None = None
    factors: FileSource | None = None
    vix: FileSource | None = None
    ownership: FileSource | None = None
    analysts: FileSource | None = None
    news: FileSource | None = None
    states: FileSource | None = None

    @model_validator(mode="after")
    def _linked(self) -> Self:
        for source, needs in (("crsp", "crsp_links"), ("crsp_links", "crsp"), ("compustat_links", "crsp")):
            if getattr(self, source) and not getattr(self, needs):
                raise ValueError(f"[sources.{source}] needs [sources.{needs}]")
        return self


# Those of a project that has only companion studies.
NO_SOURCES = Sources(quotes=QuoteSource.model_construct(files=[]), rates=RateSource(constant=0.0))


class Wrds(Section):
    """The account that `optret pull` uses. Its password is never a setting."""

    user: str | None = None
    host: str = "wrds-pgdata.wharton.upenn.edu"
    port: int = Field(default=9737, ge=1, le=65535)
    database: str = "wrds"
    sslmode: Literal["disable", "require", "verify-ca", "verify-full"] = "require"


NOT_PULLED = ("events", "vix", "news", "states")


def pulled_files(source: str) -> list[str]:
    """Where `optret pull` puts a source."""
    return [f"wrds/{source}/*.parquet"]


class Characteristics(Section):
    """Choices that the sources of the definitions leave open."""

    quarterly_lag_months: int = Field(default=5, ge=1, le=12)


class Models(Section):
    """Which estimators to fit, and how long to search for their settings. `estimators` are the project's own."""

    estimators: dict[Name, str] = Field(default={}, max_length=50)
    names: ModelNames = Field(default_factory=lambda given: [*BUILT_IN, *given.get("estimators", {})])
    effort: Effort = "standard"
    seed: int = Field(default=0, ge=0, lt=2**31)
    device: Device = "auto"

    @model_validator(mode="after")
    def _known(self) -> Self:
        known = [*BUILT_IN, *ENSEMBLES]
        if taken := [name for name in self.estimators if name in known]:
            raise ValueError(f"{taken[0]} is a built-in model, so give your own estimator another name")
        if unknown := [name for name in self.names if name not in known and name not in self.estimators]:
            choices = ", ".join([*known, *self.estimators])
            raise ValueError(f"there is no model named {unknown[0]!r} (choose from {choices})")
        return self


class Experiment(Section):
    """How a second set of models differs from the main one. `names` and `effort` default to those of [models]."""

    names: ModelNames | None = None
    effort: Effort | None = None
    train_years: int | None = Field(default=None, ge=1, le=100)
    exclude_years: list[Annotated[int, Field(ge=FIRST_DAY.year, le=LAST_DAY.year)]] = []
    characteristics: Literal["all", "S", "O", "B+I"] = "all"
    without: Annotated[list[str], LISTED] = []
    contracts: Literal["all", "short_term_atm"] = "all"
    largest_stocks: int | None = Field(default=None, ge=1, le=100_000)
    target: Literal["return", "margin"] = "return"


def _fee(value: float) -> float:
    if not 0 <= value <= 0.2:
        raise ValueError("write a decimal from 0 to 0.2, so 0.005 for 0.5%")
    return value


class Costs(Section):
    """What trading costs. Every net figure follows these, and no model does."""

    effective_spread: float = Field(default=1.0, ge=0, le=1)
    stock_spread: Annotated[float, AfterValidator(_fee)] = 0.001
    borrow_fee: Annotated[float, AfterValidator(_fee)] = 0.0
    deduct_proceeds: bool = True


class SampleSizes(Section):
    """The sizes of two samples in the report."""

    shap_rows: int = Field(default=100, ge=10, le=2_000)
    largest_stocks: int = Field(default=500, ge=1, le=100_000)


class Compute(Section):
    """Where to build, and within what limits. They change no result."""

    workers: int | None = Field(default=None, ge=1, le=256)
    memory_gb: float | None = Field(default=None, ge=0.5)
    query_seconds: float = Field(default=60, gt=0, le=86_400)
    cluster: str | None = Field(default=None, min_length=1)


class Updates(Section):
    """What the daemon of `optret ui` does by itself."""

    schedule: str | None = None
    repair: bool = False


class Simulation(Section):
    """Written by `optret simulate`. Its presence marks every result as simulated."""

    size: str
    seed: int
    premium: Premium
    noise: float


def _by_study(tables: Any) -> Any:
    """Each companion study has its own class of settings."""
    if not isinstance(tables, dict):
        return tables
    if unknown := [name for name in tables if name not in STUDY_NAMES]:
        raise ValueError(f"there is no study named {unknown[0]!r} (choose from {', '.join(STUDY_NAMES)})")
    checked: dict[str, Section] = {}
    for name, table in tables.items():
        kind: Any = study_named(name).settings
        checked |= TypeAdapter(dict[str, kind]).validate_python({name: table})
    return checked


class Settings(Section):
    """The whole file."""

    sources: Sources
    study: Study = Study()
    sample: SampleRules = SampleRules()
    characteristics: Characteristics = Characteristics()
    models: Models = Models()
    experiments: dict[Name, Experiment] = Field(default={}, max_length=50)
    costs: Costs = Costs()
    evidence: SampleSizes = SampleSizes()
    compute: Compute = Compute()
    updates: Updates = Updates()
    wrds: Wrds | None = None
    simulation: Simulation | None = None
    studies: Annotated[dict[str, SerializeAsAny[Section]], BeforeValidator(_by_study)] = {}

    @property
    def has_quotes(self) -> bool:
        """Whether there is a main graph."""
        return bool(self.sources.quotes.files)

    @property
    def file_patterns(self) -> list[str]:
        """Every file, folder and pattern that a source or a study reads."""
        sections = [section for _, section in _sections(self)]
        return [path for section in sections for key in ("files", "unlabelled") for path in getattr(section, key, ())]

    @model_validator(mode="after")
    def _effective(self) -> Self:
        for name, section in _sections(self):
            if isinstance(section, FileSource):
                section.refuse_idle_keys(name)
        return self

    @model_validator(mode="before")
    @classmethod
    def _studies_alone(cls, file: Any) -> Any:
        is_alone = isinstance(file, dict) and "studies" in file and "wrds" not in file
        return {"sources": NO_SOURCES} | file if is_alone else file

    @model_validator(mode="before")
    @classmethod
    def _pulled_by_default(cls, file: Any) -> Any:
        """With [wrds], a source that names no files and no constant is pulled."""
        if not isinstance(file, dict) or "wrds" not in file or not isinstance(file.get("sources", {}), dict):
            return file
        sources = {name: {} for name in Sources.model_fields if name not in NOT_PULLED} | file.get("sources", {})
        for name, given in sources.items():
            if isinstance(given, dict) and "constant" not in given and name not in NOT_PULLED:
                sources[name] = {"files": pulled_files(name), **given}
        return file | {"sources": sources}

    @model_validator(mode="after")
    def _comparable(self) -> Self:
        for name, experiment in self.experiments.items():
            if extra := [model for model in experiment.names or () if model not in self.models.names]:
                raise ValueError(
                    f"experiments.{name} fits {extra[0]!r}, so models.names must have it too, for the comparison"
                )
        return self


def _sections(value: object, name: str = "") -> Iterator[tuple[str, Section]]:
    """Each table within the value, with its name. One under `more` has the name of its source."""
    if isinstance(value, Section):
        yield name, value
    if isinstance(value, list):
        for item in value:
            yield from _sections(item, name.removesuffix(".more"))
    elif isinstance(value, Section | dict):
        for key, item in dict(value).items():
            yield from _sections(item, f"{name}.{key}".lstrip("."))


# The defaults, for showing the graph and its tables where there is no project.
NO_PROJECT = Settings(sources=Sources(quotes=QuoteSource(files=["*.csv"]), rates=RateSource(constant=0.0)))


def read_settings(path: Path) -> Settings:
    """Parse and check the file, reporting all of its mistakes in one error."""
    try:
        return Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise OptretError(f"{path} is not UTF-8 text.", "Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise OptretError(f"{path} is not valid TOML: {error}.", "Correct that line.") from None
    except ValidationError as error:
        found = [mistake for mistake in error.errors() if mistake["type"] != "default_factory_not_called"]
        mistakes = "; ".join(map(_describe, found))
        raise OptretError(f"{path}: {mistakes}.", "Correct the file; docs/settings.md lists every key.") from None


def _describe(mistake: Mapping[str, Any]) -> str:
    keys = [key for key in mistake["loc"] if isinstance(key, str) and key != "[key]"]
    name = ".".join(keys)
    if mistake["type"] == "extra_forbidden":
        known = list(_section(keys[:-1]).model_fields)
        close = get_close_matches(keys[-1], known, n=1)
        hint = f"did you mean {close[0]}?" if close else f"known there: {', '.join(known)}"
        if tables := _tables_with(keys[-1]):
            hint = f"{_belongs_under(tables)}; {hint}"
        return f"unknown setting {name} ({hint})"
    if mistake["type"] == "missing":
        if name == "sources.rates":
            return "a rate source is required (add [sources.rates] with, say, constant = 0.04)"
        return f"{name} is missing"
    reason = mistake["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if mistake["type"] == "model_type":
        reason = f"it should be a table, [{name}]"
    given = "" if isinstance(mistake["input"], dict) else f" = {mistake['input']!r}"
    return f"{name}{given} is not valid: {reason}" if name else reason


def _tables_with(key: str) -> list[str]:
    """The tables of the main graph in which the key has an effect."""
    if key in TABLES_WITH_KEY:
        return TABLES_WITH_KEY[key]
    if key in FileSource.model_fields:
        return ["sources.NAME"]
    tables = [[name] for name in Settings.model_fields if name not in ("experiments", "studies")]
    tables += [["experiments", "NAME"], *(["sources", name] for name in Sources.model_fields)]
    return [".".join(table) for table in tables if key in _section(table).model_fields]


def _section(keys: list[str]) -> type[Section]:
    if keys[:1] == ["experiments"]:
        return Experiment
    section: Any = Settings
    if keys[:1] == ["studies"]:
        section, keys = study_named(keys[1]).settings, keys[2:]
    for key in (key for key in keys if key != "more"):
        annotation = section.model_fields[key].annotation
        section = (get_args(annotation) or [annotation])[0]
    return cast(type[Section], section)
