import re

from optret_assets.characteristics.catalogue import BUILT_IN
from optret_assets_tests.harness import SHARED, build, edit, needs_shared, query
from optret_assets_tests.markets import Market, closes, mids


def test_the_catalogue_has_the_papers_counts():
    levels = [entry.level for entry in BUILT_IN.entries]
    assert [levels.count(level) for level in ("contract", "bucket", "underlying", "stock")] == [17, 20, 43, 193]
    assert len({entry.name.lower() for entry in BUILT_IN.entries}) == 273
    assert all(entry.definition and entry.citation and entry.inputs for entry in BUILT_IN.entries)


@needs_shared
def test_names_and_groups_are_those_of_the_specification():
    text = (SHARED / "spec/characteristics.md").read_text()
    listed = dict(re.findall(r"^\| `(\w+)` \| (?:contract|bucket|underlying-option|stock) \| ([^|]+) \|", text, re.M))
    assert {e.name: e.group for e in BUILT_IN.entries if e.group != "Industry"} == listed


def test_coverage_is_the_share_of_positions_with_a_value(small):
    values = query(small, "from characteristics where formation_date = '2015-02-27'")
    coverage = query(small, "from coverage where formation_date = '2015-02-27'").set_index("characteristic")
    assert coverage.present.to_dict() == values[coverage.index].notna().mean().to_dict()
    assert set(coverage.needs.dropna()) == {"a longer history"}
    absent = set(coverage.index[coverage.present == 0])
    assert "mom36m" in absent
    assert not absent & set(query(small, "from model_ridge").features[0])


def test_an_absent_characteristic_names_its_source(tmp_path):
    Market(mids(*[(5, 0.5)] * 6), closes(*[100] * 6)).write(tmp_path)
    edit(tmp_path / "optret.toml", '[sources.dividends]\nfiles = ["dividends.csv"]', "")
    build(tmp_path, "coverage")
    needs = query(tmp_path, "from coverage where formation_date = '2021-03-12'").set_index("characteristic").needs
    assert needs[["bm", "fric", "so", "mom6m"]].tolist() == [
        "[sources.annual]",
        "[sources.dividends]",
        "[sources.crsp] or `volume` in [sources.stocks]",
        "a longer history",
    ]
    assert needs[["iv", "atm_iv", "bucket_vol"]].isna().all()
