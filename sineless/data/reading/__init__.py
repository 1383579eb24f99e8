"""From files, frames and arrays to datasets. `sources.read` takes any of them.

A format's module gives a `Table` of cells. `layouts` then works out which columns are time, names
and values, and which way the series run.
"""
