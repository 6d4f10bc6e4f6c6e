-- The names under which vendors list the two indices that optret reads. The numbers are OptionMetrics' secids.

create macro is_sp500(underlying) as ltrim(upper(underlying), '^$_') in ('108105', 'SPX', 'GSPC');

create macro is_vix(underlying) as ltrim(upper(underlying), '^$_') in ('117801', 'VIX');
