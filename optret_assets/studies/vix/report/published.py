"""Table 6 of the paper, as in the authors' last draft."""

import pandas as pd

PUBLISHED = pd.DataFrame(
    [
        ("linear", "simple", 0.090, 0.070, 0.992, 1.325),
        ("linear", "term_structure", 0.114, 0.091, 1.105, 2.291),
        ("linear", "derivations", 0.095, 0.079, 0.646, 1.049),
        ("xgboost", "simple", 0.015, 0.003, 0.260, -0.073),
        ("xgboost", "term_structure", 0.047, 0.043, 0.632, 0.044),
        ("xgboost", "derivations", 0.008, 0.011, 0.141, 0.250),
        ("lightgbm", "simple", -0.024, -0.044, -0.511, -0.044),
        ("lightgbm", "term_structure", 0.035, 0.054, -0.367, 0.327),
        ("lightgbm", "derivations", 0.019, 0.085, -0.355, 0.264),
        ("mlp", "simple", -0.002, -0.001, -0.046, 0.630),
        ("mlp", "term_structure", 0.011, 0.012, 0.302, 0.043),
        ("mlp", "derivations", -0.011, -0.013, 0.325, -0.074),
        ("lstm", "simple", -0.015, -0.026, 0.262, 0.388),
        ("lstm", "term_structure", 0.021, 0.016, 0.168, 0.671),
        ("lstm", "derivations", 0.040, 0.036, 0.123, 0.416),
        ("gru", "simple", -0.023, -0.026, 0.310, 0.517),
        ("gru", "term_structure", 0.004, 0.002, 0.409, 0.241),
        ("gru", "derivations", 0.021, 0.017, 0.641, 0.310),
        ("alstm", "simple", 0.005, -0.005, 0.258, 0.803),
        ("alstm", "term_structure", 0.029, 0.026, 0.579, 0.744),
        ("alstm", "derivations", 0.040, 0.027, 0.174, -0.016),
    ],
    columns=["model", "feature_set", "ic", "rank_ic", "long_short_ir", "cmvo_ir"],
)
