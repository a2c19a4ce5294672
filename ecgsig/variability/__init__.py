"""Heart-rate variability."""
