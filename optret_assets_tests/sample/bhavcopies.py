"""NSE's daily files with invented numbers, in both layouts, and returns worked out from such rows by a plain loop."""

import math
from datetime import date
from itertools import pairwise
from statistics import NormalDist

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from optret_assets.market.calendar import Calendar

RATE = 0.06
DAYS = Calendar("XBOM").between(date(2025, 10, 27), date(2025, 11, 14))
EVENT = date(2025, 11, 4)
EXPIRIES = (date(2025, 11, 25), date(2025, 12, 30))
# On the day of the event: new shares for one, and the cash for which the strikes are cut.
STOCKS = {"SPLIT": (5, 0), "BONUS": (1.5, 0), "M&M": (1, 20), "CRASH": (1, 0), "DEMERGE": (1, 0), "OLDNAME": (1, 0)}
FALLS = {"CRASH": 0.8, "DEMERGE": 0.9}
HEADER = (
    "TradDt,BizDt,Sgmt,Src,FinInstrmTp,FinInstrmId,ISIN,TckrSymb,SctySrs,XpryDt,FininstrmActlXpryDt,StrkPric,OptnTp,"
    "FinInstrmNm,OpnPric,HghPric,LwPric,ClsPric,LastPric,PrvsClsgPric,UndrlygPric,SttlmPric,OpnIntrst,ChngInOpnIntrst,"
    "TtlTradgVol,TtlTrfVal,TtlNbOfTxsExctd,SsnId,NewBrdLotQty,Rmks,Rsvd1,Rsvd2,Rsvd3,Rsvd4"
)
cdf = NormalDist().cdf


def black_scholes(side, spot, strike, years, volatility, rate=RATE):
    """The value and the delta."""
    d1 = (math.log(spot / strike) + (rate + volatility**2 / 2) * years) / (volatility * math.sqrt(years))
    d2 = d1 - volatility * math.sqrt(years)
    return side * (spot * cdf(side * d1) - strike * math.exp(-rate * years) * cdf(side * d2)), side * cdf(side * d1)


def to_tick(price):
    return round(round(price * 20) / 20, 2)


def invented_rows(seed=0):
    """The strikes are 20 apart, so a cut of 20 gives each contract the terms that its neighbour had."""
    rng, rows = np.random.default_rng(seed), []
    for number, name in enumerate([*STOCKS, "NIFTY"]):
        ratio, cut = STOCKS.get(name, (1, 0))
        spots = 1000 * np.exp(np.cumsum(rng.normal(0, 0.008, len(DAYS))))
        expiries = (date(2025, 11, 18), *EXPIRIES) if name == "NIFTY" else EXPIRIES
        terms = [(e, k, side) for e in expiries for k in range(900, 1101, 20) for side in (1, -1)]
        for serial, (expiry, first_strike, side) in enumerate(terms):
            close = None
            for day, path in zip(DAYS, spots, strict=True):
                shares, paid, fall = (ratio, cut, FALLS.get(name, 1)) if day >= EVENT else (1, 0, 1)
                spot, strike = to_tick((path * fall - paid) / shares), to_tick((first_strike - paid) / shares)
                is_relisted = name == "DEMERGE" and day >= EVENT
                volume = int(rng.integers(1, 50)) if close is None or abs(first_strike - 1000) <= 60 else 0
                if volume:
                    value, _ = black_scholes(side, spot, strike, (expiry - day).days / 365, rng.uniform(0.29, 0.31))
                    close = max(to_tick(value), 0.05)
                lot = round(500 * shares)
                rows.append(
                    {
                        "TradDt": day,
                        "FinInstrmTp": "IDO" if name == "NIFTY" else "STO",
                        "FinInstrmId": 1000 * number + serial + 500 * is_relisted,
                        "TckrSymb": "NEWNAME" if name == "OLDNAME" and day >= EVENT else name,
                        "XpryDt": expiry,
                        "StrkPric": strike,
                        "OptnTp": "CE" if side == 1 else "PE",
                        "ClsPric": close,
                        "UndrlygPric": spot,
                        "SttlmPric": spot,
                        "OpnIntrst": (serial + 1) * lot,
                        "ChngInOpnIntrst": (serial + 1) * lot * (day == EVENT and (is_relisted or ratio != 1)),
                        "TtlTradgVol": volume,
                        "TtlTrfVal": volume * lot * (strike + close * rng.uniform(0.9, 1.1)),
                        "NewBrdLotQty": lot,
                    }
                )
    options = pd.DataFrame(rows)
    futures = options.drop_duplicates(["TradDt", "TckrSymb"]).assign(FinInstrmTp="STF", StrkPric=None, OptnTp=None)
    return pd.concat([futures, options], ignore_index=True)


