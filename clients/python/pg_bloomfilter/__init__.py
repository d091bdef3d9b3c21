"""Reads, probes and adds to the filters of PostgreSQL's bloomfilter extension."""

from ._errors import CannotAddError, InvalidFilterError, InvalidKeyError, OverfullWarning
from ._filter import BloomFilter
from ._keys import Key

__all__ = [
    "BloomFilter",
    "CannotAddError",
    "InvalidFilterError",
    "InvalidKeyError",
    "Key",
    "OverfullWarning",
]
