"""From the files, or the simulated market, to settlements, the curve and the features."""

from datetime import date
from itertools import pairwise

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from optret_assets.errors import OptretError
from optret_assets.lake.code import read_sql
from optret_assets.lake.database import connect, count_rows
from optret_assets.market.calendar import NYSE
from optret_assets.project import ProjectFolder
from optret_assets.studies.vix import contracts, files, simulated
from optret_assets.studies.vix.schedule import first_test_day
from optret_assets.studies.vix.settings import settings

FOLDER = "studies/vix"
NAMED = pa.schema({"contract": pa.string(), "file": pa.string(), "expiry": pa.date32(), "is_cboe": pa.bool_()})
LEVELS = "Give the indices' levels, not their returns, and leave a missing one empty."
FARTHEST = 4  # no future has differed by this factor from VIX, or from its own price a day before


def _sql(db: DuckDBPyConnection, name: str, **parameters: object) -> DuckDBPyRelation:
    return db.sql(read_sql(f"{FOLDER}/{name}"), params=parameters or None)


def _provide_days(db: DuckDBPyConnection) -> None:
    days = NYSE.days
    db.register("exchange_days", pa.table({"date": days, "position": range(len(days))}))


def settlements(db: DuckDBPyConnection, project: ProjectFolder) -> DuckDBPyRelation:
    """The rows of `vix_settlements`."""
    if (own := settings(project)).is_simulated:
        return db.from_df(simulated.market(project.settings.models.seed)[0])
    files.read(db, project, "settlements")
    unnamed = db.table("incoming_settlements").filter("expiry is null").select("contract, file").distinct()
    named = []
    for contract, file in unnamed.order("file, contract").fetchall():
        if not (expiry := contracts.expiry_of(contract or "", file)):
            which = f"the contract {contract[:40]!r}" if contract else "a contract"
            raise OptretError(
                f"{file} does not say when {which} expires.",
                "Add a column `expiry`, or a column `contract` with values like 2014-01 or F (Jan 14).",
            )
        is_cboe = bool(contracts.CBOE_NAME.fullmatch(contract or ""))
        named.append(dict(zip(NAMED.names, (contract, file, expiry, is_cboe), strict=True)))
    db.register("named_expiries", pa.Table.from_pylist(named, NAMED))
    db.register("monthly_expiries", pa.table({"expiry": contracts.monthly_expiries()}))
    _sql(db, "settlements").to_table("settlements")
    if own.settlements and not count_rows(db, "settlements"):
        raise OptretError(
            "The files of studies.vix.settlements have no price of a monthly contract.",
            "Check that `settle` is in VIX points, and that `expiry` is the day of final settlement.",
        )
    files.drop_repeats(db, "settlements", "date, expiry")
    return db.table("settlements")


def curve(db: DuckDBPyConnection, project: ProjectFolder) -> DuckDBPyRelation:
    """The rows of `vix_curve`, from `vix_settlements`."""
    _provide_days(db)
    return _sql(db, "curve", extrapolates=not settings(project).is_replication)


def features(db: DuckDBPyConnection, project: ProjectFolder) -> DuckDBPyRelation:
    """The rows of `vix_features`, from those two tables."""
    own = settings(project)
    _provide_days(db)
    (_given_terms if own.features else _built_terms)(db, project).to_table("terms")
    _sql(db, "complete_terms", spy_and_tlt=own.spy_and_tlt).to_table("complete_terms")
    _require_terms(db, own.spy_and_tlt)
    _returns(db, project).to_table("returns")
    _sql(db, "features", is_replication=own.is_replication).to_table("features")

    days = db.table("features").aggregate("date, count(roll) > 0, count(ret) = 6", "date").order("date").fetchall()
    last = max((day for day, has_features, _ in days if has_features), default=date.min)
    usable = {day for (day, has_features, _), (*_, has_returns) in pairwise(days) if has_features and has_returns}
    first = first_test_day([day for day, *_ in days if day <= last], usable, own.first_test_month)
    return db.table("features").select(f"*, date between '{first}' and '{last}' as is_test")


