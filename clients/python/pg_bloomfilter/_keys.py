"""Python values to the bytes that the server hashes: docs/format.md, "Key bytes"."""

import math
import re
import struct
from array import array
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_interface
from typing import Any, NamedTuple, TypeAlias
from uuid import UUID

from ._errors import InvalidKeyError

Bytes: TypeAlias = bytes | bytearray | memoryview
Inet: TypeAlias = IPv4Address | IPv6Address | IPv4Network | IPv6Network
Scalar: TypeAlias = int | Decimal | float | str | Bytes | UUID | date | time | timedelta | Inet
Key: TypeAlias = Scalar | tuple[Scalar | None, ...]

# Gives None for a key that no filter of the class can hold.
Encoder: TypeAlias = Callable[[Any], bytes | None]

NO_CLASS, EXACT_NUMBER, FLOAT, TEXT, PADDED_TEXT, CASE_BLIND_TEXT, BYTEA, UUID_CLASS = range(8)
BOOLEAN, DATE, TIME, TIMESTAMP, TIMESTAMPTZ, INTERVAL, INET, INTEGER, ROW = range(8, 17)
PARQUET_REAL, PARQUET_DOUBLE = 17, 18

MAX_FIELDS = 255
_EPOCH = datetime(2000, 1, 1)  # noqa: DTZ001
_MICROSECOND = timedelta(microseconds=1)
_SPACE = " \t\n\r\v\f"
_NUMBER = re.compile(
    r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d{1,9})?|inf|infinity)|nan", re.ASCII | re.IGNORECASE
)
_UUID = re.compile(r"(\{)?([0-9a-f]{4}-?){7}[0-9a-f]{4}(?(1)\})", re.ASCII | re.IGNORECASE)


def _refuse(key: object, wanted: str) -> InvalidKeyError:
    return InvalidKeyError(f"the filter takes {wanted}, not {key!r:.80}")


def _number(key: object) -> int | str:
    """A whole number of 64 bits as an int, and any other as the format spells it."""
    if isinstance(key, int) and not isinstance(key, bool):
        if -(2**63) <= key < 2**63:
            return key
        key = Decimal(key)
    elif isinstance(key, str) and _NUMBER.fullmatch(key.strip(_SPACE)):
        key = Decimal(key)
    elif not isinstance(key, Decimal):
        raise _refuse(key, "an int, a Decimal or a decimal string")

    if not key.is_finite():
        return "NaN" if key.is_nan() else str(key)
    if not key:
        return 0
    if not -16383 <= key.adjusted() < 131072:
        raise InvalidKeyError(f"{key:.3e} is out of the range of numeric")
    whole, _, fraction = f"{key:f}".partition(".")
    if fraction := fraction.rstrip("0"):
        return f"{whole}.{fraction}"
    return int(whole) if len(whole) <= 20 and -(2**63) <= int(whole) < 2**63 else whole


def _exact_number(key: object) -> bytes:
    number = _number(key)
    return number.encode() if isinstance(number, str) else number.to_bytes(8, "little", signed=True)


def _integer(key: object) -> bytes | None:
    number = _number(key)
    if isinstance(number, str) or not -(2**31) <= number < 2**31:
        return None
    return struct.pack("<i", number)


def _float(key: object) -> bytes:
    if not isinstance(key, float):
        raise _refuse(key, "a float")
    return struct.pack("<Q", 0x7FF8 << 48) if math.isnan(key) else struct.pack("<d", key or 0.0)


def _parquet_double(key: object) -> bytes:
    if not isinstance(key, float):
        raise _refuse(key, "a float")
    return struct.pack("<d", key)


def _parquet_real(key: object) -> bytes | None:
    if not isinstance(key, float):
        raise _refuse(key, "a float")
    single = array("f", [key])[0]
    return struct.pack("<f", single) if single == key or math.isnan(key) else None


def _text(key: object) -> bytes:
    if not isinstance(key, str):
        raise _refuse(key, "a str")
    try:
        return key.encode()
    except UnicodeEncodeError:
        raise _refuse(key, "text that has a UTF-8 form") from None


def _padded_text(key: object) -> bytes:
    return _text(key).rstrip(b" ")


def _case_blind_text(key: object) -> bytes:
    raise InvalidKeyError(
        "only the server knows how citext folds letter case: build the filter from"
        " lower(key::text), or probe it in SQL"
    )


def _bytea(key: object) -> bytes:
    if not isinstance(key, Bytes):
        raise _refuse(key, "bytes (decode hex with bytes.fromhex, or encode text)")
    return bytes(key)


def _uuid(key: object) -> bytes:
    if isinstance(key, str) and _UUID.fullmatch(key):
        key = UUID(key)
    if not isinstance(key, UUID):
        raise _refuse(key, "a UUID or its text")
    return key.bytes


def _boolean(key: object) -> bytes:
    if not isinstance(key, bool):
        raise _refuse(key, "a bool")
    return bytes([key])


def _infinity(key: object, size: int) -> bytes | None:
    """Python's dates have no infinity, so math.inf stands for it."""
    if isinstance(key, float) and math.isinf(key):
        greatest = 2 ** (8 * size - 1) - 1
        return int.to_bytes(greatest if key > 0 else ~greatest, size, "little", signed=True)
    return None


