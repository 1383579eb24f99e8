"""Unusual series in a collection."""
