"""Each kind gives the server's answers, false positives included, and the server's bytes."""

import copy
import csv
import math
import pickle
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pytest
from support import DATA, NOON, Server, sealed

from pg_bloomfilter import BloomFilter, CannotAddError, InvalidKeyError, OverfullWarning

ADDABLE = ["blocked", "classic", "counting", "scalable"]
RATES = [0.5, 0.1, 0.01, 1e-3, 1e-6, 1e-9]
MAYBE = "SELECT ARRAY(SELECT i FROM generate_series(-10000, 30000) i WHERE %b::bloomfilter @> i)"


def assert_same_answers(server: Server, ours: BloomFilter) -> None:
    assert [i for i in range(-10000, 30001) if i in ours] == server.value(MAYBE, bytes(ours))


@pytest.mark.parametrize("kind", ADDABLE)
@pytest.mark.parametrize("fpr", RATES)
def test_adding(server: Server, kind: str, fpr: float) -> None:
    empty = f"bf_create({40 if kind == 'scalable' else 3000}, {fpr}, '{kind}')"
    keys = [*range(3000), *[7] * 20]
    ours = server.filter(empty)
    for key in keys:
        ours.add(key)
    assert bytes(ours) == server.bytes(f"bf_add_all({empty}, %s::int[])", keys)
    assert (ours.kind, ours.fpr) == (kind, fpr)
    assert_same_answers(server, ours)


@pytest.mark.parametrize("keys", [1, 200, 16384, 30000])
@pytest.mark.parametrize("fpr", [0.5, 0.01, 1e-9])
def test_static(server: Server, keys: int, fpr: float) -> None:
    built = f"SELECT bf_agg(i, NULL, {fpr}, 'static') FROM generate_series(1, {keys}) i"
    ours = server.filter(built)
    assert_same_answers(server, ours)
    with pytest.raises(CannotAddError, match="static"):
        ours.add(0)


@pytest.mark.parametrize("fpr", [0.5, 0.01, 1e-6])
def test_parquet(server: Server, fpr: float) -> None:
    empty = f"bf_create(3000, {fpr}, 'parquet')"
    ours = server.filter(empty)
    for key in range(3000):
        ours.add(key)
    assert bytes(ours) == server.bytes(f"bf_add_all({empty}, %s::int8[])", [*range(3000)])
    assert_same_answers(server, ours)


@pytest.mark.parametrize("type_name", ["real", "float8"])
@pytest.mark.parametrize("added", [0.0, -0.0, math.nan, 1.5, math.inf])
def test_parquet_floats(server: Server, type_name: str, added: float) -> None:
    held = f"bf_add(bf_create(99, 1e-6, 'parquet'), 0.1::{type_name})"
    ours = server.filter(held)
    ours.add(added)
    assert bytes(ours) == server.bytes(f"bf_add({held}, %s::{type_name})", added)
    for key in (0.0, -0.0, math.nan, 1.5, math.inf, 1e300, 0.1, 0.10000000149011612):
        assert (key in ours) == server.value("SELECT %b::bloomfilter @> %b", bytes(ours), key)


def test_the_first_key_of_a_parquet_filter(server: Server) -> None:
    empty = "bf_create(9, 0.01, 'parquet')"
    ours = server.filter(empty)
    for key in (True, (1, 2), NOON):
        with pytest.raises(InvalidKeyError):
            ours.add(key)
    ours.add(1.5)
    assert bytes(ours) == server.bytes(f"bf_add({empty}, 1.5::float8)")


