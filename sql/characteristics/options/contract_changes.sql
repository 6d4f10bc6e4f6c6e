-- Grain: one row per row of `chain_quotes` whose contract is in the next chain too. Reads those two days.
-- `next_mid` is per share of the earlier day. A contract is followed by its terms, since after a split an id made
-- from the terms may pass to another contract.
with earlier as not materialized (
    select
        chain_quotes.*,
        chains.next_chain,
        chains.split,
    from chain_quotes
    inner join chains using (chain)
),

unsplit as (
    select
        earlier.*,
        later.mid as next_mid,
        later.volume as next_volume,
    from chain_quotes as later
    inner join earlier using (is_call, strike)
    where later.chain = earlier.next_chain and earlier.split = 1
),

after_split as (
    select chain_quotes.*
    from chain_quotes
    semi join chains on chain_quotes.chain = chains.next_chain and chains.split != 1
),

-- A split divides the strike, rounded to a cent or, long ago, to an eighth.
across_split as (
    select
        earlier.*,
        later.mid * earlier.split as next_mid,
        later.volume as next_volume,
    from earlier
    inner join after_split as later on earlier.next_chain = later.chain and earlier.is_call = later.is_call
    where
        earlier.split != 1
        and (
            abs(later.strike - earlier.strike / earlier.split) <= 0.01
            or later.strike = round(8 * earlier.strike / earlier.split) / 8
        )
    qualify rank() over (
        partition by earlier.chain, earlier.is_call, earlier.strike
        order by abs(later.strike - earlier.strike / earlier.split)
    ) = 1
)

select * from unsplit
union all
select * from across_split
