"""What macOS needs, with its switch turned on in real processes. No test has run on macOS itself."""

import json
import os
import subprocess
import sys
from functools import partial

import psutil
import pytest

from optret_assets.errors import OptretError
from optret_assets.lake import isolation
from optret_assets.models.registry import estimator
from optret_assets.project import ProjectFolder
from optret_assets_tests.harness import ROOT, edit, query

# It builds, and prints the libraries that its own process and each child have loaded.
ON_MACOS = """
import json, sys
from functools import partial
from pathlib import Path
from optret_assets.lake import isolation
from optret_assets.studies.iv_panel import learner as iv_panel
from optret_assets.studies.premiums import models
from optret_assets.studies.vix import learners as vix
from optret_assets_tests.harness import build

isolation.IS_NEEDED = True
build(Path(sys.argv[1]), "shap_values")
iv_panel.learner("gbr").candidates(1), vix.learner("lightgbm"), vix.learner("gru")
loaded = partial(eval, "sorted({'torch', 'lightgbm', 'xgboost'} & __import__('sys').modules.keys())", {})
print(json.dumps({"parent": loaded()} | {name: isolation._run_in(name, loaded) for name in list(isolation._children)}))
"""


@pytest.fixture
def in_child(monkeypatch):
    """Runs Python's text in a child process."""
    monkeypatch.setattr(isolation, "IS_NEEDED", True)
    monkeypatch.setattr(isolation, "_children", {})
    yield lambda text: isolation.isolated(partial(__import__, "builtins"), "a test").eval(text, {})
    for child in isolation._children.values():
        child.channel.close()
        assert child.process.wait() == 0


def test_fits_forecasts_and_shap_values_keep_the_libraries_apart(desk):
    edit(desk / "optret.toml", 'names = "ridge"', 'names = ["gbr", "ffn"]')
    with (desk / "optret.toml").open("a") as file:
        file.write("[evidence]\nshap_rows = 10\n")
    result = subprocess.run([sys.executable, "-c", ON_MACOS, desk], capture_output=True, text=True, cwd=ROOT)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == {
        "parent": [],
        "PyTorch": ["torch"],
        "LightGBM and XGBoost": ["lightgbm", "xgboost"],
    }
    assert set(query(desk, "from shap_values").model) == {"gbr", "ffn"}


def test_a_child_is_kept_reports_errors_as_text_and_is_replaced_if_it_dies(in_child):
    pid = in_child("__import__('os').getpid()")
    assert psutil.Process(pid).ppid() == os.getpid()
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        in_child("1 / 0")
    with pytest.raises(OptretError, match="brew install libomp"):
        in_child("""exec("raise OSError('Library not loaded: @rpath/libomp.dylib')")""")
    assert in_child("__import__('os').getpid()") == pid
    with pytest.raises(OptretError, match="runs a test ended in the middle"):
        in_child("__import__('os')._exit(9)")
    assert in_child("__import__('os').getpid()") != pid


def test_an_estimator_that_imports_both_is_refused(desk, in_child):
    (desk / "both.py").write_text("import lightgbm\nimport torch\n")
    edit(desk / "optret.toml", "[models]", '[models]\nestimators = { both = "both.py" }')
    with pytest.raises(OptretError, match=r"both\.py imports both PyTorch and LightGBM"):
        estimator(ProjectFolder.open(desk), "both")
