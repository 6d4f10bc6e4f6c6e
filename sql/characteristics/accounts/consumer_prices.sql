-- Grain: one row per year: the Bureau of Labor Statistics' CPI-U, the mean of its months, with 1982-84 at 100.
-- A year's value is published in the next January.
with series as (
    select [
        49.3, 53.8, 56.9, 60.6, 65.2, 72.6,
        82.4, 90.9, 96.5, 99.6, 103.9, 107.6, 109.6, 113.6, 118.3, 124.0,
        130.7, 136.2, 140.3, 144.5, 148.2, 152.4, 156.9, 160.5, 163.0, 166.6,
        172.2, 177.1, 179.9, 184.0, 188.9, 195.3, 201.6, 207.3, 215.3, 214.5,
        218.1, 224.9, 229.6, 233.0, 236.7, 237.0, 240.0, 245.1, 251.1, 255.7,
        258.8, 271.0, 292.7, 304.7, 313.7, 321.9
    ] as from_1974
)

select
    1973 + generate_subscripts(from_1974, 1) as year,
    unnest(from_1974)::double as cpi,
from series
