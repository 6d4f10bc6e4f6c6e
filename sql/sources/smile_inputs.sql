-- Grain: one row per quote that is fitted, in the order that the fit needs. Reads that day only.
select
    smile_slices.smile,
    smile_quotes.strike,
    smile_quotes.iv,
    smile_quotes.spread,
from smile_quotes
inner join smile_slices using (date, underlying, is_call, days)
where smile_quotes.is_informative or not smile_slices.has_informative
order by smile_slices.smile, smile_quotes.strike, smile_quotes.iv, smile_quotes.spread
