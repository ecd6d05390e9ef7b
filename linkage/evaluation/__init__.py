"""What `evaluate`, `compare-models` and `outcomes evaluate` run."""
