"""The time of every feature that users call, beside its peers."""
