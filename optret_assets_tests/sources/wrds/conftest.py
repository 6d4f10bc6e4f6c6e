import os
import shutil
import uuid
from contextlib import closing

import pytest

from optret_assets.sources.downloading import retrying
from optret_assets_tests.sources.wrds import library
from optret_assets_tests.sources.wrds.account import PASSWORD, USER, Account
from optret_assets_tests.sources.wrds.postgres import OLDEST_VERSION, Cluster, find_programs


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    return tmp_path_factory.mktemp("exported")


@pytest.fixture(scope="session")
def pulled(exported, tmp_path_factory):
    """The server, and a project that has pulled all of it. Change neither."""
    if (programs := find_programs()) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no PostgreSQL {OLDEST_VERSION}+ server is installed")
    with pytest.MonkeyPatch.context() as patch, closing(Cluster(programs)) as cluster:
        for name in [name for name in os.environ if name.startswith("PG")]:
            patch.delenv(name)  # The developer's own settings could name another host.
        patch.setenv("PGPASSFILE", "absent")
        patch.setenv("PGPASSWORD", PASSWORD)
        patch.setattr(retrying, "FIRST_WAIT", 0.001)
        cluster.start()
        with cluster.connect() as connection:
            connection.execute(f"create role {USER} login password '{PASSWORD}'")
            connection.execute("create database wrds")
        with cluster.connect("wrds") as connection:
            library.load(connection, library.export(exported))
        account = Account(cluster, "wrds", tmp_path_factory.mktemp("pulled"))
        account.configure()
        account.pull()
        yield account


@pytest.fixture
def account(pulled, tmp_path):
    """A copy of the database, to change, and a project that has pulled nothing."""
    account = Account(pulled.cluster, f"wrds_{uuid.uuid4().hex}", tmp_path / "project")
    account.configure()
    pulled.alter(f"create database {account.database} template wrds strategy file_copy")
    yield account
    pulled.alter(f"alter role {USER} password '{PASSWORD}'")
    pulled.alter(f"drop database {account.database} with (force)")


@pytest.fixture
def up_to_date(account, pulled):
    """The same, after a pull."""
    shutil.copytree(pulled.folder / "wrds", account.folder / "wrds")
    return account
