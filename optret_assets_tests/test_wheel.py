import os
import subprocess
import sys
import zipfile

from optret_assets_tests.harness import ROOT, query
from optret_assets_tests.markets import Market, closes, mids


def test_the_wheel_holds_the_sql_and_runs_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    [wheel] = tmp_path.glob("*.whl")
    site, project = tmp_path / "site", tmp_path / "project"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
        names = set(archive.namelist())
    assert {f"optret_assets/{file.relative_to(ROOT).as_posix()}" for file in ROOT.glob("sql/*/*.sql")} <= names
    assert {"optret_assets/report/page.html", "optret_assets/report/page.css"} <= names

    project.mkdir()
    Market(mids(*[(5, 0.5)] * 6), closes(*[100] * 6)).write(project)
    script = "from optret_assets.lake.code import SQL; print(SQL); from optret_assets.cli.main import main; main()"
    result = subprocess.run(
        [sys.executable, "-c", script, "run", "--select", "option_returns"],
        cwd=project,
        env={**os.environ, "PYTHONPATH": str(site), "OPTRET_PROJECT": ""},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith(str(site / "optret_assets" / "sql"))
    assert len(query(project, "from option_returns")) == 1
