"""The `iv-panel` study: a stock's implied volatility from its option activity and its realized volatility."""
