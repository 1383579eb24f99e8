"""Null models and the Monte Carlo test. It is handed a statistic, and knows no task."""