def _refuse_extreme(key: date, least: date, greatest: date) -> None:
    if key in (least, greatest):
        raise InvalidKeyError(
            f"{key} is infinity to asyncpg and a finite date to psycopg: pass math.inf or"
            " -math.inf for infinity, or probe in SQL"
        )


def _date(key: object) -> bytes:
    if infinity := _infinity(key, 4):
        return infinity
    if not isinstance(key, date) or isinstance(key, datetime):
        raise _refuse(key, "a date")
    _refuse_extreme(key, date.min, date.max)
    return struct.pack("<i", key.toordinal() - _EPOCH.toordinal())


def _time(key: object) -> bytes:
    if not isinstance(key, time) or key.tzinfo is not None:
        raise _refuse(key, "a time without a zone")
    seconds = (key.hour * 60 + key.minute) * 60 + key.second
    return struct.pack("<q", seconds * 10**6 + key.microsecond)


def _timestamp(key: object, zone: timezone | None = None) -> bytes:
    if infinity := _infinity(key, 8):
        return infinity
    if not isinstance(key, datetime) or (key.utcoffset() is None) != (zone is None):
        raise _refuse(key, "a datetime with a zone" if zone else "a datetime without a zone")
    _refuse_extreme(key.replace(tzinfo=None), datetime.min, datetime.max)  # noqa: DTZ901
    return struct.pack("<q", (key - _EPOCH.replace(tzinfo=zone)) // _MICROSECOND)


def _timestamptz(key: object) -> bytes:
    return _timestamp(key, timezone.utc)


def _interval(key: object) -> bytes:
    if not isinstance(key, timedelta):
        raise _refuse(key, "a timedelta")
    return struct.pack("<qq", key.days, key.seconds * 10**6 + key.microseconds)


def _inet(key: object) -> bytes:
    try:
        if not isinstance(key, Inet | str) or "%" in str(key):
            raise ValueError
        address = ip_interface(str(key))
    except ValueError:
        raise _refuse(key, "an IP address, network or interface, or its text") from None
    return bytes([address.version, address.network.prefixlen]) + address.packed


class KeyClass(NamedTuple):
    name: str
    encode: Encoder


SCALAR_CLASSES = {
    EXACT_NUMBER: KeyClass("exact number", _exact_number),
    FLOAT: KeyClass("float", _float),
    TEXT: KeyClass("text", _text),
    PADDED_TEXT: KeyClass("padded text", _padded_text),
    CASE_BLIND_TEXT: KeyClass("case-blind text", _case_blind_text),
    BYTEA: KeyClass("bytea", _bytea),
    UUID_CLASS: KeyClass("uuid", _uuid),
    BOOLEAN: KeyClass("boolean", _boolean),
    DATE: KeyClass("date", _date),
    TIME: KeyClass("time", _time),
    TIMESTAMP: KeyClass("timestamp", _timestamp),
    TIMESTAMPTZ: KeyClass("timestamptz", _timestamptz),
    INTERVAL: KeyClass("interval", _interval),
    INET: KeyClass("inet", _inet),
    INTEGER: KeyClass("integer", _integer),
    PARQUET_REAL: KeyClass("real", _parquet_real),
    PARQUET_DOUBLE: KeyClass("double precision", _parquet_double),
}

# A bool is also an int, and a datetime a date, so the order matters.
_NATIVE_CLASSES: list[tuple[Any, int]] = [
    (bool, BOOLEAN),
    (int | Decimal, EXACT_NUMBER),
    (float, FLOAT),
    (str, TEXT),
    (Bytes, BYTEA),
    (UUID, UUID_CLASS),
    (datetime, TIMESTAMP),
    (date, DATE),
    (time, TIME),
    (timedelta, INTERVAL),
    (Inet, INET),
]


def class_of(key: object) -> int:
    """The class that a scalar has when no filter says otherwise."""
    if isinstance(key, datetime) and key.utcoffset() is not None:
        return TIMESTAMPTZ
    for native, key_class in _NATIVE_CLASSES:
        if isinstance(key, native):
            return key_class
    raise InvalidKeyError(f"no key class covers {key!r:.80}")


class KeyType(NamedTuple):
    key_class: int
    fields: bytes = b""

    @classmethod
    def of(cls, key: object) -> "KeyType":
        """What a filter learns from its first key."""
        if not isinstance(key, tuple):
            return cls(class_of(key))
        if not 1 <= len(key) <= MAX_FIELDS:
            raise InvalidKeyError(f"a row has 1 to {MAX_FIELDS} fields, not {len(key)}")
        if None in key:
            raise InvalidKeyError("None has no class, so a filter's first row cannot hold it")
        return cls(ROW, bytes(map(class_of, key)))

    @property
    def name(self) -> str | None:
        if self.key_class == ROW:
            return f"row({', '.join(SCALAR_CLASSES[field].name for field in self.fields)})"
        return SCALAR_CLASSES[self.key_class].name if self.key_class else None

    def encoder(self) -> Encoder:
        if self.key_class == NO_CLASS:
            return lambda key: None
        return self._row if self.key_class == ROW else SCALAR_CLASSES[self.key_class].encode

    def _row(self, key: object) -> bytes:
        if not isinstance(key, tuple) or len(key) != len(self.fields):
            raise _refuse(key, f"a tuple for {self.name}")
        row = b""
        for field, value in zip(self.fields, key, strict=True):
            data = None if value is None else SCALAR_CLASSES[field].encode(value)
            row += b"\xff" * 4 if data is None else struct.pack("<I", len(data)) + data
        return row
