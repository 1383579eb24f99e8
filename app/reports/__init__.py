"""A finished job as one self-contained HTML file."""
