-- Grain: one row per formation date and bucket in `bucket_month`. Reads nothing after formation.
select
    formation_date,
    underlying,
    bucket,
    sum(volume) as bucket_vol,
    sum(dollar_volume order by date) as bucket_dvol,
    count(dollar_volume) as volume_days,
    avg(volume / nullif(open_interest, 0) order by date) as turnover,
    count_if(abs(ret) < 1e-10) / nullif(count(ret), 0) as pzeros,
    avg(impact order by date) as amihud,
    given_ten_days(count(impact), stddev_samp(impact order by date)) as stdamihud,
    given_ten_days(count(ret), stddev_samp(ret order by date)) as hvol,
    given_ten_days(count(ret), skewness(ret order by date)) as hskew,
    given_ten_days(count(ret), kurtosis(ret order by date)) as hkurt,
    given_ten_days(count(ret + previous_ret), covar_samp(ret, previous_ret order by date)) as return_covariance,
    given_ten_days(
        count(mid_change + previous_mid_change), covar_samp(mid_change, previous_mid_change order by date)
    ) as mid_covariance,
from bucket_month
group by formation_date, underlying, bucket
