"""An update in one process that starts at once, so that a kill lands in its work and not in its imports."""

import multiprocessing
from contextlib import contextmanager

from optret_assets.graph.home import prepare_home
from optret_assets.graph.naming import Names
from optret_assets.graph.runs import Runner
from optret_assets.interface.updating import update
from optret_assets.project import ProjectFolder

SLOW_IMPORTS = [
    "great_expectations",
    "shap",
    "sklearn.linear_model",
    "optret_assets.report.plots",
    "optret_assets.pricing.tail",
]


@contextmanager
def in_this_process(plan):
    runner = Runner(plan, prepare_home(plan.project), Names())
    yield lambda runs: ((run, runner.execute(run)) for run in runs)


def run(folder):
    summary = update(ProjectFolder.open(folder), [], lambda *progress: None, print, in_this_process)
    assert summary.failures == []


def start(folder):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, *SLOW_IMPORTS])
    process = context.Process(target=run, args=(folder,))
    process.start()
    return process
