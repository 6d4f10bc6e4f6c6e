"""The members of `g_en` and `tradable`, which are fitted by generalized least squares. See docs/gls.md."""
