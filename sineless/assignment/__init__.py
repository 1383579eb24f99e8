"""The task of placing new data in the clusters of an earlier result."""
