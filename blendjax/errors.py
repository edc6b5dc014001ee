"""The one exception that users' mistakes raise."""


class InputError(ValueError):
    """A mistake in a file or a setting. Its message says where, what, and what to do next."""
