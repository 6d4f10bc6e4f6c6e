"""The accounting characteristics, computed plainly, one record at a time. A missing number is NaN."""

from math import isnan, nan
from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy.stats import norm

from optret_assets_tests.characteristics.stocks import stock_reference

CPI = {2010: 218.1, 2011: 224.9, 2012: 229.6, 2013: 233.0, 2014: 236.7, 2015: 237.0, 2016: 240.0, 2017: 245.1}
ADJUSTED = {
    "bm_ia": "bm",
    "cfp_ia": "cfp",
    "chatoia": "chato",
    "chempia": "hire",
    "chpmia": "chpm",
    "mve_ia": "me",
    "pchcapx_ia": "pchcapx",
    "tb": "tax",
}


class Missing:
    def __getattr__(self, name):
        return self if name == "last" else nan

    def __bool__(self):
        return False


def div(a, b):
    return a / b if b != 0 else nan


def first(*values):
    return next((value for value in values if not isnan(value)), nan)


def annual_ratios(x, last, age):
    def d(name):
        return getattr(x, name) - getattr(last, name)

    def g(name):
        return div(d(name), getattr(last, name))

    def given_last(value):
        return float(value) if last else nan

    x.last, x.age, x.me = last, age, x.csho * abs(x.prcc_f)
    assets = (x.at + last.at) / 2
    bsa = d("act") - d("che") - d("lct") + d("dlc") + d("txp") - x.dp
    accruals = bsa if isnan(x.oancf) else x.ib - x.oancf
    x.spending, x.gross, x.turnover = first(x.capx, d("ppent")), x.sale - x.cogs, div(x.sale, assets)
    x.acc, x.pctacc = div(accruals, assets), accruals / (abs(x.ib) or 0.01)
    x.absacc = abs(x.acc)
    x.cfp = div(x.ib - bsa if isnan(x.oancf) else x.oancf, x.me)
    x.bm, x.dy, x.ep, x.lev, x.rd_mve, x.sp = (div(item, x.me) for item in (x.ceq, x.dvt, x.ib, x.lt, x.xrd, x.sale))
    x.salecash, x.saleinv, x.salerec = (div(x.sale, item) for item in (x.che, x.invt, x.rect))
    current, owed = first(x.act, x.che + x.rect + x.invt), first(x.lct, x.ap)
    x.currat, x.quick, x.depr = div(current, owed), div(current - x.invt, owed), div(x.dp, x.ppent)
    x.agr, x.chcsho, x.egr, x.lgr, x.sgr, x.pchcapx = map(g, ("at", "csho", "ceq", "lt", "sale", "spending"))
    x.pchcurrat, x.pchdepr, x.pchquick, x.pchsaleinv = map(g, ("currat", "depr", "quick", "saleinv"))
    x.pchsale_pchinvt, x.pchsale_pchrect, x.pchsale_pchxsga = (x.sgr - g(name) for name in ("invt", "rect", "xsga"))
    x.pchgm_pchsale = g("gross") - x.sgr
    x.cashdebt = div(x.ib + x.dp, (x.lt + last.lt) / 2)
    x.cashpr = div(x.me + x.dltt - x.at, x.che)
    x.chato, x.chpm = d("turnover"), div(x.ib, x.sale) - div(last.ib, last.sale)
    x.chinv = div(d("invt"), assets)
    convertible = first(x.dcvt, x.dcpstk - x.pstk if x.dcpstk > x.pstk else nan, x.dcpstk if isnan(x.pstk) else nan)
    x.convind = first(convertible, 0) != 0 or first(x.cshrc, 0) != 0
    x.divi = given_last(x.dvt > 0 and first(last.dvt, 0) == 0)
    x.divo = given_last(first(x.dvt, 0) == 0 and last.dvt > 0)
    x.gma = div(x.revt - x.cogs, last.at)
    x.grcapx = div(x.spending, last.last.spending) - 1
    working = d("rect") + d("invt") + d("aco") - d("ap") - d("lco")
    x.grltnoa = div(working + d("ppent") + d("intan") + d("ao") - d("lo") - (working - x.dp), assets)
    x.hire = given_last(0 if isnan(d("emp")) else g("emp"))
    x.invest = div(d("ppent" if isnan(x.ppegt) else "ppegt") + d("invt"), last.at)
    x.operprof = div(x.revt - x.cogs - first(x.xsga, 0) - first(x.xint, 0), last.ceq)
    real = x.xsga / CPI.get(x.datadate.year - (x.datadate.month <= 6), nan)
    x.capital = first(0.85 * last.capital + real, real / 0.25)
    x.orgcap = div(x.capital, assets)
    x.roa, x.debt, x.margin, x.speed = div(x.ni, x.at), div(x.dltt, x.at), div(x.gross, x.sale), div(x.sale, x.at)
    rises = [d("roa"), -d("debt"), d("currat"), d("margin"), d("speed")]
    x.ps = given_last(sum(value > 0 for value in (x.ni, x.oancf, x.oancf - x.ni, *rises)) + (x.scstkc == 0))
    x.rd = given_last(div(div(x.xrd, x.at), div(last.xrd, last.at)) - 1 > 0.05)
    x.rd_sale = div(x.xrd, x.sale)
    x.realestate = div(x.fatb + x.fatl, first(x.ppegt, x.ppent))
    x.roic = div(x.ebit - x.nopi, x.ceq + x.lt - x.che)
    x.secured, x.securedind = div(x.dm, x.dltt), first(x.dm, 0) != 0
    is_sinful = 2100 <= x.sic <= 2199 or 2080 <= x.sic <= 2085 or x.naics == "713210"
    x.sin = nan if isnan(x.sic) and pd.isna(x.naics) else is_sinful
    x.tang = div(x.che + 0.715 * x.rect + 0.547 * x.invt + 0.535 * x.ppent, x.at)
    x.tax = div(first(x.txfo + x.txfed, x.txt - x.txdi) / (0.21 if x.fyear >= 2018 else 0.35), x.ib)
    if x.ib <= 0 and (x.txfo + x.txfed > 0 or x.txt > x.txdi):
        x.tax = 1
    tested = (x.ni, first(x.oancf, x.ib + x.dp), x.xrd, x.spending, x.xad)
    vars(x).update({f"test{i}": div(item, assets) for i, item in enumerate(tested)}, has_last=bool(last))


