import struct
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from ipaddress import ip_address, ip_interface, ip_network
from pathlib import Path
from typing import Any
from uuid import UUID

import psycopg
from xxhash import xxh3_64_intdigest

from pg_bloomfilter import BloomFilter, Key

DATA = Path(__file__).parents[3] / "test" / "data"
A_UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
NOON = datetime.fromisoformat("2024-02-29 12:00:00.000001")

# A key of each native type, and the same in SQL.
NATIVE_KEYS: list[tuple[Key, str]] = [
    (-7, "-7::int2"),
    (-(2**63), "-9223372036854775808"),
    (2**63, "9223372036854775808"),
    (Decimal("2.50"), "2.5"),
    (1.5, "1.5::real"),
    ("café 100% 😀", "'café 100% 😀'::varchar"),
    (b"a\\\\b\x00", r"'\x615c5c6200'::bytea"),
    (UUID(A_UUID), f"'{A_UUID}'::uuid"),
    (True, "true"),
    (date(1999, 12, 31), "date '1999-12-31'"),
    (time(23, 59, 59, 999999), "time '23:59:59.999999'"),
    (NOON, "timestamp '2024-02-29 12:00:00.000001'"),
    (
        NOON.replace(tzinfo=timezone(timedelta(hours=2))),
        "timestamptz '2024-02-29 10:00:00.000001Z'",
    ),
    (timedelta(days=30, hours=-1), "interval '1 mon -1 hour'"),
    (ip_address("::1"), "inet '::1'"),
    (ip_interface("10.0.0.1/8"), "inet '10.0.0.1/8'"),
    (ip_network("10.0.0.0/8"), "cidr '10/8'"),
    ((7, "x", UUID(A_UUID)), f"(7, 'x'::text, '{A_UUID}'::uuid)"),
]


def sealed(body: bytes | bytearray) -> bytes:
    return bytes(body) + struct.pack("<Q", xxh3_64_intdigest(bytes(body)))


class Server:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self.connection = connection

    def value(self, query: str, *parameters: object) -> Any:
        (row,) = self.connection.execute(query, parameters or None).fetchall()
        return row[0]

    def bytes(self, expression: str, *parameters: object) -> Any:
        return self.value(f"SELECT ({expression})::bytea", *parameters)

    def filter(self, expression: str, *parameters: object) -> BloomFilter:
        return BloomFilter.from_bytes(self.bytes(expression, *parameters))

    def holding(self, key_sql: str) -> BloomFilter:
        return self.filter(f"bf_add(bf_create(9, 1e-9), {key_sql})")
