"""However a vendor's file is saved again, it gives the same rows or a message. It never gives other rows."""

import csv
import io
import random
import re
from datetime import datetime

import pytest

from optret_assets.errors import OptretError
from optret_assets_tests.sources import vendors
from optret_assets_tests.sources.vendors import expected, pair, read

LAYOUTS = {"acme_eod.txt": vendors.OPTIONSDX, "historical.csv": vendors.HISTORICAL, "shop.csv": vendors.DATASHOP}
DATES = (
    "%Y-%m-%d",
    "%m/%d/%Y",
    "%d/%m/%Y",
    "%d.%m.%Y",
    "%m/%d/%y",
    "%Y%m%d",
    "%d-%b-%y",
    "%B %d, %Y",
    "%Y/%m/%d %H:%M",
)


def saved_again(text, rng):
    dates, (decimal, thousands) = (
        rng.choice(DATES),
        rng.choice([(".", ""), (".", ","), (",", ""), (",", "."), (",", " ")]),
    )
    case, pad = rng.choice([str, str.upper, str.lower]), rng.choice(["", " "])

    def cell(value):
        if re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d/\d\d/\d{4}", value):
            return datetime.strptime(value, "%m/%d/%Y" if "/" in value else "%Y-%m-%d").strftime(dates)
        if re.fullmatch(r"-?\d+(\.\d+)?", value):
            return f"{float(value):,.10g}".translate({ord("."): decimal, ord(","): thousands})
        return case(value)

    header, *rows = ([pad + cell(value.strip()) for value in row] for row in csv.reader(io.StringIO(text)))
    title = rng.choice([[], [["Options, as of Friday"], []]])
    empty = rng.choice([[], [[]], [[""] * len(header)], [[" "]], [header]])
    out = io.StringIO()
    dialect = {"delimiter": rng.choice(",;\t"), "lineterminator": rng.choice(["\n", "\r\n"])}
    writer = csv.writer(out, **dialect, quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    writer.writerows([*title, header, rows[0], *empty, *rows[1:], *empty])
    return rng.choice(["", "\ufeff"]) + out.getvalue()


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_file_whose_dates_show_their_order_gives_the_same_rows(tmp_path, name):
    text = LAYOUTS[name].replace("04-09", "04-16").replace("04/09", "04/16")
    rng, clean = random.Random(name), pair(read(tmp_path / name, text))
    for _ in range(15):
        content = saved_again(text, rng)
        assert pair(read(tmp_path / name, content)) == clean, content


def test_an_order_that_neither_the_file_nor_its_vendor_shows_is_asked_for(tmp_path):
    day_first = vendors.HISTORICAL.replace("04/09", "09/04").replace("03/05", "05/03")
    abroad = day_first.replace(",", ";").replace(".", ",")
    for content in (abroad, vendors.DISCOUNT.replace(",2021-03-05", ",05/03/2021")):
        with pytest.raises(OptretError, match=r"'05/03/2021' in column .*date_format"):
            read(tmp_path / "a.csv", content)
        assert pair(read(tmp_path / "a.csv", content, date_format="%d/%m/%Y")) == expected()


def test_a_decimal_mark_that_the_file_does_not_show_is_asked_for(tmp_path):
    content = "date;underlying;close\n2021-03-05;ACME;1,250\n"
    with pytest.raises(OptretError, match=r"'1,250' in column close.*decimal_mark"):
        read(tmp_path / "a.csv", content, "stocks")
    closes = [
        read(tmp_path / "a.csv", content, "stocks", decimal_mark=mark).select("close").fetchall() for mark in ".,"
    ]
    assert closes == [[(1250,)], [(1.25,)]]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_another_encoding_is_a_setting(tmp_path, encoding):
    content = vendors.DISCOUNT.replace("ACME", "CAFÉ").encode(encoding)
    with pytest.raises(OptretError, match=r"not UTF-8 text.*encoding ="):
        read(tmp_path / "a.csv", content)
    assert pair(read(tmp_path / "a.csv", content, encoding=encoding))[0][1] == "CAFÉ"


def test_an_evening_in_new_york_keeps_its_date(tmp_path):
    content = vendors.YAHOO.replace("2021-03-05", "2021-03-06T01:30:00Z").replace("-09,", "-09 00:00:00+00:00,")
    assert pair(read(tmp_path / "a.csv", content)) == expected()


def test_a_cell_of_several_lines_is_read(tmp_path):
    assert pair(read(tmp_path / "a.csv", vendors.YAHOO.replace("stock", '"a\nstock"'))) == expected()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",1200,", ",1,200,", "more than the header's 20 fields"),  # the last cell is empty, so nothing else shows it
        ("12,\n", '12,"\n', "stray quote"),  # it would swallow the next row
        ("12,\n", "12,\nsee note\n", "'see note' has only 1 of"),
        ("4.1", "#VALUE!", "'#VALUE!' in column ask"),
        ("03/05/2021", "44260", "Format the column as dates"),
    ],
)
def test_no_line_is_dropped_or_shifted_quietly(tmp_path, old, new, message):
    with pytest.raises(OptretError, match=message):
        read(tmp_path / "a.csv", vendors.HISTORICAL.replace(old, new))


def test_a_field_too_many_on_every_line_is_refused_unless_it_is_empty(tmp_path):
    header, *rows = vendors.DISCOUNT.splitlines()
    assert pair(read(tmp_path / "a.csv", "\n".join([header, *(f"{row}," for row in rows)]))) == expected()
    with pytest.raises(OptretError, match="more than the header's 3 fields"):
        read(tmp_path / "a.csv", "date,underlying,close\n2021-03-05,ACME,100,25\n", "stocks")


def test_names_and_missing_text_as_r_saves_them(tmp_path):
    names = vendors.OPTIONSDX.replace(" [", "X..").replace("[", "X.").replace("]", ".")
    assert pair(read(tmp_path / "acme_eod.csv", names)) == expected(open_interest=False)
    rows = read(tmp_path / "a.csv", vendors.CBOE_SCRAPE.replace("ACME", "NA"))
    assert rows.select("underlying, root").distinct().fetchall() == [("NA", None)]
