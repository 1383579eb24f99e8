"""Compiling, vectors and threads."""
