"""What `evaluate`, `train`, `compare-models` and `outcomes evaluate` run."""
