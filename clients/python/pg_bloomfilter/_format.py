"""Checks, reads and writes a value: docs/format.md."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from mmh3 import hash128
from xxhash import xxh3_64_intdigest, xxh64_intdigest

from . import _keys
from ._errors import InvalidFilterError
from ._keys import KeyType
from ._layers import (
    LAYER_HEADER,
    BlockedLayer,
    ClassicLayer,
    CountingLayer,
    Layer,
    ParquetLayer,
    StaticLayer,
)

MAX_LAYERS = 32
_MAX_BYTES = 480 << 20
_HEADER = struct.Struct("<2s6BQdQ")
_CHECKSUM = struct.Struct("<Q")
_FIELD_CLASSES = frozenset(range(_keys.EXACT_NUMBER, _keys.INET + 1))
_COMMON_CLASSES = _FIELD_CLASSES | {_keys.NO_CLASS, _keys.ROW}
_PARQUET_CLASSES = frozenset(
    {_keys.NO_CLASS, _keys.EXACT_NUMBER, _keys.TEXT, _keys.BYTEA, _keys.UUID_CLASS, _keys.INTEGER}
    | {_keys.PARQUET_REAL, _keys.PARQUET_DOUBLE}
)


class Kind(NamedTuple):
    name: str
    layer: type[Layer]
    layer_counts: range = range(1, 2)
    classes: frozenset[int] = _COMMON_CLASSES
    hash: Callable[[bytes], int] = xxh3_64_intdigest


SHAPELESS = Kind("shapeless", BlockedLayer, range(1), frozenset({_keys.NO_CLASS}))
BLOCKED = Kind("blocked", BlockedLayer)
COUNTING = Kind("counting", CountingLayer)
CLASSIC = Kind("classic", ClassicLayer, classes=_COMMON_CLASSES | {_keys.INTEGER}, hash=hash128)
SCALABLE = Kind("scalable", BlockedLayer, range(MAX_LAYERS + 1))
STATIC = Kind("static", StaticLayer)
PARQUET = Kind("parquet", ParquetLayer, classes=_PARQUET_CLASSES, hash=xxh64_intdigest)
_KINDS = [
    SHAPELESS,
    BLOCKED,
    CLASSIC,
    COUNTING,
    SCALABLE,
    STATIC,
    PARQUET,
]


@dataclass
class Value:
    kind: Kind
    key_type: KeyType
    capacity: int
    fpr: float
    folding: int
    layers: list[Layer]


def fits(layers: list[Layer]) -> bool:
    """The limit leaves room for the fields of the widest row."""
    size = _HEADER.size + _keys.MAX_FIELDS + _CHECKSUM.size
    return size + sum(LAYER_HEADER.size + layer.size for layer in layers) <= _MAX_BYTES


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise InvalidFilterError(f"invalid bloomfilter: {problem}")


def _check_header(value: Value, unstated: bool) -> None:
    kind, (key_class, fields) = value.kind, value.key_type
    stated = 0 < value.capacity < 2**32 and 1e-9 <= value.fpr <= 0.5 and kind is not SHAPELESS
    _require(
        stated or (unstated and kind in (SHAPELESS, CLASSIC, PARQUET)),
        "the capacity or the rate is out of range",
    )
    _require(
        key_class in kind.classes
        and (key_class == _keys.ROW) == bool(fields)
        and _FIELD_CLASSES.issuperset(fields)
        and (_keys.CASE_BLIND_TEXT in (key_class, *fields)) == bool(value.folding),
        "the key class is unknown, or does not suit the rest",
    )


def _check_layer(value: Value, layer: Layer) -> None:
    _require(
        layer.blocks > 0 and layer.reserved == 0 and layer.has_valid_shape(),
        "a layer's shape is out of range",
    )
    if value.kind is STATIC:
        counts_fit = layer.keys == value.capacity
    else:
        counts_fit = (value.kind is SCALABLE) == (layer.capacity > 0)
        counts_fit &= layer.keys <= layer.capacity <= layer.cells
    _require(
        counts_fit and (layer.set == 0 or value.key_type.key_class != _keys.NO_CLASS),
        "a layer's counts are out of range",
    )


def read(data: memoryview) -> Value:
    end = len(data) - _CHECKSUM.size
    _require(end >= _HEADER.size, "it is shorter than a header")
    magic, version, kind_id, key_class, fields, count, zero, capacity, fpr, folding = (
        _HEADER.unpack_from(data)
    )
    _require(magic == b"BF", 'it does not begin with "BF"')
    _require(version == 1 and zero == 0, "the format version is unknown")
    _require(
        _CHECKSUM.unpack_from(data, end)[0] == xxh3_64_intdigest(data[:end]),
        "the checksum does not match",
    )
    _require(kind_id < len(_KINDS), "the kind is unknown")
    kind = _KINDS[kind_id]
    _require(count in kind.layer_counts, "the number of layers does not suit the kind")

    headers = _HEADER.size + fields
    start = headers + count * LAYER_HEADER.size
    _require(start <= end, "it is shorter than its header")
    key_type = KeyType(key_class, bytes(data[_HEADER.size : headers]))
    layers = [kind.layer(*header) for header in LAYER_HEADER.iter_unpack(data[headers:start])]
    value = Value(kind, key_type, capacity, fpr, folding, layers)
    _check_header(value, unstated=not any(data[8:24]))
    for layer in layers:
        _check_layer(value, layer)
    _require(start + sum(layer.size for layer in layers) == end, "its length is not the header's")
    _require(fits(layers), "it is larger than 480 MiB")

    for layer in layers:
        layer.data = bytearray(data[start : start + layer.size])
        start += layer.size
        _require(layer.has_valid_data(), "a layer's data does not match its header")
    return value


def write(value: Value) -> bytes:
    key_class, fields = value.key_type
    counts = _KINDS.index(value.kind), key_class, len(fields), len(value.layers)
    header = _HEADER.pack(b"BF", 1, *counts, 0, value.capacity, value.fpr, value.folding)
    body = b"".join(
        [header, fields]
        + [layer.header() for layer in value.layers]
        + [layer.data for layer in value.layers]
    )
    return body + _CHECKSUM.pack(xxh3_64_intdigest(body))
