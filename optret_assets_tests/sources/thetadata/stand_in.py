"""A stand-in for ThetaData's terminal on a free loopback port, and a project that pulls from it.

The headers and codes are those of ThetaData's documentation and of its users' reports. The numbers are invented.
"""

import threading
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import duckdb

from optret_assets.project import ProjectFolder
from optret_assets.sources import pulling
from optret_assets_tests import retail

STOCKS, QUOTES, OPEN_INTEREST = "stock/history/eod", "option/history/eod", "option/history/open_interest"
REPORT = "created,last_trade,open,high,low,close,volume,count,bid_size,bid_exchange,bid,bid_condition"
REPORT += ",ask_size,ask_exchange,ask,ask_condition"
HEADERS = {
    STOCKS: REPORT,
    QUOTES: f"symbol,expiration,strike,right,{REPORT}",
    OPEN_INTEREST: "symbol,expiration,strike,right,timestamp,open_interest",
}
TICKERS = ["ACME", "NA", "BRK.B", "CON"]
UNOPENED_STRIKE = 110


class Request(NamedTuple):
    path: str
    symbol: str
    first: date
    last: date


def open_on(day, strike):
    """The count that is stamped on that day's morning."""
    return 0 if strike == UNOPENED_STRIKE else 1000 * day.day + strike


@cache
def lines(path, ticker):
    """By day."""
    closes, found = retail.closes(TICKERS.index(ticker)), {day: [] for day in retail.DAYS}
    if path == STOCKS:
        return {
            day: [f"{day}T17:15:00.5,{day}T16:00:00,{close},{close + 1},{close - 1},{close},900,9,1,1,0,0,1,1,0,0"]
            for day, close in closes.items()
        }
    for row in retail.chain(closes).itertuples():
        day = row.date
        contract = f'"{ticker.replace(".", "")}","{row.expiry}",{row.strike:.3f},"{"CALL" if row.is_call else "PUT"}"'
        if path == QUOTES:
            report = f"{day}T17:15:00.123,{day}T15:59:00.000,1,1,1,1,5,2,10,1,{row.bid:.2f},50,10,1,{row.ask:.2f},50"
            found[day].append(f"{contract},{report}")
        elif count := open_on(day, row.strike):
            found[day].append(f"{contract},{day}T06:30:04,{count}")
    return found


class StandIn(HTTPServer):
    """`override` may answer a request with a status and a text, or with "cut" to end in the middle of the reply."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.today = date(2021, 3, 22)
        self.requests = []
        self.override = lambda request: None
        self.edit = lambda request, day, rows: rows
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def answer(self, request):
        if request.last >= self.today:
            return 400, "Cannot fetch current-day data without specifying an expiration"
        tickers = {ticker if request.path == STOCKS else ticker.replace(".", ""): ticker for ticker in TICKERS}
        days = lines(request.path, tickers[request.symbol]) if request.symbol in tickers else {}
        asked = [day for day in days if request.first <= day <= request.last]
        rows = [row for day in asked for row in self.edit(request, day, days[day])]
        return (200, "\n".join([HEADERS[request.path], *rows, ""])) if rows else (472, "No data found for your request")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        days = (date.fromisoformat(query[key]) for key in ("start_date", "end_date"))
        request = Request(address.path.removeprefix("/v3/"), query["symbol"], *days)
        assert query.get("expiration") == (None if request.path == STOCKS else "*")
        self.server.requests.append(request)
        override = self.server.override(request)
        status, text = override if isinstance(override, tuple) else self.server.answer(request)
        self.send_response(status)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode()[: text.index("\n", len(text) // 2) + 1 if override == "cut" else None])

    def log_message(self, *_):
        pass


@dataclass
class Subscriber:
    terminal: StandIn
    folder: Path
    notices: list = field(default_factory=list)

    def configure(self, tickers=("ACME",), start="2021-02-19", own="", rate=6_000_000):
        self.folder.mkdir(exist_ok=True)
        (self.folder / "optret.toml").write_text(
            '[study]\nhorizon = "week"\n[sources.rates]\nconstant = 0.0\n'
            f"[thetadata]\nport = {self.terminal.server_port}\ntickers = {list(tickers)}\nstart = {start}\n"
            f"requests_per_minute = {rate}\n{own}\n"
        )

    def pull(self, again=()):
        """The requests that it took."""
        self.notices.clear()
        self.terminal.requests.clear()
        pulling.pull(ProjectFolder.open(self.folder), again, self.notices.append, lambda *_: None)
        return self.terminal.requests

    def rows(self, source, select="*", where="true"):
        files = str(self.folder / "thetadata" / source / "*.parquet")
        query = f"select {select} from read_parquet(?, union_by_name = true) where {where} order by all"
        return duckdb.execute(query, [files]).fetchall()

    def days(self, source="quotes", where="true"):
        return [day for (day,) in self.rows(source, "distinct date", where)]

    def contents(self):
        files = (self.folder / "thetadata").glob("*/*.parquet")
        return {f"{path.parent.name} {path.stem}": path.read_bytes() for path in files}
