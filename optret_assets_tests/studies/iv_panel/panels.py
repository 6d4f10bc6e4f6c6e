"""Small simulated panels, as predictors and as projects with files."""

import duckdb

from optret_assets.lake.code import read_sql
from optret_assets.models.estimator import Search
from optret_assets.studies.iv_panel.simulated import simulated_panel

SEARCH = Search("quick", 0, 1)


def predictors_of(rows):
    with duckdb.connect() as db:
        db.register("panel_rows", rows)
        return db.sql(read_sql("studies/iv_panel/predictors")).df()


def frames(assets=12, dates=40, seed=1):
    """The labelled rows and the unlabelled ones."""
    return [rows.to_pandas(date_as_object=False) for rows in simulated_panel(assets, dates, seed)]


def project(folder, labelled, unlabelled=None, settings="models = 'ols'"):
    folder.mkdir(exist_ok=True)
    labelled.to_csv(folder / "train.csv", index=False)
    if unlabelled is not None:
        unlabelled.to_csv(folder / "test.csv", index=False)
        settings += "\nunlabelled = 'test.csv'"
    text = f"[models]\neffort = 'quick'\n[studies.iv-panel]\nfiles = 'train.csv'\n{settings}\n"
    (folder / "optret.toml").write_text(text)
    return folder
