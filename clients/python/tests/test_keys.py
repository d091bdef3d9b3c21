"""Native keys meet as in SQL, and a key in doubt is an error."""

import math
import random
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from ipaddress import IPv6Interface
from typing import Any
from uuid import UUID

import pytest
from support import A_UUID, NATIVE_KEYS, NOON, Server

from pg_bloomfilter import InvalidKeyError, Key

AN_INTEGER_FILTER = "bf_from_guava(bf_to_guava(bf_create_classic(128, 3)), 'integer')"

EQUAL: list[tuple[str, list[Key]]] = [
    ("7", [7, Decimal("7.00"), Decimal("0.7e1"), "7", " +007.0\n", "70E-1", "7."]),
    ("0", [0, Decimal("-0.0"), Decimal("0e999999"), "-.0"]),
    ("-0.001", [Decimal("-1e-3"), "-.0010"]),
    ("9223372036854775807", [2**63 - 1, Decimal(2**63 - 1)]),
    ("-9223372036854775809", [-(2**63) - 1, "-9223372036854775809.0"]),
    ("1e5000", [10**5000, Decimal("1e5000")]),
    ("0." + "123456789" * 9, [Decimal("0." + "123456789" * 9)]),
    ("'NaN'::numeric", [Decimal("NaN"), Decimal("-sNaN"), "nan"]),
    ("'-Infinity'::numeric", [Decimal("-Infinity"), "-INF"]),
    ("0::float8", [0.0, -0.0]),
    ("'NaN'::real", [math.nan, -math.nan]),
    ("''::text", [""]),
    ("'ab'::char(5)", ["ab", "ab       "]),
    (r"'\x00ff'::bytea", [bytearray(b"\0\xff"), memoryview(b"\0?\xff")[::2]]),
    (f"'{A_UUID}'::uuid", [A_UUID.upper(), A_UUID.replace("-", ""), "{" + A_UUID + "}"]),
    ("date 'infinity'", [math.inf]),
    ("timestamp '-infinity'", [-math.inf]),
    ("timestamptz 'infinity'", [math.inf]),
    ("interval '1 year'", [timedelta(days=360)]),
    ("inet '10.0.0.1'", ["10.0.0.1", "10.0.0.1/32"]),
    ("inet '::ffff:1.2.3.4/96'", ["::FFFF:102:304/96"]),
    ("(7, NULL::date, 'a'::char(2))", [(7, None, "a"), ("7.0", None, "a ")]),
    ("(1, NULL::citext)", [(1, None)]),
    ("ROW(7)", [(7,)]),
]

REFUSED: list[tuple[str, list[Any]]] = [
    ("7", [None, 7.0, True, "seven", "", "0x7", "0_7", "٧", "1e999999", b"7", (7,), [7]]),
    ("7::float8", [7, Decimal(7), "7"]),
    ("'7'::text", [7, b"7", "\ud800", UUID(A_UUID)]),
    ("'abc'::citext", ["abc"]),
    ("(1, 'abc'::citext)", [(1, "abc")]),
    (r"'\x61'::bytea", ["a", "61", r"\x61", 1]),
    (f"'{A_UUID}'::uuid", [A_UUID[1:], "{" + A_UUID, A_UUID + "\n", UUID(A_UUID).bytes]),
    ("true", [1, "true"]),
    ("date 'infinity'", [date.max, date.min, NOON, "2024-02-29", 1.0]),
    ("time '12:00'", [time(12, tzinfo=timezone.utc), "12:00"]),
    ("timestamp 'infinity'", [NOON.astimezone(), NOON.date(), datetime.max]),  # noqa: DTZ901
    ("timestamptz 'epoch'", [NOON, datetime.max.replace(tzinfo=timezone.utc)]),
    ("interval '1 day'", [1, "1 day"]),
    ("inet '10.0.0.1'", ["10.0.0", "10.0.0.1/33", "fe80::1%eth0", 167772161]),
    ("(7, 'x'::text)", [7, (7,), (7, "x", 1), ("x", 7), (7, ("x",))]),
]

RANDOM: dict[str, Callable[[random.Random], Key]] = {
    "int8": lambda r: r.getrandbits(r.randrange(64)) * r.choice([1, -1]),
    "numeric": lambda r: Decimal(r.randrange(-(10**20), 10**20)).scaleb(r.randrange(-25, 5)),
    "float8": lambda r: math.ldexp(r.uniform(-1, 1), r.randrange(-1070, 1020)),
    "text": lambda r: "".join(r.choices("aZ é日😀", k=r.randrange(300))),
    "bytea": lambda r: r.randbytes(r.randrange(300)),
    "date": lambda r: date.fromordinal(r.randrange(2, 3_652_059)),
    "timestamp": lambda r: NOON + timedelta(microseconds=r.randrange(-(2**55), 2**57)),
    "interval": lambda r: timedelta(microseconds=r.randrange(-(2**55), 2**55)),
    "inet": lambda r: IPv6Interface((r.getrandbits(128), r.randrange(129))),
}


@pytest.mark.parametrize(("key", "sql"), NATIVE_KEYS)
def test_a_first_key_gives_the_class(server: Server, key: Key, sql: str) -> None:
    ours = server.filter("bf_create(9, 1e-9)")
    assert key not in ours
    ours.add(key)
    assert key in ours
    assert bytes(ours) == bytes(server.holding(sql))
    assert ours.key_type == server.value("SELECT (bf_info(%s::bloomfilter)).key_type", bytes(ours))


@pytest.mark.parametrize(("sql", "keys"), EQUAL, ids=[sql[:30] for sql, _ in EQUAL])
def test_equal_keys_meet(server: Server, sql: str, keys: list[Key]) -> None:
    held = server.holding(sql)
    assert [key in held for key in keys] == [True] * len(keys)


@pytest.mark.parametrize(("sql", "keys"), REFUSED)
def test_a_key_in_doubt_is_refused(server: Server, sql: str, keys: list[Any]) -> None:
    held = server.holding(sql)
    for key in keys:
        with pytest.raises(InvalidKeyError):
            _ = key in held
        if key is not None:
            with pytest.raises(InvalidKeyError):
                held.add(key)
    assert held == server.holding(sql)


@pytest.mark.parametrize("key", [(), (1,) * 256, (1, None), (1, (2,)), [1], "\ud800", object()])
def test_a_refused_first_key_leaves_no_class(server: Server, key: Any) -> None:
    empty = server.filter("bf_create()")
    with pytest.raises(InvalidKeyError):
        empty.add(key)
    empty.add(None)
    assert bytes(empty) == server.bytes("bf_create()")


@pytest.mark.parametrize("type_name", RANDOM)
@pytest.mark.parametrize("kind", ["blocked", "classic"])
def test_random_keys(server: Server, type_name: str, kind: str) -> None:
    generator = random.Random(type_name)
    keys = [RANDOM[type_name](generator) for _ in range(500)]
    empty = f"bf_create(500, 0.01, '{kind}')"
    ours = server.filter(empty)
    for key in keys:
        ours.add(key)
    assert bytes(ours) == server.bytes(f"bf_add_all({empty}, %b::{type_name}[])", keys)


def test_integers_of_32_bits(server: Server) -> None:
    ours = server.filter(AN_INTEGER_FILTER)
    ours.add(Decimal(-(2**31)))
    assert bytes(ours) == server.bytes(f"bf_add({AN_INTEGER_FILTER}, -2147483648)")
    for key in (2**31, Decimal("0.5")):
        assert key not in ours
        with pytest.raises(InvalidKeyError):
            ours.add(key)
