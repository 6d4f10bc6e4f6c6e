"""Source files as definitions that refer to each other, without their comments, docstrings, annotations or layout.

A definition is named like `optret_assets.months:shift`, or `optret_assets.months@23` for the functions that begin on
that line. The others are named like `sql:sample/positions`, `macro:interest`, `file:report/page.css` and
`library:torch`.
"""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import duckdb

from optret_assets.lake.basis import digest
from optret_assets.lake.statements import tokens_of

FUNCTIONS = ast.FunctionDef | ast.Lambda
EVERYTHING = "*"  # in a module: all its definitions
EFFECTS = "!"  # in a module: the statements that define no name
TEMPLATE_COMMENTS = re.compile(r"/\*.*?\*/|<!--.*?-->|\{#.*?#\}", re.DOTALL)
CALLS = re.compile(r"\b([a-z_][a-z0-9_]*)\(")


class Definition(NamedTuple):
    """A hash of what it says, and the names of what it refers to."""

    hash: str
    refers_to: list[str]


Outline = dict[str, Definition]


def _definition(content: object, refers_to: Iterable[str]) -> Definition:
    names = sorted(set(refers_to))
    return Definition(digest([content, names]), names)


def outline(python: Mapping[str, str], sql: Mapping[str, str], templates: Mapping[str, str]) -> Outline:
    """Of the texts of a package's modules, queries and templates, each by its name."""
    tokens = {name: _sql_tokens(text) for name, text in sql.items()}
    macros = dict(macro for each in tokens.values() for macro in _macros(each))
    found = {f"sql:{name}": _sql_definition(each, macros) for name, each in tokens.items()}
    found |= {f"macro:{name}": _sql_definition(each, macros) for name, each in macros.items()}
    found |= {
        f"file:{name}": _definition(TEMPLATE_COMMENTS.sub("", text).split(), []) for name, text in templates.items()
    }
    for module, text in python.items():
        found |= _Module(module, text, python, macros).definitions()
    return found


def query_definition(text: str, known: Outline) -> Definition:
    """Of a query from outside the package, which may call its macros."""
    return _sql_definition(
        _sql_tokens(text), [name.removeprefix("macro:") for name in known if name.startswith("macro:")]
    )


def script_definition(source: bytes) -> Definition:
    """Of a Python file from outside the package, as a whole. It refers to all that it imports."""
    script = _Module("", source, {}, ())
    imported = [target for targets in script.imports.values() for target in targets]
    return _definition(ast.unparse(script.tree), imported)


def _sql_tokens(text: str) -> list[str]:
    kinds = (kind for _, kind in duckdb.tokenize(text))
    tokens = zip(map(str.strip, tokens_of(text)), kinds, strict=True)
    return [token.lower() if kind == duckdb.token_type.keyword else token for token, kind in tokens if token]


def _macros(tokens: list[str]) -> Iterator[tuple[str, list[str]]]:
    ends = [place for place, token in enumerate(tokens) if token == ";"]
    for start, end in pairwise([-1, *ends]):
        statement = tokens[start + 1 : end]
        if "macro" in statement[:3]:
            yield statement[statement.index("macro") + 1], statement


def _sql_definition(tokens: list[str], macros: Collection[str]) -> Definition:
    called = (name.lower() for name, following in pairwise(tokens) if following == "(")
    return _definition(tokens, (f"macro:{name}" for name in called if name in macros))


class _Bare(ast.NodeTransformer):
    """Removes what no result depends on."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.annotation = ast.Constant(None)
        return self.generic_visit(node)


class _Module:
    def __init__(self, name: str, text: str | bytes, modules: Collection[str], macros: Collection[str]) -> None:
        self.name, self._modules, self._macros = name, modules, macros
        self.tree: ast.Module = _Bare().visit(ast.parse(text))
        self.imports: dict[str, list[str]] = {}  # wherever they stand; a module of the package is named by itself
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    bound = alias.asname or alias.name.partition(".")[0]
                    self.imports.setdefault(bound, []).append(self._target(node, alias.name))
        self._statements: dict[str, list[ast.stmt]] = {EFFECTS: []}
        for statement in self.tree.body:
            if not _only_imports(statement):
                for bound in _bound_by(statement) or [EFFECTS]:
                    self._statements.setdefault(bound, []).append(statement)

    def definitions(self) -> Outline:
        found = {f"{self.name}:{bound}": _definition(None, self._imported(bound)) for bound in self.imports}
        found |= {f"{self.name}:{bound}": self._define(nodes) for bound, nodes in self._statements.items()}
        found[f"{self.name}:{EVERYTHING}"] = _definition(None, found)
        by_line: dict[int, list[ast.AST]] = {}
        for node in ast.walk(self.tree):
            if isinstance(node, FUNCTIONS):
                first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
                by_line.setdefault(first, []).append(node)
        return found | {f"{self.name}@{line}": self._define(nodes) for line, nodes in by_line.items()}

    def _target(self, node: ast.Import | ast.ImportFrom, name: str) -> str:
        module = name if isinstance(node, ast.Import) else node.module or ""
        if module.partition(".")[0] != __name__.partition(".")[0]:
            return f"library:{module.partition('.')[0]}"
        if isinstance(node, ast.Import):
            return module
        return f"{module}.{name}" if f"{module}.{name}" in self._modules else f"{module}:{name}"

    def _imported(self, bound: str, attribute: str = EVERYTHING) -> list[str]:
        return [target if ":" in target else f"{target}:{attribute}" for target in self.imports.get(bound, ())]

    def _define(self, nodes: Iterable[ast.AST]) -> Definition:
        counted = [node for node in nodes if not _is_fact(node)]
        names = [name for node in counted for name in self._references(node)]
        effects = [f"{self.name}:{EFFECTS}"] if counted and self._statements[EFFECTS] else []
        return _definition([ast.unparse(node) for node in counted], [*names, *effects])

    def _references(self, node: ast.AST) -> Iterator[str]:
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in self.imports:
            yield from self._imported(node.value.id, node.attr)
        elif isinstance(node, ast.Name):
            yield from self._imported(node.id)
            if node.id in self._statements:
                yield f"{self.name}:{node.id}"
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from (f"macro:{name}" for name in CALLS.findall(node.value) if name in self._macros)
        else:
            for child in ast.iter_child_nodes(node):
                yield from self._references(child)


def _only_imports(statement: ast.stmt) -> bool:
    inner = statement.body if isinstance(statement, ast.If) else [statement]
    return all(isinstance(each, ast.Import | ast.ImportFrom) for each in inner)


def _bound_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        return [node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]
    return []


def _is_fact(node: ast.AST) -> bool:
    decorators = getattr(node, "decorator_list", ())
    return any(isinstance(each, ast.Call) and ast.unparse(each.func) == "fact" for each in decorators)
