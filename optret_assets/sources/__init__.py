"""From vendors' files to the staged tables: quotes, stocks, dividends and rates."""
