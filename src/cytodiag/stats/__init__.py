"""Measures of performance and their intervals, from plain arrays."""
