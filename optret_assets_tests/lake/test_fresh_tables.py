import os

import pytest

from optret_assets.lake import code
from optret_assets.lake.fresh_tables import NOTE_FILE
from optret_assets.lake.freshness import Freshness
from optret_assets.lake.store import Lake
from optret_assets.steps import pipeline
from optret_assets_tests.harness import edit, plan_of, stale


@pytest.fixture
def noted(desk):
    plan = plan_of(desk)
    Freshness(plan, pipeline(plan.project)).note_fresh_tables()
    return desk


def test_no_record_is_read_while_nothing_has_changed(noted, monkeypatch):
    monkeypatch.setattr(Lake, "record", lambda *_: pytest.fail("a record was read"))
    assert stale(noted) == {}


def damage(path):
    before = path.stat()
    path.write_bytes(path.read_bytes()[::-1])
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


CHANGES = {
    "a removed partition": lambda folder, _: max(folder.glob("lake/positions/*")).unlink(),
    "a damaged partition": lambda folder, _: damage(max(folder.glob("lake/stocks/*"))),
    "an edited report": lambda folder, _: (folder / "report.html").write_text("mine"),
    "a setting": lambda folder, _: edit(folder / "optret.toml", "[models]", "[costs]\nborrow_fee = 0.2\n[models]"),
    "a library": lambda _, monkeypatch: monkeypatch.setattr(code, "_installed", lambda library: "999"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_found_as_it_is_without_the_note(noted, change, monkeypatch):
    CHANGES[change](noted, monkeypatch)
    with_note = stale(noted)
    (Lake(noted / "lake").verified / NOTE_FILE).unlink()
    assert with_note == stale(noted) != {}


def test_a_table_that_is_replaced_while_it_is_examined_is_not_noted(desk):
    plan = plan_of(desk)
    freshness = Freshness(plan, pipeline(plan.project))
    assert freshness.stale() == {}
    first, *_, last = sorted(desk.glob("lake/rates/*"))
    last.write_bytes(first.read_bytes())
    freshness.note_fresh_tables()
    assert f"rates {last.stem}" in stale(desk)
