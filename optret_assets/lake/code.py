"""The package's own code, and the version of those parts of it that a step uses.

A step's Python is followed from its functions to all that they name. Its queries, and the code that it loads by name,
are recorded as it runs.
"""

from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from functools import cache, partial
from importlib import import_module, metadata
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

from optret_assets.lake.basis import depend_on, digest, fact
from optret_assets.lake.files import kept_between_runs
from optret_assets.lake.outline import Definition, Outline, outline, query_definition, script_definition

PACKAGE = Path(__file__).parents[1]
# The wheel carries sql/ inside the package; a checkout has it beside the package.
SQL = PACKAGE / "sql" if (PACKAGE / "sql").is_dir() else PACKAGE.parent / "sql"
CODE = "optret's code"
# Steps name these modules, and they make no rows.
BOOKKEEPING = tuple(
    f"optret_assets.lake.{module}:"
    for module in ("basis", "checksums", "code", "files", "isolation", "slots", "step", "store")
)
# A new release of one of these may fit another model. By the name under which each is imported.
LEARNING_LIBRARIES = {
    **{name: name for name in ("lightgbm", "optuna", "shap", "torch", "xgboost")},
    "sklearn": "scikit-learn",
}


class Sources(NamedTuple):
    """The text of each module, query and template, by its name."""

    python: dict[str, str]
    sql: dict[str, str]
    templates: dict[str, str]


class Version(NamedTuple):
    """A hash of some code and of all the package's code that it uses, and the learning libraries that they use."""

    hash: str
    libraries: list[str]

    def depend_on_libraries(self) -> None:
        for library in self.libraries:
            depend_on(library_version, library)


def read_sql(name: str) -> str:
    """The text of `sql/<name>.sql`. A step that reads it depends on it, and on the macros that it calls."""
    depend_on(sql_version, name)
    return sources().sql[name]


def sql_under(folder: str) -> dict[str, str]:
    """The text of each file in a folder of `sql`, by its name. Nothing comes to depend on them by this."""
    return {name: text for name, text in sources().sql.items() if name.startswith(f"{folder}/")}


def read_template(name: str) -> str:
    """The text of a page or a style sheet of the package. A step that reads it depends on it."""
    depend_on(code_version, f"file:{name}")
    return sources().templates[name]


def load(module: str, name: str) -> Any:
    """Import a definition whose module is chosen as the step runs. The step then depends on it."""
    depend_on_code(module, name)
    return getattr(import_module(module), name)


def depend_on_code(module: str, name: str) -> Version:
    """Have the step depend on a definition and on its libraries, without importing them."""
    depend_on(code_version, f"{module}:{name}")
    version = version_of(f"{module}:{name}")
    version.depend_on_libraries()
    return version


@fact("sql/{0}.sql")
def sql_version(plan: object, name: str) -> str:
    """With the macros that it calls."""
    return version_of(f"sql:{name}").hash


@fact(CODE)
def code_version(plan: object, name: str) -> str:
    """Of one definition."""
    return version_of(name).hash


@fact("the version of {0}")
def library_version(plan: object, library: str) -> str:
    """As it is installed."""
    return _installed(library)


@cache
def _installed(library: str) -> str:
    return metadata.version(library)


@cache
def version_of(*names: str) -> Version:
    """Of those definitions, which are named as in `outline.py`."""
    return _version([_outline()[name] for name in names])


def query_version(text: str) -> str:
    """Of a user's query."""
    return _version([query_definition(text, _outline())]).hash


def script_version(source: bytes) -> Version:
    """Of a user's Python file. Raises a `SyntaxError` if it is not Python."""
    return _version([script_definition(source)])


def version_of_objects(*objects: object) -> tuple[Version, str]:
    """That of their functions and classes, and a hash of the values that are bound to those."""
    parts = [part for each in objects for part in _parts(each)]
    names = {part.name for part in parts if isinstance(part, _Code) and part.name in _outline()}
    return version_of(*sorted(names)), digest([part for part in parts if not isinstance(part, _Code)])


class _Code(NamedTuple):
    name: str


def _parts(value: object) -> Iterator[object]:
    """The code and the plain values that an object is made of."""
    inner: Iterable[object] = ()
    if isinstance(value, FunctionType):
        yield _Code(f"{value.__module__}@{value.__code__.co_firstlineno}")
        inner = [*(cell.cell_contents for cell in value.__closure__ or ()), *(value.__defaults__ or ())]
    elif isinstance(value, type):
        yield from (_Code(f"{each.__module__}:{each.__name__}") for each in value.__mro__)
    elif isinstance(value, partial):
        inner = [value.func, *value.args, value.keywords]
    elif is_dataclass(value):
        inner = [type(value), *(getattr(value, each.name) for each in fields(value) if each.repr)]
    elif isinstance(value, dict):
        inner = value.items()
    elif isinstance(value, list | tuple):
        inner = [len(value), *value]
    else:
        assert " at 0x" not in str(value), f"a step cannot be given {value}, which has no stable description"
        yield value
    for each in inner:
        yield from _parts(each)


def _version(roots: list[Definition]) -> Version:
    known, reached = _outline(), set[str]()
    waiting = [name for root in roots for name in root.refers_to]
    while waiting:
        if (name := waiting.pop()) not in reached and not name.startswith(BOOKKEEPING):
            reached.add(name)
            waiting += known[name].refers_to if name in known else ()
    hashes = {each.hash for each in (*roots, *(known[name] for name in reached if name in known))}
    return Version(digest(hashes), [name for key, name in LEARNING_LIBRARIES.items() if f"library:{key}" in reached])


@cache
def sources() -> Sources:
    """As they were when this process first looked."""

    def texts(root: Path, *suffixes: str) -> Iterator[tuple[Path, str]]:
        files = sorted(file for suffix in suffixes for file in root.rglob(f"[!.]*.{suffix}"))
        return ((file.relative_to(root), file.read_text(encoding="utf-8")) for file in files)

    def module(file: Path) -> str:
        return ".".join([PACKAGE.name, *file.with_suffix("").parts]).removesuffix(".__init__")

    return Sources(
        {module(file): text for file, text in texts(PACKAGE, "py")},
        {file.with_suffix("").as_posix(): text for file, text in texts(SQL, "sql")},
        {file.as_posix(): text for file, text in texts(PACKAGE, "html", "css")},
    )


@cache
def package_version() -> str:
    """A hash of every source file, by which two machines know that they have the same."""
    return digest(sources())


@cache
def _outline() -> Outline:
    found = kept_between_runs("outline", package_version(), lambda: outline(*sources()))
    return {name: Definition(*definition) for name, definition in found.items()}