def quarterly_ratios(x, last, year_ago):
    x.last = last
    x.chain = [x, *(last.chain if last else [])]
    x.equity = first(x.seqq, x.ceqq + first(x.pstkrq, x.pstkq), x.atq - x.ltq)
    x.cash, x.roaq, x.roeq = div(x.cheq, x.atq), div(x.ibq, last.atq), div(x.ibq, last.equity)
    x.chtx = div(x.txtq - year_ago.txtq, year_ago.atq)
    x.rsup = div(x.saleq - year_ago.saleq, abs(x.prccq) * x.cshoq)
    sales = 0.01 if x.saleq <= 0 else x.saleq
    x.sacc = ((x.actq - last.actq) - (x.cheq - last.cheq) - (x.lctq - last.lctq) + (x.dlcq - last.dlcq)) / sales
    x.scf = x.ibq / sales - x.sacc
    x.nincr = [quarter.ibq > quarter.last.ibq for quarter in x.chain].index(False) if last else nan
    x.nincr = min(x.nincr, 8)
    now, *before = (div(q.ppentq - q.last.ppentq, 0.01 if x.saleq <= 0 else q.saleq) for q in x.chain[:4])
    before = [value for value in before if not isnan(value)]
    x.cinvest = now - div(sum(before), len(before)) if len(x.chain) >= 5 else nan

    def sd(name, quarters):
        return np.nanstd([getattr(q, name) for q in x.chain[:quarters]], ddof=1) if len(x.chain) >= 17 else nan

    x.roavol, x.stdacc, x.stdcf, x.sgrvol = sd("roaq", 16), sd("sacc", 16), sd("scf", 16), sd("rsup", 15)


