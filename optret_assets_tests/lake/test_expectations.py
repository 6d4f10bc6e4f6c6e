import numpy as np
import pandas as pd

from optret_assets.lake.expectations import PLACE, Rule, Suite, between


def test_values_between_those_that_have_passed_get_the_verdict_that_great_expectations_would_give(monkeypatch):
    rules = tuple(Rule(name, *between(name, -2, 2), "", "") for name in "ab")
    suite, rng, judged = Suite("random", "", lambda task: None, rules), np.random.default_rng(0), []
    judge = Suite._judge
    monkeypatch.setattr(Suite, "_judge", lambda self, frame: judged.append(frame) or judge(self, frame))
    for _ in range(60):
        values = rng.choice([np.nan, *rng.normal(size=5)], size=(rng.integers(4), 2))
        verdict = suite.validate_frame(pd.DataFrame(values, columns=["a", "b"]).assign(**{PLACE: "here"}))
        failures = (abs(values) > 2).sum(axis=0)
        assert list(verdict.outcomes["failures"]) == list(failures)
        assert verdict.failure == next((rule for rule, count in zip(rules, failures, strict=True) if count), None)
    assert 0 < len(judged) < 30


def test_a_rule_on_types_is_judged_also_without_rows():
    rule = Rule("a is double", "ExpectColumnValuesToBeOfType", {"column": "a", "type_": "float64"}, "", "")
    suite = Suite("types", "", lambda task: None, (rule,))
    verdicts = [suite.validate_frame(pd.DataFrame({"a": pd.Series(dtype=kind)})) for kind in (float, int, float)]
    assert [verdict.failure for verdict in verdicts] == [None, rule, None]
