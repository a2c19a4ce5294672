"""Recordings saved as delimited text."""
