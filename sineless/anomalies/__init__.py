"""The task of ranking what is unusual: stretches of a recording, or series in a collection."""
