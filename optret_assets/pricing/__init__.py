"""Option values, implied volatilities and Greeks."""
