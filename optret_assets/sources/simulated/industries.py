"""Which industry each stock is in."""

import numpy as np

from optret_assets.pricing.arrays import Integers

STOCKS_PER_INDUSTRY = 5
# Two lines of business in each two-digit industry, as (SIC, NAICS). Beer, tobacco and casinos are sin stocks.
INDUSTRIES = np.array(
    [
        [(2011, 311611), (2082, 312120)],  # meat, beer
        [(7372, 511210), (7311, 541810)],  # software, advertising
        [(2834, 325412), (2821, 325211)],  # drugs, plastics
        [(3674, 334413), (3663, 334220)],  # semiconductors, radio equipment
        [(1311, 211111), (1381, 213111)],  # oil and gas, drilling
        [(3571, 334111), (3531, 333120)],  # computers, construction machinery
        [(7011, 721110), (7011, 721120)],  # hotels, casino hotels
        [(4911, 221122), (4924, 221210)],  # electricity, gas distribution
        [(3841, 339112), (3826, 334516)],  # medical and laboratory instruments
        [(5311, 452111), (5331, 452990)],  # department and variety stores
        [(3711, 336111), (3721, 336411)],  # cars, aircraft
        [(4813, 517110), (4833, 515120)],  # telephones, television
        [(6311, 524113), (6331, 524126)],  # life and property insurance
        [(8062, 622110), (8071, 621511)],  # hospitals, laboratories
        [(3312, 331111), (3334, 331312)],  # steel, aluminium
        [(2111, 312221), (2121, 312229)],  # cigarettes, cigars
    ]
)


def industry_codes(stocks: int) -> tuple[Integers, Integers]:
    """The SIC and NAICS code of each place in the market. A new listing takes over those of its place.

    A small market has fewer industries, so that each has enough stocks for an industry mean to say something.
    """
    industries = np.clip(stocks // STOCKS_PER_INDUSTRY, 2, len(INDUSTRIES))
    turn, industry = np.divmod(np.arange(stocks), industries)
    sic, naics = INDUSTRIES[industry, turn % INDUSTRIES.shape[1]].T
    return sic, naics
