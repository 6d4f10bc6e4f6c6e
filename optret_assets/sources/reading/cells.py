"""SQL that turns the lines of `vendor_rows` into typed rows in optret's units."""

from dataclasses import dataclass

from optret_assets.lake.table import quote
from optret_assets.sources.fields import QUOTES, TYPES, Field, Source
from optret_assets.sources.layouts import DESCRIBED
from optret_assets.sources.reading.matching import Origin, Reading
from optret_assets.sources.reading.spelling import Spelling

FILE_COLUMN = "optret_file"
TICKERS = ("underlying", "new_name", "asset_id")
# Parquet types that need no parsing as a kind of field, or at least no detour through text.
INTEGERS = ("BIGINT", "INTEGER")
READY = {"date": ("DATE",), "id": INTEGERS, "count": INTEGERS}
NUMBERS = ("DOUBLE", *INTEGERS)
WITH_POINT = {".": "{}", ",": "from_decimal_comma({})", None: "from_either_mark({})"}


@dataclass(frozen=True)
class Cells:
    """`columns` are the names and types of `vendor_rows`. Of a text file, a spare one follows those of the header."""

    source: Source
    reading: Reading
    spelling: Spelling
    columns: list[tuple[str, str]]

    def query(self, flags: dict[str, bool]) -> str:
        """A value that does not parse stops the query, with JSON that names its column."""
        first, *others = [
            {field.name: self._field(field, part.get(field.name)) for field in self.source.fields}
            for part in self.reading.parts
        ]
        # What differs between the parts of a line is unnested, which gives a row for each.
        values = {
            name: value if all(other[name] == value for other in others) else _unnested(name, [first, *others])
            for name, value in first.items()
        }
        selected = ", ".join(f"{value} as {quote(name)}" for name, value in (values | flags).items())
        return f"""
            select names.file, {selected}
            from vendor_rows
            inner join names on vendor_rows.{FILE_COLUMN} = names.path
            where {self._is_row()}
        """

    def _column(self, position: int) -> str:
        return f"vendor_rows.{quote(self.columns[position][0])}"

    def _is_row(self) -> str:
        """Empty lines and repeats of the header are passed over. A line of the wrong length stops the query."""
        used = sorted(self.reading.positions())
        is_blank = " and ".join(f"as_text({self._column(position)}::varchar) is null" for position in used)
        if not self.reading.header.delimiter:
            return f"case when {is_blank} then false else true end"
        width, layout = self.spelling.width, self.reading.layout
        last, spare = self._column(width - 1), self._column(width)
        line = f"[{', '.join(map(self._column, range(width + 1)))}]"
        is_header = " and ".join(f"is_named({self._column(p)}, getvariable('header')[{p + 1}])" for p in used)
        dated = self._column(min(self.reading.positions("date", "month"), default=0))
        is_other = f"regexp_full_match(trim({dated}), getvariable('other_lines'))"
        unnamed = range(len(self.reading.header.names), width)
        is_whole = " and ".join(
            [
                f"{last} is not null and not contains({last}, chr(10))",
                f"as_text({spare}) is null" if layout.has_spare_delimiters else f"{spare} is null",
                *(f"as_text({self._column(position)}) is null" for position in unnamed),
            ]
        )
        return f"""case
            when {is_other if layout.other_lines else "false"} then false
            when {is_header} then false
            when {is_whole} then case when {is_blank} then false else true end
            else blank_or_misshapen({line})
        end"""

    def _field(self, field: Field, origin: Origin | None) -> str:
        if field.name in self.reading.from_name:
            return f"names.{field.name}::{TYPES[field.kind]}"
        if origin is None:
            return f"cast(null as {TYPES[field.kind]})"
        is_optional = field.need != "value" or len(origin.cells) > 1
        cells = [self._cell(position, kind, is_optional) for position, kind in origin.cells]
        value = f"{origin.formula.filled(cells)}::{TYPES[field.kind]}"
        if field.name in TICKERS and self.columns[origin.positions[0]][1] == "VARCHAR":
            # macOS stores an accent as a character of its own. A vendor's tickers are in capitals.
            is_vendors = self.source is QUOTES and self.reading.layout is not DESCRIBED
            value = f"nfc_normalize({'upper' if is_vendors else ''}({value}))"
        if field.need == "value":
            value = f"coalesce({value}, unreadable('{field.name}', ''))"
        if field.name in self.reading.divisors:
            value = f"{value} / {self.reading.divisors[field.name]!r}::double"
        return value

    def _cell(self, position: int, kind: str, is_optional: bool) -> str:
        column, stored = self._column(position), self.columns[position][1]
        is_numeric = kind in ("number", "count", "ratio")
        cell = column if kind in ("number", "count") and stored in NUMBERS else f"{column}::varchar"
        if is_numeric and stored == "VARCHAR":
            if self.reading.header.keys[position] in self.reading.layout.letter_codes:
                cell = f"without_letter_code({cell})"
            cell = WITH_POINT[self.spelling.decimal_mark].format(cell)
        if kind in ("id", "text", "root") and is_optional:
            cell = f"unless_missing({cell})"
        value = f"as_{kind}({cell}, '{kind} {position}')"
        if stored in READY.get(kind, ()):
            is_ready = f"{column} between '1900-01-01' and '2200-12-31'" if kind == "date" else f"{column} is not null"
            return f"case when {is_ready} then {column}::{'varchar' if kind == 'id' else stored} else {value} end"
        return value


def _unnested(name: str, parts: list[dict[str, str]]) -> str:
    return f"unnest([{', '.join(part[name] for part in parts)}])"
