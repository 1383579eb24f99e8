"""Unusual stretches of a recording."""
