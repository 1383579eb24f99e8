"""The web page: the same services as the API, for people with a browser."""
