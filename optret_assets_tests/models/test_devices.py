"""A full GPU, imitated by the errors that the libraries raise."""

from types import SimpleNamespace

import pytest

from optret_assets.interface import building
from optret_assets.lake.notes import WARNING
from optret_assets.models.devices import fit_where_room
from optret_assets.project import ProjectFolder
from optret_assets.settings.operations import Compute
from optret_assets_tests.harness import edit, query

CROWDED = """
import numpy as np
from optret_assets.models.estimator import Trial

def search(train, validation, search):
    if search.device != "cpu":
        raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB.")
    return [Trial({"device": search.device}, validation.zero_mse, b"zero")]

def predict(fitted, panel, threads):
    return np.zeros(len(panel))
"""


def attempts(folder, errors, allowed="auto", workers=2):
    """The devices that are tried while the fit raises those errors, and the notes."""
    settings = SimpleNamespace(compute=Compute(workers=workers, memory_gb=8))
    task, devices = SimpleNamespace(settings=settings, project=SimpleNamespace(lake=folder), notes={}), []

    def fit(device):
        devices.append(device)
        if len(devices) <= len(errors):
            raise RuntimeError(errors[len(devices) - 1])

    fit_where_room(task, allowed, fit)
    return devices, list(task.notes)


@pytest.mark.parametrize(
    "error",
    [
        "CUDA out of memory. Tried to allocate 20.00 MiB",
        "CUDA error: out of memory",
        "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`",
        "Memory allocation error on worker 0: std::bad_alloc",
        "cudaErrorMemoryAllocation: out of memory",
    ],
)
def test_a_full_gpu_is_tried_again_alone_and_then_given_up_with_a_warning(tmp_path, error):
    assert attempts(tmp_path, [error]) == (["auto", "auto"], [])
    assert attempts(tmp_path, [error, error]) == (["auto", "auto", "cpu"], [WARNING])
    assert attempts(tmp_path, [error], workers=1) == (["auto", "cpu"], [WARNING])


def test_no_other_error_changes_the_device(tmp_path):
    assert attempts(tmp_path, [], allowed="cpu") == (["cpu"], [])
    with pytest.raises(RuntimeError, match="illegal"):
        attempts(tmp_path, ["CUDA error: an illegal memory access was encountered"])


def test_a_run_says_which_models_went_to_the_cpu(desk):
    (desk / "crowded.py").write_text(CROWDED)
    edit(desk / "optret.toml", 'names = "ridge"', 'names = "crowded"\nestimators = { crowded = "crowded.py" }')
    history = SimpleNamespace(
        own_assets=lambda project: {}, build=lambda update, workers, report: update.build(workers, id, report)
    )
    notices = []
    building.run(ProjectFolder.open(desk), ["model_crowded"], lambda *_: None, notices.append, history)
    assert "model_crowded 2021: The GPU ran out of memory, so the fit was finished on the CPU." in notices
    assert list(query(desk, "from model_crowded").parameters) == ['{"device": "cpu"}']
