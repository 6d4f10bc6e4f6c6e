"""The filters and returns of docs/method.md in plain loops, sharing no code with the SQL."""

import math
from collections import defaultdict
from decimal import Decimal
from statistics import NormalDist

cdf = NormalDist().cdf


def black_scholes(is_call, spot, strike, years, rate, iv):
    d1 = (math.log(spot / strike) + (rate + iv**2 / 2) * years) / (iv * math.sqrt(years))
    bond = strike * math.exp(-rate * years)
    call = spot * cdf(d1) - bond * cdf(d1 - iv * math.sqrt(years))
    return (call, cdf(d1)) if is_call else (call - spot + bond, cdf(d1) - 1)


def exact(number):
    return Decimal(str(number))


def intrinsic(is_call, spot, strike):
    return max(spot - strike if is_call else strike - spot, 0)


def spread(quote):
    return exact(quote["ask"]) - exact(quote["bid"])


def has_greeks(quote):
    return quote["delta"] is not None and quote["iv"] is not None and quote["iv"] >= 0.01


class Reference:
    """Over complete rows of a `Market` in which contracts have permanent ids and splits divide strikes evenly."""

    def __init__(self, market, is_monthly):
        self.rate, self.dividends, self.is_monthly = market.rate, market.dividends, is_monthly
        self.stocks, self.quotes = defaultdict(dict), defaultdict(dict)
        for row in market.stocks:
            self.stocks[row["underlying"]][row["date"]] = row
        for row in market.quotes:
            self.quotes[row["contract_id"]][row["date"]] = row

    def is_frozen(self, quote):
        prices, today = self.stocks[quote["underlying"]], quote["date"]
        earlier = [day for day in self.quotes[quote["contract_id"]] if day < today and day in prices]
        if not earlier or (today - max(earlier)).days > 7 or today not in prices or quote["delta"] is None:
            return False
        before = self.quotes[quote["contract_id"]][max(earlier)]
        move = exact(prices[today]["close"]) - exact(prices[max(earlier)]["close"])
        is_same = (quote["bid"], quote["ask"]) == (before["bid"], before["ask"])
        return is_same and abs(exact(quote["delta"]) * move) > exact(quote["ask"]) - exact(quote["bid"])

    def first_failure(self, quote, due):
        today, name = quote["date"], quote["underlying"]
        bid, ask, strike = exact(quote["bid"]), exact(quote["ask"]), exact(quote["strike"])
        mid = (bid + ask) / 2
        spot = exact(self.stocks[name][today]["close"]) if today in self.stocks[name] else None
        history = self.quotes[quote["contract_id"]]
        tests = {
            "nonstandard": lambda: quote["contract_size"] == 100,
            "greeks": lambda: has_greeks(quote),
            "dividend": lambda: (
                not any(
                    d["underlying"] == name and (d["declare_date"] or d["ex_date"]) <= today < d["ex_date"] <= due
                    for d in self.dividends
                )
            ),
            "volume": lambda: any(0 <= (today - day).days < 7 and row["volume"] for day, row in history.items()),
            "quote": lambda: 0 < bid < ask and mid >= Decimal("0.125") and ask - bid <= mid / 2,
            "frozen": lambda: not self.is_frozen(quote),
            "bounds": lambda: (
                spot and intrinsic(quote["is_call"], spot, strike) <= mid <= (spot if quote["is_call"] else strike)
            ),
            "expiry": lambda: self.is_monthly(quote["expiry"]) and (quote["expiry"] - today).days >= 14,
        }
        return next((name for name, passes in tests.items() if not passes()), None)

    def verdicts(self, today, due):
        found, lower_mids = {}, {}
        quoted = [history[today] for history in self.quotes.values() if today in history]
        for quote in sorted(quoted, key=lambda quote: quote["strike"]):
            failure = self.first_failure(quote, due)
            if failure is None:
                series = (quote["underlying"], quote["expiry"], quote["is_call"])
                mid = (exact(quote["bid"]) + exact(quote["ask"])) / 2
                lower, lower_mids[series] = lower_mids.get(series, mid), mid
                spot = exact(self.stocks[quote["underlying"]][today]["close"])
                if mid > lower if quote["is_call"] else mid < lower:
                    failure = "monotonicity"
                elif abs(exact(quote["delta"]) * spot - mid) < mid / 10:
                    failure = "capital"
            found[quote["contract_id"]] = failure
        return found

    def outcome(self, contract_id, start, end, ledger=None):
        """The exit date, exit reason, filled days, gain and return. Each day is also added to `ledger`."""
        ledger = [] if ledger is None else ledger
        entry = self.quotes[contract_id][start]
        name, expiry, is_call, strike = (entry[key] for key in ("underlying", "expiry", "is_call", "strike"))
        prices = self.stocks[name]
        days = sorted(day for day in prices if start <= day <= end)
        gain, filled, iv = -(entry["bid"] + entry["ask"]) / 2, 0, None
        capital = abs(entry["delta"] * prices[start]["close"] + gain)

        def shares(day):
            return prices[day]["split_factor"] / prices[start]["split_factor"]

        for day, following in zip(days, [*days[1:], None], strict=True):
            spot = prices[day]["close"] * shares(day)
            floor = intrinsic(is_call, spot, strike)
            ledger.append({"date": day, "spot": spot, "shares": shares(day)})
            ledger[-1].update(value=floor, delta=0, half_spread=None)
            if day == expiry or (following and following > expiry and (expiry - day).days <= 5):
                return day, "expiry", filled, gain + floor, (gain + floor) / capital

            quote = self.quotes[contract_id].get(day)
            is_sound = (
                quote is not None
                and 0 <= quote["bid"] <= quote["ask"]
                and quote["ask"] > 0
                and exact(quote["ask"]) >= intrinsic(is_call, exact(prices[day]["close"]), exact(quote["strike"]))
                and quote["bid"] <= (prices[day]["close"] if is_call else quote["strike"])
                and (day == start or not self.is_frozen(quote))
            )
            is_wide = (
                is_sound
                and spread(quote) > (exact(quote["bid"]) + exact(quote["ask"])) / 4
                and spread(quote) * exact(shares(day)) > 5 * spread(entry)
            )
            is_usable = is_sound and not is_wide
            is_complete = is_usable and has_greeks(quote)
            iv = quote["iv"] if is_complete else iv
            value, delta = black_scholes(is_call, spot, strike, (expiry - day).days / 365, self.rate, iv)
            value = (quote["bid"] + quote["ask"]) / 2 * shares(day) if is_usable else max(value, floor)
            if is_wide:
                value = sorted([quote["bid"] * shares(day), value, quote["ask"] * shares(day)])[1]
            delta = quote["delta"] if is_complete else delta

            paid = sum(
                d["amount"] * shares(following)
                for d in self.dividends
                if following and d["underlying"] == name and day < d["ex_date"] <= following
            )
            reason = None
            if day == end:
                reason = "period_end"
            elif following is None or following > expiry:
                reason = "vanished"
            elif is_call and day > start and floor > 0 and paid > 0 and paid > value - floor + 1e-9:
                reason, value = "exercise", max(value, floor)
            half_spread = (quote["ask"] - quote["bid"]) / 2 * shares(day) if is_usable else None
            ledger[-1].update(value=value, delta=delta, paid=paid, half_spread=half_spread)
            if reason:
                return day, reason, filled + (not is_usable), gain + value, (gain + value) / capital
            filled += not is_complete
            gain -= delta * (prices[following]["close"] * shares(following) + paid - spot)
            gain -= (following - day).days * self.rate / 365 * (value - delta * spot)
        raise AssertionError("the last day always gives a reason")
