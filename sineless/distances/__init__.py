"""A file for each distance, and a line for it in `options.DISTANCES`."""
