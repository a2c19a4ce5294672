"""Beats in, table out: windows, templates, similarity vectors and rhythm context."""
