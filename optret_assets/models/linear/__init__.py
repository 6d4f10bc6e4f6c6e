"""The five linear models, solved exactly from cross-products."""
