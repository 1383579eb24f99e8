"""The task of finding the shapes that recur, and leaving the rest of the series out."""
