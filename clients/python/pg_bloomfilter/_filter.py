import math
import warnings
from binascii import unhexlify
from threading import Lock
from typing import Any

from . import _create, _format
from ._errors import InvalidFilterError, InvalidKeyError, OverfullWarning
from ._keys import NO_CLASS, PARQUET_DOUBLE, PARQUET_REAL, Bytes, Key, KeyType


class BloomFilter:
    """A copy of a filter. `key in f` is False only if the key is certainly absent."""

    def __init__(self, data: Bytes) -> None:
        self._value = _format.read(memoryview(data).cast("B"))
        self._encode = self._value.key_type.encoder()
        self._hash = self._value.kind.hash
        # Two threads that set bits of one byte at once could lose a key.
        self._adding = Lock()

    @classmethod
    def create(
        cls, capacity: int | None = None, fpr: float | None = None, kind: str | None = None
    ) -> "BloomFilter":
        """An empty filter, as bf_create makes it. With no arguments it is scalable, at 1%."""
        if capacity is not None:
            rate = _create.DEFAULT_FPR if fpr is None else fpr
            value = _create.sized_value(capacity, rate, "blocked" if kind is None else kind)
        elif fpr is None and kind is None:
            value = _create.default_value()
        else:
            raise ValueError("fpr and kind need a capacity")
        return cls(_format.write(value))

    @classmethod
    def from_bytes(cls, data: Bytes) -> "BloomFilter":
        """Reads what `f::bytea` and binary output give, and checks all of it."""
        return cls(data)

    @classmethod
    def from_text(cls, text: str) -> "BloomFilter":
        r"""Reads the text form: \x and hex digits."""
        try:
            if not text.startswith("\\x"):
                raise ValueError
            data = unhexlify(text[2:])
        except ValueError:
            raise InvalidFilterError(r"invalid bloomfilter: it is not \x and hex digits") from None
        return cls(data)

    def __bytes__(self) -> bytes:
        with self._adding:
            return _format.write(self._value)

    def to_text(self) -> str:
        return "\\x" + bytes(self).hex()

    @property
    def kind(self) -> str | None:
        """As in bf_info: None if the filter is shapeless."""
        return None if self._value.kind is _format.SHAPELESS else self._value.kind.name

    @property
    def key_type(self) -> str | None:
        """As in bf_info: None before the first key."""
        return self._value.key_type.name

    @property
    def capacity(self) -> int | None:
        return self._value.capacity or None

    @property
    def fpr(self) -> float | None:
        return self._value.fpr or None

    def __contains__(self, key: Key) -> bool:
        if key is None:
            raise InvalidKeyError("None is neither present nor absent")
        data = self._encode(key)
        if data is not None and self._has_hash(self._hash(data)):
            return True
        return isinstance(key, float) and self._has_twin(key)

    def _has_twin(self, key: float) -> bool:
        """Parquet hashes a float's bits, which differ between the zeros and among the NaNs."""
        if self._value.key_type.key_class not in (PARQUET_REAL, PARQUET_DOUBLE):
            return False
        twin = self._encode(-key) if key == 0 else None
        return math.isnan(key) if twin is None else self._has_hash(self._hash(twin))

    def _has_hash(self, hashed: int) -> bool:
        for layer in self._value.layers:  # noqa: SIM110 (any() takes twice as long)
            if layer.contains(hashed):
                return True
        return False

    def add(self, key: Key | None) -> None:
        """Changes this copy as bf_add would. None changes nothing, and neither does an error."""
        if key is None:
            return
        with self._adding:
            is_shapeless = self._value.kind is _format.SHAPELESS
            value = _create.default_value() if is_shapeless else self._value
            is_first = value.key_type.key_class == NO_CLASS
            key_type = self._first_type(key) if is_first else value.key_type
            encode = key_type.encoder() if is_first else self._encode
            if key_type.key_class not in value.kind.classes or (data := encode(key)) is None:
                raise InvalidKeyError(f"this {self.kind} filter cannot hold {key!r:.80}")
            self._value = value
            was_overfull = self._is_overfull()
            self._add_hash(self._hash(data))
            value.key_type, self._encode = key_type, encode
        if not was_overfull and self._is_overfull():
            message = f"filter is past its capacity of {value.capacity} keys: build a larger one"
            warnings.warn(message, OverfullWarning, stacklevel=2)

    def _first_type(self, key: Key) -> KeyType:
        if self._value.kind is _format.PARQUET and isinstance(key, float):
            return KeyType(PARQUET_DOUBLE)
        return KeyType.of(key)

    def _add_hash(self, hashed: int) -> None:
        layers = self._value.layers
        if self._value.kind is _format.SCALABLE:
            if self._has_hash(hashed):
                return
            if not layers or layers[-1].keys == layers[-1].capacity:
                _create.grow(self._value)
            layers[-1].keys += 1
        layers[-1].add(hashed)

    def _is_overfull(self) -> bool:
        """Whether the rate has doubled, by more keys than luck could make a small filter show."""
        value = self._value
        if value.kind in (_format.SCALABLE, _format.STATIC) or not value.capacity:
            return False
        layer = value.layers[0]
        fill = layer.set / layer.cells
        if fill**layer.hashes <= min(2 * value.fpr, (1 + value.fpr) / 2):
            return False
        keys = value.capacity + 3 * math.sqrt(value.capacity)
        return fill > -math.expm1(-keys * layer.hashes / layer.cells)

    def __eq__(self, other: object) -> bool:
        return self._value == other._value if isinstance(other, BloomFilter) else NotImplemented

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (bytes(self),)

    def __repr__(self) -> str:
        return f"<BloomFilter kind={self.kind!r} key_type={self.key_type!r} fpr={self.fpr}>"
