"""Which securities' rows each month of the download needs."""

from dataclasses import dataclass
from datetime import date

from optret_assets.errors import OptretError
from optret_assets.months import first_day, last_day, shift
from optret_assets.sources.wrds.server import Server
from optret_assets.sources.wrds.survey import relation
from optret_assets.sources.wrds.tables import CRSP, CRSP_LINKS, WrdsTable


@dataclass(frozen=True)
class Member:
    """A secid or a permno, from the day it first passes the paper's screen to its last day in CRSP."""

    identifier: str
    number: int
    entered: date
    ended: date


@dataclass(frozen=True)
class Universe:
    """The securities that pass the screen on some day of the pull."""

    members: list[Member]

    @classmethod
    def find(cls, server: Server, first: str, last: str) -> "Universe":
        tables = {table.source: relation(table) for table in (CRSP, CRSP_LINKS)}
        rows = server.rows("universe", first_day=first_day(first), last_day=last_day(last), **tables)
        members = [Member(*row) for row in rows]
        if not any(member.identifier == "secid" for member in members):
            raise OptretError(
                f"From {first} to {last}, {CRSP_LINKS} links no secid to a US common stock of {CRSP}.",
                "Check `start` and `end` under [study], and compare the screen in docs/wrds.md with CRSP's codes.",
            )
        return cls(members)

    def needed(self, table: WrdsTable, month: str) -> frozenset[int]:
        """Those that can be held in the month, and those whose look-back reaches it once they enter."""
        held_from, enters_by = first_day(shift(month, -1)), last_day(shift(month, table.look_back))
        return table.indices.union(
            member.number
            for member in self.members
            if member.identifier == table.identifier and member.entered <= enters_by and member.ended >= held_from
        )
