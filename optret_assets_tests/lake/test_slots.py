import threading

import pytest

from optret_assets.errors import OptretError
from optret_assets.lake.machine import GB, Machine
from optret_assets.lake.slots import reserved
from optret_assets_tests.harness import build, edit

MACHINE = Machine(cores=8, memory=16 * GB, workers=4)


@pytest.mark.parametrize(("needed_gb", "threads"), [(0, 2), (3, 2), (6, 4), (16, 8)])
def test_a_step_gets_the_cores_that_go_with_its_memory(tmp_path, needed_gb, threads):
    with reserved(MACHINE, needed_gb * GB, tmp_path) as granted:
        assert granted == threads


def test_a_third_large_step_waits_for_one_of_two_to_end(tmp_path):
    started = threading.Event()

    def third():
        with reserved(MACHINE, 6 * GB, tmp_path):
            started.set()

    with reserved(MACHINE, 6 * GB, tmp_path):
        with reserved(MACHINE, 6 * GB, tmp_path):
            threading.Thread(target=third, daemon=True).start()
            assert not started.wait(0.5)
        assert started.wait(60)


def test_a_model_that_cannot_fit_in_memory_is_refused_before_it_starts(small_copy, monkeypatch):
    edit(small_copy / "optret.toml", "[models]", "[models]\nseed = 1")
    monkeypatch.setattr("optret_assets.lake.machine.usable_memory", lambda: GB // 4)
    monkeypatch.setattr("optret_assets.models.registry.STAR_BYTES", 2**20)
    with pytest.raises(OptretError, match=r"model_gbr 2014 needs about .* GB of memory, and may use 0\.2 GB"):
        build(small_copy, "model_gbr")
