"""From files to datasets.

A format's module gives a `Table` of cells. `layouts` then works out which columns are time, names
and values, and which way the series run. `files.read_file` is the way in.
"""
