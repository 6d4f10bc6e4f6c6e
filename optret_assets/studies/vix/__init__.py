"""Forecasting constant-maturity VIX futures from their term structure (Wang et al., 2024)."""
