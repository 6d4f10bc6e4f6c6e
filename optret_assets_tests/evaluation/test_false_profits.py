"""A market with no premium and much quote noise: the audit, and the bridge from the paper's rules."""

import shutil

import pytest

from optret_assets_tests.evaluation import reference
from optret_assets_tests.evaluation.reference import KEY, weekly_market
from optret_assets_tests.harness import build, query


@pytest.fixture(scope="module")
def noisy(tmp_path_factory):
    folder = weekly_market(tmp_path_factory.mktemp("noisy"), "none", 3.0, ["ridge", "gbr"])
    build(folder, "audit_scores")
    return folder


def test_noise_alone_shows_a_profit_and_a_late_entry_removes_it(noisy):
    found = query(noisy, "from audit_scores").set_index(["variant", "model"])
    plain, late = found.loc["plain"], found.loc["late_entry"]
    assert (query(noisy, "from audit_periods where variant = 'plain'").high_low > 0).all()
    assert (plain.high_low > 0.01).all()
    assert (plain.r2_os > 0).all()
    assert (late.high_low.abs() <= 0.2 * plain.high_low).all()
    assert (late.r2_os < 0).all()
    assert (plain.net < 0).all()


def test_the_bridge_runs_from_the_papers_result_to_our_sample_and_returns(noisy, tmp_path):
    paper = shutil.copytree(noisy, tmp_path / "paper")
    settings = (paper / "optret.toml").read_text().replace("'ridge', 'gbr'", "'ridge'")
    (paper / "optret.toml").write_text(f'{settings}\n[sample]\npreset = "replication"\n[costs]\neffective_spread = 0.5')
    build(paper, "bridge_scores")
    stages = query(paper, "from bridge_scores order by stage")
    assert list(stages.rule) == ["none", "missing_exit", "dividends", "drop_frozen", "min_capital"]
    forecasts = query(
        paper,
        """select forecasts.*, dollar_open_interest as weight, option_cost, hedge_cost, long_fee, short_fee
        from positions join forecasts using (formation_date, contract_id)
        join (from executions where execution = 'plain') using (formation_date, contract_id)""",
    )
    for stage, folder in ((0, paper), (4, noisy)):
        expected = reference.scores(forecasts.merge(query(folder, "from option_returns")[[*KEY, "ret"]]))
        names = ["contracts", "r2_os", "r2_os_xs", "high_low", "net"]
        assert list(stages.loc[stage, names]) == pytest.approx([expected[name] for name in names])
    assert stages.contracts[0] == stages.contracts[1] <= stages.contracts[2] > stages.contracts[3] >= stages.contracts[4]
    assert stages.r2_os[0] != stages.r2_os[1]
