"""Sineless: time series clustering that says whether the clusters are real."""
