-- Grain: one row per stock and day on which its close and its options suddenly disagree, with the one of the two that
-- is `rejected`. Reads nothing dated after that day.
-- A run is the days apart that follow one day of agreement.
with in_runs as (
    select
        *,
        lag(date) over stock as previous_date,
        last_value(if(is_apart, null, { 'date': date, 'close': close, 'price': price, 'gap': gap }) ignore nulls)
            over stock as agreed,
    from parity_gaps
    window stock as (partition by underlying order by date)
    qualify is_apart and agreed is not null
),

-- A chain that repeats the previous day's says nothing of this day's price. The rule for frozen quotes deals with it.
repeated as (
    select
        underlying,
        in_runs.date,
    from in_runs
    inner join parity_pairs as today using (underlying, date)
    left join parity_pairs as earlier using (underlying, expiry, strike, sold, bought)
    group by underlying, in_runs.date
    having
        count(*) filter (where earlier.date = in_runs.previous_date)
        > 0.8 * count(distinct { 'expiry': expiry, 'strike': strike })
),

-- The options' price is taken relative to the day of agreement, which allows for interest and coming dividends.
-- Of the two prices the one that leapt is wrong, and so is a close that stood still while the options moved.
judged as (
    select
        *,
        round(price * agreed['close'] / agreed['price'], 4) as option_price,
        abs(ln(option_price / agreed['close'])) as option_move,
        case
            when abs(gap - agreed['gap']) <= 0.04 then null
            when abs(ln(close / agreed['close'])) > option_move then 'close'
            when close = agreed['close'] and option_move < ln(2) then 'close'
            else 'quotes'
        end as suspect,
    from in_runs
    anti join repeated using (underlying, date)
)

-- A gap that grows slowly is a fee for borrowing the stock. Options that leap and stay there may show one too.
select
    date,
    underlying,
    option_price,
    first_value(suspect) over run as rejected,
from judged
window run as (partition by underlying, agreed['date'] order by date)
qualify rejected = 'close' or (rejected = 'quotes' and row_number() over run = 1)
