-- Compounding, least squares and ranks. Every sum is taken in whole multiples of 1e-18, so that it is exact, and the
-- same in whatever order threads reach the rows.

create macro in_units(x) as try_cast(x * 1e18 as hugeint);

create macro from_units(units) as units::double / 1e18;

-- A total loss has no logarithm. That of 1e-300 compounds back to -1 all the same.
create macro log_units(ret) as in_units(ln(if(ret <= -1, 1e-300, 1 + ret)));

create macro simple_return(units) as exp(from_units(units)) - 1;

-- An aggregate: the sum over a span, which is unknown if any part of it is.
create macro whole_sum(units) as case when count(units) = count(*) then sum(units) end;

-- An aggregate over a stock's months: its return from `oldest` months back to `newest`. It must have been priced in
-- each of them, and in the month before, or the oldest could be a part of a month.
create macro compounded(units, months_back, oldest, newest) as
case
    when
        count(*) filter (where months_back between newest and oldest + 1) = oldest - newest + 2
        and count(units) filter (where months_back between newest and oldest) = oldest - newest + 1
        then simple_return(sum(units) filter (where months_back between newest and oldest))
end;

-- An aggregate over the days of a month.
create macro monthly_sd(x, moment) as given_ten_days(count(x), stddev_samp(x order by moment));

-- An aggregate over rows without nulls: the sum of products of the deviations from the means.
create macro comoment(x, y) as
from_units(sum(in_units(x * y))) - from_units(sum(in_units(x))) * from_units(sum(in_units(y))) / count(*);

-- A variable whose squared deviations sum to less than this is constant, but for rounding.
create macro unless_constant(squares) as case when squares > 1e-12 then squares end;

-- `moments` is the upper triangle of a matrix of comoments, row by row. The result is the same for the residuals of
-- the other variables after a regression on the first: one step of Gaussian elimination.
create macro without_first(moments) as
[
    [
        moments[i][j] - moments[1][i] * moments[1][i + j - 1] / unless_constant(moments[1][1])
        for j in generate_series(1, len(moments[i]))
    ]
    for i in generate_series(2, len(moments))
];

-- The slope of the second variable on the first.
create macro first_slope(moments) as moments[1][2] / unless_constant(moments[1][1]);

-- The residual sum of squares of the last variable, after a regression on all the others.
create macro residual_squares(moments) as
abs(
    list_reduce(range(1, len(moments)), lambda rest, _: without_first(rest), moments)[1][1]  -- noqa: LT01, PRS
);

create macro adjusted_r2(moments, n) as
1 - residual_squares(moments) / (n - len(moments)) / (unless_constant(moments[-1][1]) / (n - 1));

-- Aggregates. The first two skip nulls, and the third must have none.
create macro exact_sum(x) as from_units(sum(in_units(x)));

create macro exact_mean(x) as exact_sum(x) / nullif(count(x), 0);

create macro weighted_mean(x, weight) as exact_sum(x * weight) / nullif(exact_sum(weight), 0);

-- From 0 to 1, by the middle of the ranks that equal values share. Nulls must be left out first.
create macro middle_rank(x, among) as
(rank() over (partition by among order by x) + count(*) over (partition by among order by x) - 1)
/ (2 * count(*) over (partition by among));

-- From 1 to `groups`. Unlike ntile, it keeps equal values together.
create macro rank_group(x, among, groups) as floor(round(groups * middle_rank(x, among), 9))::int + 1;
