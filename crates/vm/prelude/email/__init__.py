"""Of the email package there is only `email.utils`."""

__all__ = []
