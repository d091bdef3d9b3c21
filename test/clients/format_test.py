"""A reader that follows docs/format.md and shares no code with the extension."""

import csv
import ctypes
import struct
import unittest

library = ctypes.CDLL("libxxhash.so.0")
library.XXH3_64bits.restype = ctypes.c_uint64
CLASSIC, COUNTING = 2, 3


def xxh3(data):
    return library.XXH3_64bits(data, ctypes.c_size_t(len(data)))


def cells(key, blocks, shift, hashes):
    h = xxh3(key)
    for i in range(hashes):
        salt = xxh3(bytes([i]))
        mixed = (h % 2**32 * (salt % 2**32 | 1) + (h >> 32) * (salt >> 32 | 1)) % 2**32
        yield (h * blocks >> 64 << shift) + (mixed >> 32 - shift)


def contains(value, key):
    magic, version, kind, _, fields, layers = struct.unpack_from("<2s5B", value)
    assert (magic, version) == (b"BF", 1)
    assert struct.unpack("<Q", value[-8:]) == (xxh3(value[:-8]),)
    width = 4 if kind == COUNTING else 1
    start = 32 + fields + 24 * layers
    for layer in range(layers):
        blocks, shift, hashes = struct.unpack_from("<IBB", value, 32 + fields + 24 * layer)
        end = start + (blocks << shift) * width // 8
        data = int.from_bytes(value[start:end], "little")
        if all((data >> c * width) % 2**width for c in cells(key, blocks, shift, hashes)):
            return True
        start = end
    return False


class Format(unittest.TestCase):
    def test_golden_values(self):
        with open("test/data/golden.tsv", encoding="utf-8") as file:
            rows = list(csv.DictReader(file, delimiter="\t"))
        self.assertGreater(len(rows), 80)
        for row in rows:
            value, key = bytes.fromhex(row["stored"]), bytes.fromhex(row["key_bytes"])
            if value[3] != CLASSIC:
                self.assertTrue(contains(value, key), row["key_sql"])
                self.assertFalse(contains(value, key + b"?"), row["key_sql"])


unittest.main()
