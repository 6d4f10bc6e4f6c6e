"""Reading `characteristics/NAME.sql` from a project."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import takewhile
from pathlib import Path

from optret_assets.errors import OptretError

FOLDER = "characteristics"
MAX_FILES = 500
MAX_BYTES = 2**20
MAX_MONTHS = 600
SETTINGS = ("months", "group", "citation")
SETTING = re.compile(r"(\w+)\s*[:=]\s*(.*)")


@dataclass(frozen=True)
class CustomFile:
    """A query with what its leading comments say. It sees the last `months` months up to formation."""

    name: str
    query: str = field(repr=False)
    months: int
    definition: str = field(repr=False)
    group: str = field(repr=False)
    citation: str = field(repr=False)

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.name}.sql"


def read_files(project_folder: Path, taken: Collection[str]) -> list[CustomFile]:
    """The project's files, by name. `taken` are the names, in lower case, that other columns have."""
    paths = [path for path in (project_folder / FOLDER).glob("*.[sS][qQ][lL]") if not path.name.startswith(".")]
    if len(paths) > MAX_FILES:
        raise OptretError(f"{FOLDER}/ has {len(paths):,} SQL files, and the limit is {MAX_FILES}.", "Remove some.")
    names = set(taken)
    for path in paths:
        if not re.fullmatch(r"[A-Za-z]\w{0,49}", path.stem, re.ASCII):
            raise OptretError(
                f"{FOLDER}/{path.name} cannot name a characteristic.",
                "Rename it: up to 50 letters, digits and underscores, starting with a letter.",
            )
        if path.stem.lower() in names:
            raise OptretError(f"{FOLDER}/{path.name} has the name of another characteristic or column.", "Rename it.")
        names.add(path.stem.lower())
    return [read_file(path) for path in sorted(paths)]


def read_file(path: Path) -> CustomFile:
    """One of them."""
    name = f"{FOLDER}/{path.name}"
    if path.stat().st_size > MAX_BYTES:
        raise OptretError(f"{name} is larger than {MAX_BYTES // 2**20} MB.", "It should hold one query and no data.")
    try:
        query = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise OptretError(f"{name} is not UTF-8 text.", "Save it again as UTF-8.") from None

    lines = takewhile(lambda line: line.startswith("--"), filter(None, map(str.strip, query.splitlines())))
    settings, prose = {}, []
    for comment in (line.lstrip("-").strip() for line in lines):
        found = SETTING.fullmatch(comment)
        if found and found[1].lower() in SETTINGS:
            settings[found[1].lower()] = found[2]
        elif found and (close := get_close_matches(found[1].lower(), SETTINGS, n=1, cutoff=0.8)):
            raise OptretError(f"{name} has the unknown setting {found[1]}.", f"Did you mean {close[0]}?")
        elif comment:
            prose.append(comment)

    months = settings.get("months", "")
    if not (months.isdecimal() and 1 <= int(months) <= MAX_MONTHS):
        raise OptretError(
            f"{name} does not say how many months of data it reads.",
            f"Begin it with a line like `-- months: 12`, from 1 (the formation month) to {MAX_MONTHS}.",
        )
    definition = " ".join(prose) or f"Defined in {name}."
    return CustomFile(
        path.stem, query, int(months), definition, settings.get("group", "Own"), settings.get("citation", "")
    )