@pytest.mark.parametrize("origin", ["guava", "parquet"])
def test_filters_of_other_libraries(server: Server, origin: str) -> None:
    with (DATA / origin / "manifest.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["strategy"] != "0"]
    assert len(rows) == 8
    for row in rows:
        data = bytes.fromhex((DATA / origin / row["file"]).read_text())
        ours = server.filter(f"bf_from_{origin}(%b, %s)", data, row["key_type"])
        held, absent = (
            server.value(f"SELECT ARRAY({row[sql]})") for sql in ("keys_sql", "absent_sql")
        )
        assert all(key in ours for key in held)
        assert sum(key in ours for key in absent) == int(row["absent_maybe"])


def test_a_filter_without_layers_gets_its_first(server: Server) -> None:
    ours = server.filter("bf_create()")
    ours.add("a")
    assert bytes(ours) == server.bytes("bf_add(bf_create(), 'a'::text)")


def test_growth_stops_at_the_limit(server: Server) -> None:
    header = bytearray(server.bytes("bf_create()")[:-8])
    header[8:12] = b"\xff" * 4
    ours = BloomFilter.from_bytes(sealed(header))
    with pytest.raises(CannotAddError, match="480 MiB"):
        ours.add(1)
    assert bytes(ours) == sealed(header)


def test_shapeless(server: Server) -> None:
    ours = server.filter("SELECT bf_agg(1) WHERE false")
    assert (ours.kind, ours.key_type, ours.capacity, ours.fpr, 1 in ours) == (*[None] * 4, False)
    with pytest.raises(InvalidKeyError):
        ours.add(())
    assert ours.kind is None
    ours.add(1)
    assert bytes(ours) == server.bytes("bf_add(bf_create(), 1)")


@pytest.mark.parametrize("kind", [*ADDABLE, "parquet"])
def test_create(server: Server, kind: str) -> None:
    for fpr in [*RATES, 0.35, 2**-7, 3.7e-5]:
        for capacity in 1, 2, 53, 1000, 12345, 100_000:
            theirs = server.bytes("bf_create(%s, %s, %s)", capacity, fpr, kind)
            assert bytes(BloomFilter.create(capacity, fpr, kind)) == theirs, (capacity, fpr)


def test_create_with_defaults(server: Server) -> None:
    assert BloomFilter.create() == server.filter("bf_create()")
    assert BloomFilter.create(99) == server.filter("bf_create(99)")
    assert BloomFilter.create(99, kind="Classic") == server.filter("bf_create(99, 0.01, 'classic')")


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ((0,), "capacity must"),
        ((10**400,), "capacity must"),
        ((9, 0), "fpr must"),
        ((9, math.nan), "fpr must"),
        ((9, 0.01, "static"), "kind must"),
        ((None, 0.001), "need a capacity"),
        ((10**9,), "480 MiB"),
        ((2 * 10**8, 0.01, "parquet"), "128 MiB"),
    ],
)
def test_create_refuses(arguments: tuple[Any, ...], problem: str) -> None:
    with pytest.raises(ValueError, match=problem):
        BloomFilter.create(*arguments)


@pytest.mark.parametrize("kind", ["blocked", "classic", "counting"])
def test_an_overfull_filter_warns_once(server: Server, kind: str) -> None:
    ours = server.filter(f"bf_create(1000, 0.01, '{kind}')")
    for key in range(1000):
        ours.add(key)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for key in range(1000, 1400):
            ours.add(key)
    assert [warning.category for warning in caught] == [OverfullWarning]


def test_copies_are_independent(server: Server) -> None:
    data = bytearray(server.bytes("bf_create(9)"))
    ours = BloomFilter.from_bytes(data)
    copies = [copy.copy(ours), copy.deepcopy(ours), pickle.loads(pickle.dumps(ours))]
    ours.add(1)
    assert copies == [BloomFilter.from_bytes(data)] * 3
    assert ours not in copies


def test_threads_lose_no_key(server: Server) -> None:
    ours = server.filter("bf_create(1, 0.01, 'scalable')")
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(ours.add, range(8000)))
    sys.setswitchinterval(interval)
    assert (
        server.value(
            "SELECT cardinality(bf_screen(%b::bloomfilter, %s::int[]))", bytes(ours), [*range(8000)]
        )
        == 8000
    )
