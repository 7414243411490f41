"""The one exception that users meet."""


class TryOnError(Exception):
    """A fault in what the user gave. The message names the cause and the remedy."""
