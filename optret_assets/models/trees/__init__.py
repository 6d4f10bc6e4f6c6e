"""The tree models: three in LightGBM and one in XGBoost."""