def forecast_years(project: ProjectFolder) -> list[int]:
    """The years that are forecast. They must be known before anything is built, so the files are read here too."""
    with connect(project.settings.compute.machine) as db:
        settlements(db, project).to_table("vix_settlements")
        curve(db, project).to_table("vix_curve")
        return [year for (year,) in features(db, project).filter("is_test").select("year(date)").distinct().fetchall()]


def _given_terms(db: DuckDBPyConnection, project: ProjectFolder) -> DuckDBPyRelation:
    files.read(db, project, "features")
    logs = ", ".join(f"abs({name})" for name in ("ln_vix", *files.CURVE) if name.startswith("ln_"))
    files.refuse(db, "incoming_features", f"greatest({logs}) > 7", "a price that is no logarithm", "Take natural logs.")
    files.drop_repeats(db, "incoming_features", "date")
    return _sql(db, "given_terms")


def _built_terms(db: DuckDBPyConnection, project: ProjectFolder) -> DuckDBPyRelation:
    if settings(project).is_simulated:
        db.from_df(simulated.market(project.settings.models.seed)[1]).to_table("incoming_closes")
        return _sql(db, "built_terms")
    files.read(db, project, "prices")
    _sql(db, "closes").to_table("incoming_closes")
    unused = db.table("incoming_prices").join(db.table("incoming_closes"), "file", "anti")
    for (file,) in unused.select("file").order("file").limit(1).fetchall():
        raise OptretError(
            f"{file} has no close of VIX, SPY or TLT.",
            "Give it a column `symbol`, name it like VIX_2019.csv, or leave it out of studies.vix.prices.",
        )
    files.refuse(db, "incoming_closes", "close <= 0", "a close of zero or less", "Leave a missing price empty.")
    files.drop_repeats(db, "incoming_closes", "date, symbol")
    terms = _sql(db, "built_terms")
    for day, *_ in terms.filter(f"abs(ln_v - ln_vix) > ln({FARTHEST})").order("date").limit(1).fetchall():
        raise OptretError(
            f"On {day} the futures and VIX differ by a factor of more than {FARTHEST}.",
            "Give both in VIX points. Cboe's prices before 2007-03-26 must be divided by ten, except in its own files.",
        )
    return terms


def _returns(db: DuckDBPyConnection, project: ProjectFolder) -> DuckDBPyRelation:
    own = settings(project)
    files.read(db, project, "indices")
    files.refuse(db, "incoming_indices", f"least({', '.join(files.INDICES)}) <= 0", "a level of zero or less", LEVELS)
    files.drop_repeats(db, "incoming_indices", "date")
    _sql(db, "calendar").to_table("calendar")
    rows = _sql(db, "index_returns", is_replication=own.is_replication) if own.indices else _sql(db, "rolling_returns")
    for day, tenor, ret in rows.filter(f"abs(ln(1 + ret)) > ln({FARTHEST})").order("date, tenor").limit(1).fetchall():
        raise OptretError(
            f"Tenor {tenor} has a return of {ret:.0%} on {day}, which no VIX future has come near.",
            f"Look for a change of scale in studies.vix.{'indices' if own.indices else 'settlements'}.",
        )
    return rows


def _require_terms(db: DuckDBPyConnection, spy_and_tlt: bool) -> None:
    if count_rows(db, "complete_terms"):
        return
    [(rows, with_others)] = db.table("terms").aggregate("count(ln_vix), count(ln_spy + ln_tlt)").fetchall()
    if rows and spy_and_tlt and not with_others:
        raise OptretError(
            "No day has prices of both SPY and TLT.", "Add them, or set spy_and_tlt = false under [studies.vix]."
        )
    raise OptretError(
        "No day has VIX and all six constant-maturity futures.",
        "Check that the files under [studies.vix] cover the same days. The sixth tenor needs seven monthly contracts.",
    )
