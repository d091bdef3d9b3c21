class InvalidFilterError(ValueError):
    """The bytes are damaged, or of a later format."""


class InvalidKeyError(ValueError):
    """The key is of another class than the filter's, or its bytes are in doubt."""


class CannotAddError(ValueError):
    """The filter takes no more keys."""


class OverfullWarning(UserWarning):
    """A filter of fixed size is past its capacity. It loses no key, but its rate climbs."""
