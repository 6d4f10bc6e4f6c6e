"""The characteristics from option quotes in plain loops, sharing no code with the SQL."""

from collections import defaultdict
from functools import cache
from math import exp, isnan, log, nan, prod, sqrt
from statistics import NormalDist
from types import SimpleNamespace

import numpy as np
import pandas as pd

from optret_assets.market.calendar import NYSE
from optret_assets_tests.characteristics.options.market import DAYS, EXPIRIES, SPLITS, zero_rate

CALENDAR = NYSE.between(DAYS[0].replace(year=2019), EXPIRIES[-1])
NUMBER = {day: number for number, day in enumerate(CALENDAR)}


def before(day, days=1):
    return CALENDAR[NUMBER[day] - days]


def known(values):
    return [value for value in values if not isnan(value)]


def total(values):
    return sum(values) if (values := known(values)) else nan


def mean(values):
    return np.mean(values) if (values := known(values)) else nan


def median(values):
    return np.median(values) if values else nan


def ratio(above, below):
    return above / below if below else nan


def weighted(pairs):
    pairs = [(value, weight) for value, weight in pairs if not isnan(value * weight)]
    return ratio(sum(value * weight for value, weight in pairs), sum(weight for _, weight in pairs))


def autocovariance(series):
    pairs = pd.concat([series, series.shift()], axis=1).dropna().to_numpy()
    return np.cov(pairs.T)[0, 1] if len(pairs) >= 10 else nan