def write_new(rows, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for day, some in rows.groupby("TradDt"):
        some.reindex(columns=HEADER.split(",")).to_csv(
            folder / f"BhavCopy_NSE_FO_0_0_0_{day:%Y%m%d}_F_0000.csv.zip", index=False
        )


def write_old(rows, folder):
    """It has no ids, lots or stock prices. Those come in a file of their own, beside other series of the symbol."""
    folder.mkdir(parents=True, exist_ok=True)
    kinds = {"STO": "OPTSTK", "IDO": "OPTIDX", "STF": "FUTSTK", "IDF": "FUTIDX"}
    for day, some in rows.groupby("TradDt"):
        stamp, name = f"{day:%d-%b-%Y}".upper(), f"{day:%d%b%Y}".upper()
        options = {
            "INSTRUMENT": some.FinInstrmTp.map(kinds),
            "SYMBOL": some.TckrSymb,
            "EXPIRY_DT": some.XpryDt.map("{:%d-%b-%Y}".format),
            "STRIKE_PR": some.StrkPric.astype(float).fillna(0),
            "OPTION_TYP": some.OptnTp.fillna("XX"),
            **dict.fromkeys(("OPEN", "HIGH", "LOW", "CLOSE"), some.ClsPric),
            "SETTLE_PR": some.SttlmPric,
            "CONTRACTS": some.TtlTradgVol,
            "VAL_INLAKH": (some.TtlTrfVal / 1e5).round(2),
            "OPEN_INT": some.OpnIntrst,
            "CHG_IN_OI": some.ChngInOpnIntrst,
            "TIMESTAMP": stamp,
            "": None,
        }
        pd.DataFrame(options).to_csv(folder / f"fo{name}bhav.csv.zip", index=False)
        lines = ["SYMBOL,SERIES,OPEN,HIGH,LOW,CLOSE,LAST,PREVCLOSE,TOTTRDQTY,TOTTRDVAL,TIMESTAMP,TOTALTRADES,ISIN,"]
        for symbol, spot in some[some.FinInstrmTp == "STO"].groupby("TckrSymb").UndrlygPric.first().items():
            for series, price in (("EQ", spot), ("N1", 99.5)):
                lines.append(f"{symbol},{series},{f'{price},' * 6}100,1000,{stamp},7,INE000000000,")
        (folder / f"cm{name}bhav.csv").write_text("\n".join(lines) + "\n")


def traded_returns(rows, formation_dates, rate=RATE):
    """Of each stock option that has a sound trade on every day of a period. It is followed by the exchange's id."""
    found, options = [], rows[(rows.FinInstrmTp == "STO")].sort_values("TradDt")
    for first, last in pairwise(formation_dates):
        held = options[options.TradDt.between(first, last) & (options.XpryDt > last)]
        days = held.TradDt.nunique()
        for _, contract in held[held.TtlTradgVol > 0].groupby(["FinInstrmId", "XpryDt", "OptnTp"]):
            if len(contract) == days and (ret := _return(list(contract.itertuples()), rate)) is not None:
                row = contract.iloc[0]
                found.append((first, row.TckrSymb, row.XpryDt, row.OptnTp == "CE", float(row.StrkPric), ret))
    frame = pd.DataFrame(found, columns=["formation_date", "underlying", "expiry", "is_call", "strike", "expected"])
    return frame.astype({"formation_date": "datetime64[us]", "expiry": "datetime64[us]"})


def _return(days, rate):
    marks = []
    for day in days:
        side, spot, strike, price = 1 if day.OptnTp == "CE" else -1, day.UndrlygPric, day.StrkPric, day.ClsPric
        terms = (side, spot, strike, (day.XpryDt - day.TradDt).days / 365)
        if round(price - side * (spot - strike), 6) < 0 or black_scholes(*terms, 0.0101, rate)[0] >= price:
            return None
        volatility = brentq(lambda v, t=terms, p=price: black_scholes(*t, v, rate)[0] - p, 0.01, 20, xtol=1e-13)
        shares = day.NewBrdLotQty / days[0].NewBrdLotQty
        marks.append((day, price * shares, spot * shares, black_scholes(*terms, volatility, rate)[1]))
    gain = marks[-1][1] - marks[0][1]
    for (day, value, spot, delta), (later, _, later_spot, _) in pairwise(marks):
        dividend = day.StrkPric - later.StrkPric if day.NewBrdLotQty == later.NewBrdLotQty else 0
        gain -= delta * (later_spot + dividend - spot)
        gain -= (later.TradDt - day.TradDt).days / 365 * rate * (value - delta * spot)
    _, value, spot, delta = marks[0]
    return gain / abs(delta * spot - value)
