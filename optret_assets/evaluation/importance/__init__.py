"""SHAP values: what each forecast owes to each characteristic."""
