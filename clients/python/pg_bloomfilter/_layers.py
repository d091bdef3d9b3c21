"""Where each kind keeps a key: docs/format.md, "Cells" and "Static"."""

import struct
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from xxhash import xxh3_64_intdigest

from ._errors import CannotAddError

LAYER_HEADER = struct.Struct("<IBBHQII")

_LOW32 = 2**32 - 1
_LOW64 = 2**64 - 1
_SALTS = [
    (salt & _LOW32 | 1, salt >> 32 | 1)
    for salt in (xxh3_64_intdigest(bytes([i])) for i in range(48))
]
_PARQUET_SALTS = struct.unpack(
    ">8I", bytes.fromhex("47b6137b 44974d91 8824ad5b a2b7289d 705495c7 2df1424b 9efc4947 5c6bfb31")
)
_ONE_BIT_A_COUNTER = bytes((byte & 15 > 0) | (byte > 15) << 1 for byte in range(256))


@dataclass
class Layer(ABC):
    blocks: int
    shift: int
    hashes: int
    reserved: int = 0
    set: int = 0
    capacity: int = 0
    keys: int = 0
    data: bytearray = field(default_factory=bytearray)

    @property
    def cells(self) -> int:
        return self.blocks << self.shift

    @property
    def size(self) -> int:
        return self.cells // 8

    def header(self) -> bytes:
        shape = self.blocks, self.shift, self.hashes
        return LAYER_HEADER.pack(*shape, self.reserved, self.set, self.capacity, self.keys)

    def count_set(self) -> int:
        return int.from_bytes(self.data, "little").bit_count()

    def has_valid_data(self) -> bool:
        return self.set == self.count_set()

    @abstractmethod
    def has_valid_shape(self) -> bool: ...

    @abstractmethod
    def contains(self, hashed: int) -> bool: ...

    @abstractmethod
    def add(self, hashed: int) -> None: ...


class CellLayer(Layer):
    """A layer that holds a key by setting cells, and so takes adds."""

    @abstractmethod
    def locate(self, hashed: int) -> Iterator[int]:
        """A key's cells."""

    def contains(self, hashed: int) -> bool:
        data = self.data
        for cell in self.locate(hashed):  # noqa: SIM110 (all() takes twice as long)
            if not data[cell >> 3] >> (cell & 7) & 1:
                return False
        return True

    def add(self, hashed: int) -> None:
        data = self.data
        for cell in self.locate(hashed):
            self.set += not data[cell >> 3] >> (cell & 7) & 1
            data[cell >> 3] |= 1 << (cell & 7)


class BlockedLayer(CellLayer):
    def has_valid_shape(self) -> bool:
        return 9 <= self.shift <= 13 and 1 <= self.hashes <= len(_SALTS)

    def locate(self, hashed: int) -> Iterator[int]:
        start = hashed * self.blocks >> 64 << self.shift
        low, high, drop = hashed & _LOW32, hashed >> 32, 32 - self.shift
        for low_salt, high_salt in _SALTS[: self.hashes]:
            yield start + ((low * low_salt + high * high_salt & _LOW32) >> drop)


class CountingLayer(BlockedLayer):
    @property
    def size(self) -> int:
        return self.cells // 2

    def count_set(self) -> int:
        return int.from_bytes(self.data.translate(_ONE_BIT_A_COUNTER), "little").bit_count()

    def _counter(self, cell: int) -> int:
        return self.data[cell >> 1] >> 4 * (cell & 1) & 15

    def contains(self, hashed: int) -> bool:
        return all(map(self._counter, self.locate(hashed)))

    def add(self, hashed: int) -> None:
        for cell in self.locate(hashed):
            counter = self._counter(cell)
            self.set += counter == 0
            self.data[cell >> 1] += (counter < 15) << 4 * (cell & 1)


class ClassicLayer(CellLayer):
    def has_valid_shape(self) -> bool:
        return self.shift == 6 and self.hashes >= 1

    def locate(self, hashed: int) -> Iterator[int]:
        step, cells = hashed >> 64, self.cells
        for i in range(self.hashes):
            yield (hashed + i * step & 2**63 - 1) % cells


class ParquetLayer(CellLayer):
    def has_valid_shape(self) -> bool:
        return self.shift == 8 and self.hashes == 8

    def locate(self, hashed: int) -> Iterator[int]:
        start = (hashed >> 32) * self.blocks >> 32 << 8
        for i, salt in enumerate(_PARQUET_SALTS):
            yield start + 32 * i + ((hashed * salt & _LOW32) >> 27)


def _mix(hashed: int, n: int) -> int:
    z = hashed + n * 0x9E3779B97F4A7C15 & _LOW64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & _LOW64
    z = (z ^ z >> 27) * 0x94D049BB133111EB & _LOW64
    return z ^ z >> 31


class StaticLayer(Layer):
    @property
    def _shards(self) -> int:
        return self.keys >> 13 or 1

    @property
    def _narrow(self) -> int:
        return self.capacity

    def _word(self, group: int) -> int:
        return (self._shards >> 2) + 1 + group * self.hashes + max(0, group - self._narrow)

    def has_valid_shape(self) -> bool:
        return self.shift == 7 and 1 <= self.hashes <= 31 and self._word(0) <= self.blocks

    def has_valid_data(self) -> bool:
        entries = struct.unpack_from(f"<{self._shards + 1}I", self.data)
        groups = [entry >> 6 for entry in entries]
        return (
            super().has_valid_data()
            and groups[0] == 0
            and all(first < end for first, end in pairwise(groups))
            and self._narrow <= groups[-1]
            and self._word(groups[-1]) == self.blocks
        )

    def contains(self, hashed: int) -> bool:
        data = self.data
        entry, following = struct.unpack_from(
            "<2I", data, 4 * ((hashed >> 32) * self._shards >> 32)
        )
        first, seed = entry >> 6, 3 * (entry & 63)
        wanted = _mix(hashed, seed + 1)
        start = (wanted >> 32) * (128 * ((following >> 6) - first) - 127) >> 32
        picks = (_mix(hashed, seed + 3) << 64 | _mix(hashed, seed + 2) | 1) << start % 128
        group = first + (start >> 7)
        low, high = 16 * self._word(group), 16 * self._word(group + 1)
        for at in range(0, high - low, 16):
            slots = data[low + at : low + at + 16] + data[high + at : high + at + 16]
            if ((int.from_bytes(slots, "little") & picks).bit_count() ^ wanted) & 1:
                return False
            wanted >>= 1
        return True

    def add(self, hashed: int) -> None:
        raise CannotAddError("a static filter takes no keys: build it again with bf_agg")
