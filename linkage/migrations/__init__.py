"""All that knows an earlier format. No other package does."""
