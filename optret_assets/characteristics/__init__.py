"""The predictors: their catalogue, their values and their ranks."""
