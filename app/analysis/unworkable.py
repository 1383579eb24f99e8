"""The one error that the analysis raises on purpose."""


class UnworkableError(Exception):
    """A request that cannot work, for a reason that shows only once it runs. Args: field, message."""
