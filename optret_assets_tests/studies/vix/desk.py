"""Small projects of the VIX study, on files that the tests write."""

from datetime import date

import numpy as np
import pandas as pd

from optret_assets.lake.database import connect
from optret_assets.project import ProjectFolder
from optret_assets.settings.operations import Compute
from optret_assets.studies.vix import simulated, staging
from optret_assets.studies.vix.files import INDICES

FROM_CONTRACTS = 'settlements = "settlements.csv"\nprices = "prices.csv"\n'
READY_MADE = 'features = "features.csv"\nindices = "indices.csv"\n'


def configure(folder, settings):
    (folder / "optret.toml").write_text(f"[compute]\nworkers = 1\n[studies.vix]\n{settings}\n")
    return folder


def write(folder, **frames):
    for name, rows in frames.items():
        rows.to_csv(folder / f"{name}.csv", index=False)


def market(last=date(2019, 2, 15)):
    """Enough to test from January 2019 on. A shorter market is the start of a longer one."""
    settlements, prices = simulated.market(0)
    return settlements[settlements["date"] <= last], prices[prices["date"] <= last]


def staged(folder, upto="features"):
    """A staged table, as a build makes it."""
    project, names = ProjectFolder.open(folder), ["settlements", "curve", "features"]
    with connect(Compute(workers=64).machine) as db:
        for name in names[: names.index(upto) + 1]:
            getattr(staging, name)(db, project).to_table(f"vix_{name}")
        return db.sql(f"from vix_{upto} order by all").df()


def ready_made(days, seed=0):
    """Random features and indices on those days."""
    rng = np.random.default_rng(seed)
    names = ["ln_VIX", "ln_SPY", "ln_TLT", *(f"{name}{j}" for name in ("ln_V", "roll") for j in range(1, 7))]
    features = pd.DataFrame(rng.normal(0, 0.3, (len(days), len(names))), columns=names)
    shocks = rng.normal(0, 0.02, (len(days), 1)) + rng.normal(0, 0.005, (len(days), 6))
    levels = pd.DataFrame(100 * np.exp(shocks.cumsum(axis=0)), columns=[name.upper() for name in INDICES])
    return features.assign(date=days), levels.assign(date=days)
