"""Snapshots for the browser: counts, histograms and finished text, and never the table."""
