"""What the ORM modules share."""

import re
from collections.abc import Iterable
from typing import Any

from . import _keys
from ._errors import InvalidKeyError
from ._filter import BloomFilter

# As in bf_create_shared. A false positive of a shared filter drops an item for good.
SHARED_FPR = 1e-6

# A key goes to the server with its type, as an untyped parameter would arrive as text.
_SQL_TYPES = {
    _keys.EXACT_NUMBER: "numeric",
    _keys.FLOAT: "float8",
    _keys.TEXT: "text",
    _keys.BYTEA: "bytea",
    _keys.UUID_CLASS: "uuid",
    _keys.BOOLEAN: "boolean",
    _keys.DATE: "date",
    _keys.TIME: "time",
    _keys.TIMESTAMP: "timestamp",
    _keys.TIMESTAMPTZ: "timestamptz",
    _keys.INTERVAL: "interval",
    _keys.INET: "inet",
}

# Alembic takes a key type for changed unless it is spelled as the server prints it.
_PRINTED_NAMES = {
    alias: printed
    for printed, aliases in {
        "smallint": ["int2"],
        "integer": ["int", "int4"],
        "bigint": ["int8"],
        "numeric": ["decimal"],
        "real": ["float4"],
        "float8": ["float", "double precision"],
        "varchar": ["character varying"],
        "character": ["char", "bpchar"],
        "boolean": ["bool"],
        "time": ["time without time zone"],
        "timestamp": ["timestamp without time zone"],
        "timestamptz": ["timestamp with time zone"],
    }.items()
    for alias in aliases
}


def sql_type(keys: Iterable[object]) -> str:
    """The one SQL type of some scalars, not all of which are None."""
    names = {_SQL_TYPES[_keys.class_of(key)] for key in keys if key is not None}
    if len(names) > 1:
        raise InvalidKeyError(f"the keys are of several types: {', '.join(sorted(names))}")
    return names.pop()


def key_list(keys: Iterable[Any]) -> list[Any]:
    """Refuses one string in place of several keys, which would be taken for its letters."""
    if isinstance(keys, str | _keys.Bytes):
        raise InvalidKeyError(f"expected several keys, not {keys!r:.80}: put it in a list")
    return list(keys)


def column_type(key_type: str | None) -> str:
    if key_type is None:
        return "bloomfilter"
    if not re.fullmatch(r'[\w ."]+', key_type):
        raise ValueError(f"{key_type!r} is not the name of a type")
    return f"bloomfilter('{_PRINTED_NAMES.get(key_type.lower(), key_type)}')"


def stated(**options: object) -> dict[str, object]:
    """The options that were given."""
    return {name: value for name, value in options.items() if value is not None}


def as_filter(value: BloomFilter | bytes | str) -> BloomFilter:
    """Takes what a driver returns, whether or not the type was registered with it."""
    if isinstance(value, BloomFilter):
        return value
    return BloomFilter.from_text(value) if isinstance(value, str) else BloomFilter.from_bytes(value)
