"""An update in one process that starts at once, so that a kill lands in its work and not in its imports."""

import multiprocessing

import optret_assets as optret
from optret_assets.interface.updating import Update

SLOW_IMPORTS = [
    "great_expectations",
    "optret_assets.graph.runs",
    "optret_assets.interface.building",
    "shap",
    "sklearn.linear_model",
    "optret_assets.report.plots",
    "optret_assets.pricing.tail",
]


def run(folder):
    Update.is_small = True
    optret.open(folder).run()


def start(folder):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, *SLOW_IMPORTS])
    process = context.Process(target=run, args=(folder,))
    process.start()
    return process
