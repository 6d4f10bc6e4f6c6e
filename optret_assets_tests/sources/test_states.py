import pytest

from optret_assets.errors import OptretError
from optret_assets_tests.harness import build, query
from optret_assets_tests.markets import Market, closes, mids


def staged(folder, text, settings=""):
    Market(mids((5, 0.5)), closes(100)).write(folder)
    (folder / "states.csv").write_text(text)
    with (folder / "optret.toml").open("a") as file:
        file.write(f'[sources.states]\nfiles = "states.csv"\n{settings}')
    build(folder, "states")
    return query(folder, "from states")


def test_a_download_from_fred_is_one_series(tmp_path):
    text = "observation_date,VIXCLS\n2021-01-04,26.97\n2021-01-18,\n2021-01-19,.\n"
    rows = staged(tmp_path, text, 'columns = { date = "observation_date", value = "VIXCLS" }')
    assert rows[["series", "value"]].values.tolist() == [["state", 26.97]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,USREC\n2021-01-01,1\n", "no row with a `state` or a `value`.*columns = "),
        ("date,state,value\n2021-01-01,boom,\n2021-02-01,,3\n", "both labels and numbers"),
        ("date,state\n" + "".join(f"2021-01-{day:02},{day}.5\n" for day in range(1, 20)), "19 different labels"),
        ("date,state\n2021-01-01,boom\n2021-01-01,bust\n", "different rows for series state, date 2021-01-01"),
    ],
)
def test_a_file_that_cannot_be_split_into_states_is_refused(tmp_path, text, message):
    with pytest.raises(OptretError, match=message):
        staged(tmp_path, text)
