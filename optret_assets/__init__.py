"""Daily option quotes to forecasts of delta-hedged returns, portfolios and evidence."""
