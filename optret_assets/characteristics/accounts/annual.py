"""The catalogue's entries for the characteristics from annual accounts, in Compustat's item names."""

from optret_assets.characteristics.entry import GREEN, Characteristic


def _annual(name: str, group: str, definition: str, *, is_indicator: bool = False) -> Characteristic:
    return Characteristic(name, "stock", group, ("annual accounts",), definition, GREEN, is_indicator=is_indicator)


def _within_industry(name: str, group: str, definition: str, *, reconstructed: bool = False) -> Characteristic:
    return Characteristic(name, "stock", group, ("annual accounts",), definition, GREEN, reconstructed=reconstructed)


# What a company's own records decide.
OWN = (
    _annual(
        "acc",
        "Accruals",
        "Accruals over average assets. They are ib - oancf or, without oancf, the change in "
        "act - che - lct + dlc + txp, less dp.",
    ),
    _annual("absacc", "Accruals", "Absolute value of acc."),
    _annual("pctacc", "Accruals", "Accruals, as in acc, over abs(ib), or over 0.01 where ib is 0."),
    _annual("age", "Quality", "Number of the company's annual records so far, this one included."),
    _annual("agr", "Investment", "Growth of total assets, at."),
    _annual("bm", "Value", "Common equity, ceq, over market value."),
    _annual("cashdebt", "Value", "ib + dp, over the mean of this and last year's liabilities, lt."),
    _annual("cashpr", "Profitability", "Market value + dltt - at, over cash, che."),
    _annual("cfp", "Risk", "Operating cash flow over market value. It is oancf, else ib less the accruals of acc."),
    _annual("chcsho", "Investment", "Growth of shares outstanding, csho."),
    _annual("chinv", "Investment", "Change in inventories, invt, over average assets."),
    _annual(
        "convind",
        "Risk",
        "1 if cshrc or convertible debt is known and not 0, else 0. That debt is dcvt, else dcpstk - pstk if "
        "positive, else dcpstk if pstk is missing.",
        is_indicator=True,
    ),
    _annual(
        "currat", "Accruals", "Current assets (act, else che + rect + invt) over current liabilities (lct, else ap)."
    ),
    _annual("depr", "Investment", "Depreciation, dp, over net plant, ppent."),
    _annual("divi", "Value", "1 if dvt is positive and last year's was 0 or missing, else 0.", is_indicator=True),
    _annual("divo", "Value", "1 if dvt is 0 or missing and last year's was positive, else 0.", is_indicator=True),
    _annual("dy", "Value", "Dividends, dvt, over market value."),
    _annual("egr", "Investment", "Growth of common equity, ceq."),
    _annual("ep", "Value", "Earnings, ib, over market value."),
    _annual("gma", "Quality", "revt - cogs, over last year's at."),
    _annual(
        "grcapx",
        "Profitability",
        "Growth over two years of capital expenditure, which is capx, else the change in ppent; needs three records.",
    ),
    _annual(
        "grltnoa",
        "Profitability",
        "Change in ppent + intan + ao - lo, plus dp, over average assets. It also needs both years' rect, invt, aco, "
        "ap and lco.",
    ),
    _annual("hire", "Profitability", "Growth of employees, emp; 0 if either year's is missing."),
    _annual("invest", "Investment", "Change in ppegt (without it, in ppent) plus change in invt, over last year's at."),
    _annual("lev", "Quality", "Liabilities, lt, over market value."),
    _annual("lgr", "Quality", "Growth of liabilities, lt."),
    _annual("operprof", "Quality", "revt - cogs - xsga - xint, over last year's ceq. A missing xsga or xint is 0."),
    _annual(
        "orgcap",
        "Quality",
        "Organization capital over average assets. It is 85% of last year's plus xsga / CPI, and starts at "
        "4 xsga / CPI, also after a gap. The CPI is that of the last year over by the time the record is usable, "
        "from 1974 to 2025.",
    ),
    _annual("pchcurrat", "Quality", "Growth of currat."),
    _annual("pchdepr", "Quality", "Growth of depr."),
    _annual("pchgm_pchsale", "Quality", "Growth of sale - cogs, less growth of sale."),
    _annual("pchquick", "Quality", "Growth of quick."),
    _annual("pchsale_pchinvt", "Profitability", "Growth of sale, less growth of inventories, invt."),
    _annual("pchsale_pchrect", "Profitability", "Growth of sale, less growth of receivables, rect."),
    _annual("pchsale_pchxsga", "Profitability", "Growth of sale, less growth of overhead, xsga."),
    _annual("pchsaleinv", "Profitability", "Growth of saleinv."),
    _annual(
        "ps",
        "Quality",
        "How many of nine tests pass: ni and oancf are positive; oancf is above ni; ni / at, currat, "
        "(sale - cogs) / sale and sale / at rose; dltt / at fell; scstkc is 0. One with a missing side fails.",
    ),
    _annual("quick", "Quality", "Current assets less invt, over current liabilities, both as in currat."),
    _annual("rd", "Investment", "1 if xrd / at grew by more than 5%, else 0.", is_indicator=True),
    _annual("rd_mve", "Quality", "Research and development, xrd, over market value."),
    _annual("rd_sale", "Quality", "Research and development, xrd, over sale."),
    _annual("realestate", "Quality", "fatb + fatl, over ppegt or, without it, ppent."),
    _annual("roic", "Profitability", "ebit - nopi, over ceq + lt - che."),
    _annual("salecash", "Value", "sale over cash, che."),
    _annual("saleinv", "Value", "sale over inventories, invt."),
    _annual("salerec", "Value", "sale over receivables, rect."),
    _annual("secured", "Quality", "Secured debt, dm, over long-term debt, dltt."),
    _annual("securedind", "Quality", "1 if secured debt, dm, is known and not 0, else 0.", is_indicator=True),
    _annual("sgr", "Investment", "Growth of sale."),
    _annual(
        "sin",
        "Quality",
        "1 for tobacco, alcohol and gambling, else 0: SIC 2100 to 2199 or 2080 to 2085, or NAICS 7132, 71312, 713210, "
        "71329, 713290, 72112 or 721120. Null with neither code.",
        is_indicator=True,
    ),
    _annual("sp", "Quality", "sale over market value."),
    _annual("tang", "Quality", "che + 0.715 rect + 0.547 invt + 0.535 ppent, over at."),
)

# What also depends on the other records that are usable on the formation date.
WITHIN_INDUSTRY = (
    _within_industry("bm_ia", "Value", "bm, less its industry's mean."),
    _within_industry("cfp_ia", "Risk", "cfp, less its industry's mean."),
    _within_industry(
        "chatoia", "Quality", "Change in sale over average assets, less its industry's mean; needs three records."
    ),
    _within_industry("chempia", "Investment", "hire, less its industry's mean."),
    _within_industry("chpmia", "Profitability", "Change in ib / sale, less its industry's mean."),
    _within_industry("herf", "Quality", "Sum over the industry's companies of their squared shares of its sales."),
    _within_industry("mve_ia", "Quality", "Market value, in millions, less its industry's mean."),
    _within_industry(
        "pchcapx_ia", "Investment", "Growth of capital expenditure (see grcapx), less its industry's mean."
    ),
    _within_industry(
        "tb",
        "Past Prices",
        "Taxable income over ib, less its industry's mean. Taxable income is txfo + txfed, else txt - txdi, over the "
        "tax rate: 34% from 1988, 35% from 1993 and 21% from 2018. The ratio is 1 if ib is not positive and either "
        "tax is.",
        reconstructed=True,
    ),
)