def records(frame):
    rows = (SimpleNamespace(**row) for row in frame.sort_values("datadate").to_dict("records"))
    return {(row.company, row.datadate.to_period("M")): row for row in rows}


def annual_records(frame):
    found = records(frame.dropna(subset=["at", "prcc_f", "ni"]))
    for (company, month), x in found.items():
        age = sum(other.company == company and other.datadate <= x.datadate for other in found.values())
        annual_ratios(x, found.get((company, month - 12), Missing()), age)
    return found


def quarterly_records(frame):
    found = records(frame.dropna(subset="ibq"))
    for (company, month), x in found.items():
        x.published = x.datadate + pd.Timedelta(days=90) if pd.isna(x.rdq) else x.rdq
        earlier = (found.get((company, month - lag)) for lag in (3, 12))
        quarterly_ratios(x, *(q if q and q.published <= x.published else Missing() for q in earlier))
    return found


def weekdays_after(day, count):
    return pd.Timestamp(np.busday_offset(day.date(), count, roll="backward"))


def from_prices(rows, quarter, back):
    around = rows[weekdays_after(quarter.rdq, -1) : weekdays_after(quarter.rdq, 1)]
    usual = rows[weekdays_after(quarter.rdq, -30) : weekdays_after(quarter.rdq, -10)]
    equity, debt = rows.close.iloc[-1] * rows.shares.iloc[-1] / 1e6, quarter.dlcq + 0.5 * quarter.dlttq
    mu = stock_reference.cum(stock_reference.period_returns(rows.ret, back[rows.index].to_numpy(), -1), 11, 0)
    risk = rows.ret[back[rows.index] <= 11].std() * np.sqrt(252)
    s = (equity * risk + debt * (0.05 + 0.25 * risk)) / (equity + debt)
    return {
        "ear": around.ret.sum(min_count=1),
        "aeavol": div(around.volume.mean(), usual.volume.mean()) - 1,
        "defrisk": 0 if debt == 0 else norm.cdf(-(np.log((equity + debt) / debt) + mu - s**2 / 2) / s),
    }


def characteristics(tables, annual, quarterly, days, reporting_months, horizon, lag):
    """`reporting_months` gives month m for each formation date."""
    history = {name: stock_reference.priced(rows) for name, rows in tables["stock_history"].groupby("security")}
    for t, m in ((pd.Timestamp(t), pd.Period(m)) for t, m in reporting_months.items()):
        years = {company: vars(x) for (company, month), x in annual.items() if m - 18 <= month <= m - 6}
        quarters = {
            company: x
            for (company, month), x in quarterly.items()
            if m - lag - 4 <= month <= m - lag and pd.notna(x.rdq) and weekdays_after(x.rdq, 1) <= t
        }
        both = {c: years.get(c, {}) | (vars(quarters[c]) if c in quarters else {}) for c in years | quarters}
        firms = pd.DataFrame(both.values(), both).drop(columns=["last", "chain"])
        peers = firms.groupby(firms.sic // 100)
        adjusted = {name: firms[base] - peers[base].transform("mean") for name, base in ADJUSTED.items()}
        herf = peers.sale.transform(lambda sale: ((sale / sale.sum()) ** 2).sum())
        above = sum(firms[f"test{i}"] > peers[f"test{i}"].transform("median") for i in range(5))
        below = sum(firms[name] < peers[name].transform("median") for name in ("roavol", "sgrvol"))
        is_scored = firms.has_last.eq(True) & firms.nincr.notna() & firms.sic.notna()
        firms = firms.assign(**adjusted, herf=herf, ms=(above + below + (firms.oancf > firms.ni)).where(is_scored))
        firms, back = firms.to_dict("index"), stock_reference.month_numbers(days, t, horizon)
        for underlying in tables["positions"].query("formation_date == @t").underlying.unique():
            company, rows = underlying.replace("u", "c"), history[underlying.replace("u", "s")]
            priced = from_prices(rows[:t], quarters[company], back) if company in quarters else {}
            yield {"formation_date": t, "underlying": underlying, **firms.get(company, {}), **priced}
