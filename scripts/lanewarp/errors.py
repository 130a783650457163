class InputError(Exception):
    """A wrong call or bad input: one line for the user, and exit status 2."""

    def __init__(self, message: str, *, details: str = "", command: str = "") -> None:
        super().__init__(message)
        self.details = details
        """A compiler's own words, which come before that line."""
        self.command = command
        """Something to paste, which follows it."""
