import json
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest

from optret_assets.errors import OptretError
from optret_assets_tests.harness import ROOT, build, edit, published, query, stale

ESTIMATOR = """
import pickle
import numpy as np
from optret_assets.models.estimator import Trial

def search(train, validation, search):
    return [Trial({}, 1.0, b"fit")]

def predict(fitted, panel, threads):
    return np.zeros(len(panel))
"""
DYING = """
        with open(__file__ + ".log", "a+") as log:
            log.write("x")
            if log.tell() == 6:
                __import__("os").kill(__import__("os").getpid(), 9)
        model ="""


def register(folder, text):
    (folder / "mine.py").write_text(text)
    edit(folder / "optret.toml", 'names = ["ridge", "gbr"]', 'names = "mine"\nestimators = { mine = "mine.py" }')


def test_the_example_is_fitted_forecast_and_scored_like_any_other(varied):
    kept = query(varied, "from model_huber where year = 2015 and fitted is not null")
    new = query(
        varied,
        """from features join stock_features using (formation_date, underlying)
        where formation_date = '2015-02-27' order by contract_id""",
    )
    intercept, *slopes = np.mean([json.loads(bytes(fitted)) for fitted in kept.fitted], axis=0)
    found = query(varied, "from forecasts where model = 'huber' and formation_date = '2015-02-27' order by contract_id")
    assert len(kept) == 8
    assert list(found.forecast) == pytest.approx(intercept + new[list(kept.features[0])].to_numpy(float) @ slopes)
    assert query(varied, "from forecast_scores where model = 'huber'").r2_os.notna().item()


def test_an_edit_to_the_file_makes_its_model_stale_and_no_other(varied, tmp_path):
    folder = shutil.copytree(varied, tmp_path / "copy")
    edit(folder / "huber.py", "trials=12", "trials=13")
    models = {node: reason for node, reason in stale(folder).items() if node.startswith("model_")}
    assert models == {"model_huber 2014": "changed: huber.py", "model_huber 2015": "changed: huber.py"}


def test_a_killed_search_fits_no_trial_twice_and_gives_the_same_model(small_copy, varied):
    register(small_copy, (ROOT / "examples/huber.py").read_text().replace("\n        model =", DYING))
    script = "import sys, pathlib, optret_assets_tests.harness as h; h.build(pathlib.Path(sys.argv[1]), 'model_mine')"
    assert subprocess.run([sys.executable, "-c", script, small_copy], cwd=ROOT).returncode == -signal.SIGKILL
    assert stale(small_copy)["model_mine 2014"] == "not built"
    build(small_copy, "model_mine")
    assert len((small_copy / "mine.py.log").read_text()) == 2 * 12 + 1
    assert query(small_copy, "from model_mine").equals(query(varied, "from model_huber"))
    assert not list(small_copy.glob("lake/.work/model_mine/*"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import pickle", "import (", "mine.py failed: SyntaxError.*line 2"),
        ("def predict", "def forecast", "defines no function `predict`"),
        ('[Trial({}, 1.0, b"fit")]', "1 / 0", "mine.py failed at line 7: ZeroDivisionError"),
        ('[Trial({}, 1.0, b"fit")]', "None", "must return a list of Trial"),
        ('b"fit"', "pickle.dumps(1)", "is a pickle"),
        ("{}", "{'x': object()}", "cannot be written as JSON"),
        ("1.0", "np.nan", "No trial of mine for 2014 has a fit and a finite validation error"),
        ("np.zeros(len(panel))", "np.zeros((len(panel), 1))", "one finite number for each"),
        ("np.zeros(len(panel))", "np.full(len(panel), np.nan)", "one finite number for each"),
    ],
)
def test_a_mistake_in_the_file_is_named_and_the_forecasts_stay(small_copy, old, new, message):
    register(small_copy, ESTIMATOR.replace(old, new))
    before = published(small_copy)
    with pytest.raises(OptretError, match=message):
        build(small_copy, "forecasts")
    assert published(small_copy).items() >= before.items()


def test_numpys_types_and_a_bytearray_are_accepted(small_copy):
    trial = 'Trial({"steps": np.int64(2), "loss": "huber"}, np.float32(1), bytearray(b"fit"), np.array([2.0, 1.0]))'
    register(small_copy, ESTIMATOR.replace('Trial({}, 1.0, b"fit")', trial))
    build(small_copy, "forecasts")
    stored = query(small_copy, "from model_mine").iloc[0]
    assert (stored.parameters, list(stored.curve), stored.fitted) == ('{"steps": 2, "loss": "huber"}', [2, 1], b"fit")


def test_a_missing_file_holds_back_its_model_only(small_copy):
    register(small_copy, "")
    (small_copy / "mine.py").unlink()
    reasons = stale(small_copy)
    assert "cannot be read from mine.py" in reasons["model_mine 2014"]
    assert "panel 2014" not in reasons