class Reference:
    def __init__(self, frames):
        self.close = {(r.underlying, r.date): r.close for r in frames["stocks"].itertuples()}
        self.history = {(r.security.upper(), r.date): r for r in frames["stock_history"].itertuples()}
        self.rates = dict(zip(frames["rates"].date, frames["rates"].rate, strict=True))
        self.dividends = list(frames["dividends"].itertuples())
        self.surface, self.quotes = defaultdict(dict), defaultdict(list)
        for point in frames["surface"].itertuples():
            self.surface[point.underlying, point.date][point.days, point.delta] = point.iv
        for row in frames["quotes"].to_dict("records"):
            if row["ask"] > row["bid"] > 0:
                row |= {"mid": round((row["bid"] + row["ask"]) / 2, 6), "days": (row["expiry"] - row["date"]).days}
                row["iv"] = row["iv"] if row["iv"] >= 0.01 else nan
                row |= {count: nan for count in ("volume", "open_interest") if row[count] < 0}
                self.quotes[row["underlying"], row["date"]].append(SimpleNamespace(**row))
        self.atm_iv, self.bucket_day, self.members = cache(self.atm_iv), cache(self.bucket_day), cache(self.members)

    @staticmethod
    def month(horizon, day, back=0):
        if horizon == "week":
            return [before(day, 21 * back + lag) for lag in range(20, -1, -1)]
        return [d for d in CALENDAR if d <= day and (day.year - d.year) * 12 + day.month - d.month == back]

    def standard(self, name, day):
        return [quote for quote in self.quotes[name, day] if quote.is_standard]

    def pairs(self, name, day):
        quotes = self.standard(name, day)
        puts = {(quote.expiry, quote.strike): quote for quote in quotes if not quote.is_call}
        return [(q, puts[q.expiry, q.strike]) for q in quotes if q.is_call and (q.expiry, q.strike) in puts]

    def near_pairs(self, name, day):
        spot = self.close.get((name, day), nan)
        return [(call, put) for call, put in self.pairs(name, day) if abs(log(call.strike / spot)) <= 0.1]

    def changes(self, name, day):
        """Each contract's quote on the day before and on the day, and the split between them."""
        split = SPLITS[name][1] if name in SPLITS and SPLITS[name][0] == day else 1
        is_adjusted = any((d.underlying, d.ex_date) == (name, day) and d.kind != "regular" for d in self.dividends)
        is_priced = (name, day) in self.close and (name, before(day)) in self.close
        if not is_priced or is_adjusted or (name == "HIDDEN" and split != 1):
            return []
        today = {quote.lineage: quote for quote in self.standard(name, day)}
        return [(old, today[old.lineage], split) for old in self.standard(name, before(day)) if old.lineage in today]

    def atm_iv(self, name, day, days):
        points = self.surface[name, day]
        terms = sorted({term for term, _ in points if (term, 50) in points or (term, -50) in points})
        if not terms:
            return nan
        variances = [np.mean([points[term, d] for d in (50, -50) if (term, d) in points]) ** 2 * term for term in terms]
        inside = min(max(days, terms[0]), terms[-1])
        return sqrt(np.interp(inside, terms, variances) / inside)

    def bucket(self, quote):
        name, day, days = quote.underlying, quote.date, (quote.expiry - quote.date).days
        distance = log(quote.strike / self.close.get((name, day), nan))
        width = self.atm_iv(name, day, days) * sqrt(days / 365)
        if isnan(distance + width):
            return None
        term = "short_term_" if days <= 90 else "long_term_"
        if abs(distance) <= width:
            return term + "atm"
        return term + ("itm" if (distance < 0) == quote.is_call else "otm") + ("_call" if quote.is_call else "_put")

    def members(self, name, day):
        return {quote.lineage: self.bucket(quote) for quote in self.standard(name, day)}

    def bucket_day(self, name, bucket, day):
        members = [quote for quote in self.standard(name, day) if self.members(name, day)[quote.lineage] == bucket]
        changes = [c for c in self.changes(name, day) if self.members(name, before(day))[c[0].lineage] == bucket]
        shares = SPLITS[name][1] if name in ("PERM", "TERMS") and day >= SPLITS[name][0] else 1
        return {
            "b": weighted((new.mid * split / old.mid - 1, old.open_interest) for old, new, split in changes),
            "p": weighted((quote.mid * shares, quote.open_interest) for quote in members),
            "s": weighted((quote.iv, quote.open_interest) for quote in members),
            "v": total(quote.volume for quote in members),
            "Q": total(quote.volume * quote.mid * 100 for quote in members),
            "oi": total(quote.open_interest for quote in members),
            "rf": self.rates.get(day, nan) * (day - before(day)).days / 365,
        }

    def stock(self, name, day, column):
        return getattr(self.history[name, day], column) if (name, day) in self.history else nan

    def of_contract(self, q, due):
        day, days = q.formation_date, (q.expiry - q.formation_date).days
        atm_iv, root = self.atm_iv(q.underlying, day, days), q.iv * sqrt(days / 365)
        d1 = (log(q.spot / q.strike) + zero_rate(day, days) * days / 365) / root + root / 2
        return {
            "bucket": self.bucket(SimpleNamespace(date=day, **q._asdict())),
            "C": q.is_call,
            "P": not q.is_call,
            "expiration_month": q.expiry <= due,
            "ttm": days,
            "moneyness": q.strike / q.spot,
            "m_degree": log(q.strike / q.spot) / (atm_iv * sqrt(days / 365)),
            "iv": q.iv,
            "delta": q.delta,
            "gamma": q.gamma * q.spot / 100,
            "theta": q.theta / q.spot,
            "vega": q.vega / q.spot,
            "volga": q.vega * d1 * (d1 - root) / q.iv / q.spot,
            "embedlev": abs(q.delta) * q.spot / q.mid,
            "oi": q.open_interest,
            "doi": q.open_interest * q.mid * 100,
            "mid": q.mid,
            "optspread": (q.ask - q.bid) / q.mid,
            "atm_iv": atm_iv,
        }

    def of_bucket(self, horizon, day, name, bucket):
        days = self.month(horizon, day)
        month = pd.DataFrame([self.bucket_day(name, bucket, d) for d in days])
        past = [self.bucket_day(name, bucket, before(day, lag)) for lag in range(252)]
        b, dollars = month.b.dropna(), mean(month.Q)
        hvol = b.std() if len(b) >= 10 else nan
        pzeros = mean(abs(b) < 1e-10)
        covariance = autocovariance(month.b)
        roll = 0 if covariance >= 0 else 2 * sqrt(-covariance)
        pfht = 2 * hvol * NormalDist().inv_cdf((1 + pzeros) / 2) if pzeros < 1 else nan
        impact = (month.b.abs() / month.Q)[month.Q > 0].dropna()

        excess = month.b - month.rf
        fit = pd.concat([excess.shift(-1), month.b, np.sign(excess) * month.Q], axis=1).dropna().to_numpy()
        design = np.column_stack([np.ones(len(fit)), fit[:, 1:]])
        can_fit = len(fit) >= 10 and np.linalg.matrix_rank(design) == 3

        u = [min(d["v"] / d["oi"], 1) if d["oi"] > 0 and d["v"] >= 0 else nan for d in past]
        terms = [u[n] * prod(1 - newer for newer in known(u[2:n])) * past[n]["p"] for n in range(2, 22)]
        year = pd.Series([d["s"] for d in past]).rank(method="max")
        in_buckets = [q.volume for d in days for q in self.standard(name, d) if self.members(name, d)[q.lineage]]
        is_broken = name == "HIDDEN" and before(day, 22) < SPLITS[name][0] <= day
        return {
            "illiq": nan if is_broken else -autocovariance(np.log(month.p).diff()),
            "roll": roll,
            "pzeros": pzeros,
            "pfht": pfht,
            "amihud": impact.mean(),
            "piroll": ratio(roll, dollars),
            "pifht": ratio(pfht, dollars),
            "stdamihud": impact.std() if len(impact) >= 10 else nan,
            "gammaps": -np.linalg.lstsq(design, fit[:, 0])[0][2] if can_fit else nan,
            "hvol": hvol,
            "hskew": b.skew() if hvol > 0 else nan,
            "hkurt": b.kurt() if hvol > 0 else nan,
            "ocgo": nan if is_broken else -(past[2]["p"] - total(terms)) / past[2]["p"],
            "oistock": past[0]["oi"] / mean(self.stock(name, d, "volume") for d in days),
            "bucket_vol": total(month.v),
            "bucket_dvol": total(month.Q),
            "bucket_vol_share": ratio(total(month.v), total(in_buckets)),
            "turnover": mean((month.v / month.oi)[month.oi > 0]),
            "iv_rank": year[0] / year.max() if year.count() >= 60 else nan,
        }

    def activity(self, name, day):
        quotes, spot = self.quotes[name, day], self.close.get((name, day), nan)
        short = [q for q in quotes if 5 <= NUMBER[q.expiry] - NUMBER[day] <= 35]
        absolute, relative = [], []
        for old, new, split in self.changes(name, day):
            g = new.mid - old.mid / split - old.delta * (spot - self.close[name, before(day)] / split)
            if new.volume > 0:
                absolute.append((abs(g) / (new.volume * new.mid), new.volume))
                relative.append((abs(g) / (new.volume * new.mid * old.mid / split), new.volume))

        def nearest(is_call, low, high, target):
            found = [
                (round(abs(q.strike / spot - target), 8), q.days, q.strike, q.iv)
                for q in self.standard(name, day)
                if q.is_call == is_call and 10 <= q.days <= 60 and low <= round(q.strike / spot, 8) <= high and q.iv > 0
            ]
            return min(found)[-1] if found else nan

        return {
            "volume": total(q.volume for q in quotes),
            "puts": total(q.volume for q in quotes if not q.is_call),
            "short_calls": total(q.volume for q in short if q.is_call),
            "short_puts": total(q.volume for q in short if not q.is_call),
            "shares": self.stock(name, day, "volume"),
            "close": spot,
            "dvol": total(q.volume * q.mid for q in quotes),
            "nopt": sum(q.volume > 0 for q in quotes),
            "pba": weighted(((q.ask - q.bid) / q.mid, q.volume) for q in quotes),
            "ailliq": weighted(absolute),
            "pilliq": weighted(relative),
            "skewiv": nearest(False, 0.8, 0.95, 0.95) - nearest(True, 0.95, 1.05, 1),
            "pcpv": mean(
                100 * log(spot / (c.strike * exp(-zero_rate(day, c.days) * c.days / 365) + c.mid - p.mid))
                for c, p in self.near_pairs(name, day)
                if 30 <= c.days <= 90
            ),
        }

    def spread_level(self, name, day):
        return weighted((c.iv - p.iv, (c.open_interest + p.open_interest) / 2) for c, p in self.pairs(name, day))

    def slope(self, name, day):
        spot = self.close[name, day]
        ivs = {(c.days, c.strike): (c.iv + p.iv) / 2 for c, p in self.pairs(name, day) if c.days and c.iv + p.iv > 0}
        near = [(days, strike) for days, strike in ivs if 0.95 <= round(strike / spot, 8) <= 1.05]
        if not near:
            return nan
        short = min(near, key=lambda key: (abs(key[0] - 30), key[0], round(abs(key[1] - spot), 6), key[1]))
        long = max(key for key in ivs if key[1] == short[1])
        return ivs[long] - ivs[short] if long != short else nan

    def projected(self, name, day):
        """No stock here has a year of dividends, and only three of them make a monthly payer of a plausible yield."""
        known = [d for d in self.dividends if (d.underlying, d.kind) == (name, "regular") and d.known_date <= day]
        if len(known) < 3:
            return []
        last = max(known, key=lambda d: d.ex_date)
        return [(last.amount, (last.ex_date - day).days + round(364 * n / 12)) for n in range(1, 37)]

    def frictions(self, name, day):
        spot, pairs = self.close[name, day], [pair for pair in self.near_pairs(name, day) if pair[0].days]
        front = min((call.days for call, _ in pairs), key=lambda days: (abs(days - 30), days), default=None)
        frics, fees = [], []
        for call, put in pairs:
            due = [
                (d.amount, (d.ex_date - day).days)
                for d in self.dividends
                if d.underlying == name and d.kind != "spinoff" and d.known_date <= day < d.ex_date <= call.expiry
            ]
            due += [(amount, days) for amount, days in self.projected(name, day) if days <= call.days]
            rate = zero_rate(day, call.days)
            growth = exp(rate * call.days / 365)
            synthetic = call.mid - put.mid + (call.strike + sum(amount for amount, _ in due)) / growth
            present = sum(amount * exp(-zero_rate(day, days) * days / 365) for amount, days in due)
            gap = (spot - call.mid + put.mid - present - call.strike / growth) / spot
            if call.days == front:
                frics.append(growth * (synthetic - spot) / spot)
            if 15 <= call.days <= 90:
                fees.append((1 - (1 - gap) ** (1 / call.days)) / exp(-rate / 365))
        return {"fric": median(frics), "shrtfee": median(fees)}

    def of_underlying(self, horizon, day, name):
        month = pd.DataFrame([self.activity(name, d) for d in self.month(horizon, day) if self.quotes[name, d]])
        both, spot, quotes = month[month.shares.notna()], self.close[name, day], self.quotes[name, day]
        so = ratio(both.shares.sum(), 100 * both.volume.sum())
        dso = ratio((both.shares * both.close).sum(), 100 * both.dvol.sum())
        modso = ratio(both.shares.sum(), 100 * (both.short_calls.sum() + both.short_puts.sum()))
        near = [
            q
            for q in self.standard(name, day)
            if abs(log(q.strike / spot)) <= 0.1 and 30 <= q.days <= 91 and q.open_interest > 0
        ]
        month_end = max(d for d in self.month(horizon, day, back=1) if d in DAYS)
        value = self.stock(name, day, "shares") * spot
        return {
            "ivslope": self.slope(name, day),
            "so": so,
            "lso": log(so),
            "dso": dso,
            "ldso": log(dso),
            "modso": modso if min(month.short_calls.sum(), month.short_puts.sum()) >= 25 else nan,
            "pcratio": ratio(month.puts.sum(), month.volume.sum()),
            "vol": month.volume.mean(),
            **month[["dvol", "nopt", "pba", "ailliq", "pilliq", "skewiv", "pcpv"]].mean(),
            "toi": total(q.open_interest for q in quotes),
            "civpiv": mean(q.iv for q in near if q.is_call) - mean(q.iv for q in near if not q.is_call),
            "vs_level": self.spread_level(name, day),
            "vs_change": self.spread_level(name, day) - self.spread_level(name, month_end),
            **self.frictions(name, day),
            "demand_pressure": total(q.open_interest * q.mid * 100 for q in quotes) / value,
        }
