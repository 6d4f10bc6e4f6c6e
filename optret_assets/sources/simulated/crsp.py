"""The simulated stocks as CRSP's daily table, and the tables that link it to OptionMetrics and Compustat."""

from datetime import date

import numpy as np
import pyarrow as pa

from optret_assets.pricing.arrays import Flags, Integers
from optret_assets.sources.simulated import identifiers
from optret_assets.sources.simulated.columns import SHARES_PER_SHROUT, constants, decimal_or_null, flag, whole
from optret_assets.sources.simulated.industries import industry_codes
from optret_assets.sources.simulated.quotes import bid_and_ask
from optret_assets.sources.simulated.stocks import StockMonth
from optret_assets.sources.simulated.traits import ILLIQUIDITY

# A typical closing spread as a share of the price, and the change in its log per unit of illiquidity.
SPREAD_PER_PRICE, SPREAD_PER_TRAIT = 0.001, 0.5
EXCHANGES = ("N", "Q", "N", "Q", "A")
US_COMMON_STOCK = {
    "sharetype": "NS",
    "securitytype": "EQTY",
    "securitysubtype": "COM",
    "usincflg": "Y",
    "issuertype": "CORP",
}
BEST_SCORE = 1


def _covered(stocks: StockMonth) -> Flags:
    return stocks.listed | stocks.settles


def daily_stocks(stocks: StockMonth) -> pa.Table:
    """Rows of `dsf_v2`: one per stock and day, and a last one without a price for a stock that is bought out."""
    rows, bars = _covered(stocks), stocks.bars
    day, stock = np.nonzero(rows)
    settles, has_traded = stocks.settles[rows], (stocks.listed & (bars.volume > 0))[rows]
    sic, _ = industry_codes(len(stocks.secid))
    spread = SPREAD_PER_PRICE * np.exp(SPREAD_PER_TRAIT * stocks.drivers.values[ILLIQUIDITY]) * stocks.close
    bid, ask = bid_and_ask(stocks.close[rows], spread[rows])
    return pa.table(
        {
            "permno": identifiers.permno(stocks.secid)[stock],
            "dlycaldt": stocks.month.dates[day],
            "dlyprc": pa.array(stocks.close[rows], mask=settles),
            "dlyret": decimal_or_null(bars.total_return[rows]),
            "dlyvol": pa.array(bars.volume[rows].round(), mask=settles),
            "shrout": whole(bars.shares[rows] / SHARES_PER_SHROUT),
            "dlyhigh": pa.array(bars.high[rows], mask=~has_traded),
            "dlylow": pa.array(bars.low[rows], mask=~has_traded),
            "dlybid": pa.array(bid, mask=settles),
            "dlyask": pa.array(ask, mask=settles),
            "siccd": sic[stock],
            "cusip": identifiers.cusip(stocks.secid).take(stock),
            "dlydelflg": flag(settles, "Y", "N"),
            **constants(len(day), **US_COMMON_STOCK),
            "primaryexch": pa.array(EXCHANGES).take(stocks.secid[stock] % len(EXCHANGES)),
            **constants(len(day), conditionaltype="RW"),
            "tradingstatusflg": flag(settles, "D", "A"),
        }
    )


class Links:
    """The span of each stock's rows in CRSP, over the months recorded so far."""

    def __init__(self) -> None:
        self._first: dict[int, date] = {}
        self._last: dict[int, date] = {}
        self._still_listed: Integers = np.zeros(0, dtype=np.int64)

    def record(self, stocks: StockMonth) -> None:
        """Extend the spans by the next month."""
        days = stocks.month.days
        for secid, rows in zip(stocks.secid.tolist(), _covered(stocks).sum(axis=0).tolist(), strict=True):
            self._first.setdefault(secid, days[0])
            self._last[secid] = days[rows - 1]
        self._still_listed = stocks.secid[stocks.listed[-1]]

    def to_optionmetrics(self) -> pa.Table:
        """Rows of `opcrsphist`, in which an open link ends with the data."""
        secid = np.array(list(self._first))
        return pa.table(
            {
                "secid": secid,
                "sdate": list(self._first.values()),
                "edate": list(self._last.values()),
                "permno": identifiers.permno(secid),
                "score": np.full(len(secid), BEST_SCORE),
            }
        )

    def to_compustat(self) -> pa.Table:
        """Rows of `ccmxpf_lnkhist`, in which an open link has no end."""
        secid = np.array(list(self._first))
        return pa.table(
            {
                "gvkey": identifiers.gvkey(secid),
                "lpermno": identifiers.permno(secid),
                **constants(len(secid), linktype="LC", linkprim="P"),
                "linkdt": list(self._first.values()),
                "linkenddt": pa.array(list(self._last.values()), pa.date32(), mask=np.isin(secid, self._still_listed)),
            }
        )
