"""A sheet as CSV and as LaTeX. In both, text stays text."""

import re
from typing import Any

from optret_assets.report.exhibits import Sheet

# A spreadsheet would run such text as a formula.
FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]+$)")
LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        **{mark: f"{{{mark}}}" for mark in "[]*"},  # at the start of a row, they would belong to the line break
        **dict.fromkeys(map(chr, range(32)), " "),
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "²": r"\textsuperscript{2}",
    }
)


def inert(cell: Any) -> Any:
    """The cell, with a leading quote if it is text that a spreadsheet would run."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def to_csv(sheet: Sheet, is_simulated: bool) -> str:
    """The raw values, with every digit."""
    rows = sheet.rows.assign(is_simulated=True) if is_simulated else sheet.rows
    return rows.map(inert).rename(columns=inert).to_csv(index=False, lineterminator="\n")


def to_latex(sheet: Sheet, is_simulated: bool) -> str:
    """The table as it is shown, for the package booktabs."""
    shown = sheet.shown
    head, *body = (" & ".join(map(_latex_cell, row)) + r" \\" for row in [list(shown.columns), *shown.values.tolist()])
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{sheet.title.translate(LATEX)}{' (simulated data)' if is_simulated else ''}}}",
        rf"\begin{{tabular}}{{{''.join('l' if is_text else 'r' for is_text in sheet.is_text)}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_cell(cell: str) -> str:
    return re.sub(r"^-(?=[\d.,]+(\\%)?$)", "$-$", cell.translate(LATEX))
