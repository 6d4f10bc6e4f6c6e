-- Grain: one row per annual record that has a record of the year before. Reads nothing dated after that record.
select
    this.company,
    this.datadate,
    growth_from(prev.assets, this.assets) as agr,
    growth_from(prev.csho, this.csho) as chcsho,
    growth_from(prev.ceq, this.ceq) as egr,
    growth_from(prev.lt, this.lt) as lgr,
    growth_from(prev.sale, this.sale) as sgr,
    growth_from(prev.currat, this.currat) as pchcurrat,
    growth_from(prev.depr, this.depr) as pchdepr,
    growth_from(prev.quick, this.quick) as pchquick,
    growth_from(prev.saleinv, this.saleinv) as pchsaleinv,
    growth_from(prev.investment, this.investment) as investment_growth,
    growth_from(base.investment, this.investment) as grcapx,
    growth_from(prev.sale - prev.cogs, this.sale - this.cogs) - sgr as pchgm_pchsale,
    sgr - growth_from(prev.invt, this.invt) as pchsale_pchinvt,
    sgr - growth_from(prev.rect, this.rect) as pchsale_pchrect,
    sgr - growth_from(prev.xsga, this.xsga) as pchsale_pchxsga,
    if(this.emp is null or prev.emp is null, 0, growth_from(prev.emp, this.emp)) as hire,
    quotient(this.ib + this.dp, (this.lt + prev.lt) / 2) as cashdebt,
    quotient(this.invt - prev.invt, this.average_assets) as chinv,
    quotient(this.revt - this.cogs, prev.assets) as gma,
    quotient(this.revt - this.cogs - coalesce(this.xsga, 0) - coalesce(this.xint, 0), prev.ceq) as operprof,
    quotient(
        if(this.ppegt is null, this.ppent - prev.ppent, this.ppegt - prev.ppegt) + this.invt - prev.invt, prev.assets
    ) as invest,
    -- The short-term items cancel out of the source's formula, but must be known for it to have a value.
    case
        when this.short_term_assets is not null and prev.short_term_assets is not null
            then quotient(this.long_term_assets - prev.long_term_assets + this.dp, this.average_assets)
    end as grltnoa,
    quotient(this.sale, this.average_assets) - quotient(prev.sale, prev.average_assets) as turnover_change,
    quotient(this.ib, this.sale) - quotient(prev.ib, prev.sale) as margin_change,
    passes(this.dvt > 0 and coalesce(prev.dvt, 0) = 0) as divi,
    passes(coalesce(this.dvt, 0) = 0 and prev.dvt > 0) as divo,
    passes(growth_from(quotient(prev.xrd, prev.assets), quotient(this.xrd, this.assets)) > 0.05) as rd,
    passes(this.ni > 0)
    + passes(this.oancf > 0)
    + passes(this.oancf > this.ni)
    + passes(quotient(this.ni, this.assets) > quotient(prev.ni, prev.assets))
    + passes(quotient(this.dltt, this.assets) < quotient(prev.dltt, prev.assets))
    + passes(this.currat > prev.currat)
    + passes(quotient(this.sale - this.cogs, this.sale) > quotient(prev.sale - prev.cogs, prev.sale))
    + passes(quotient(this.sale, this.assets) > quotient(prev.sale, prev.assets))
    + passes(this.scstkc = 0) as ps,
from annual_flows as this
inner join annual_flows as prev on this.company = prev.company and this.closing_month = prev.closing_month + 12
left join annual_flows as base on this.company = base.company and this.closing_month = base.closing_month + 24
