-- The names under which vendors list indices. The numbers are OptionMetrics' secids of the two that `bear_beta` reads.

create macro index_name(underlying) as ltrim(upper(underlying), '^$_');

create macro is_sp500(underlying) as index_name(underlying) in ('108105', 'SPX', 'GSPC');

create macro is_vix(underlying) as index_name(underlying) in ('117801', 'VIX');

create macro has_index_name(underlying) as
is_sp500(underlying) or is_vix(underlying) or left(underlying, 1) in ('^', '$', '_');
