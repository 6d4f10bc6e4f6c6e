"""The exchange's rules: its calendar and its contracts. Those that queries apply are in sql/macros/market.sql."""
