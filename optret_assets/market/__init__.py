"""An exchange's rules: the built-in markets, their calendars and their expiries. Margins are in sql/market."""
