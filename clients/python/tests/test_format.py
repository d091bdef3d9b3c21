"""Golden values, and damaged ones."""

import csv
import struct
from datetime import timedelta, timezone
from decimal import Decimal
from ipaddress import ip_address
from typing import Any
from uuid import UUID

import pytest
from support import DATA, NOON, Server, sealed

from pg_bloomfilter import BloomFilter, InvalidFilterError, InvalidKeyError

EPOCH = NOON.replace(2000, 1, 1, 0, 0, 0, 0)
with (DATA / "golden.tsv").open(encoding="utf-8") as file:
    GOLDEN = list(csv.DictReader(file, delimiter="\t"))

SAMPLES = [
    "SELECT bf_agg(1) WHERE false",
    "bf_create()",
    "bf_create(1, 0.5)",
    "bf_add(bf_create(1, 0.5), (1, 'a'::citext))",
    "bf_add(bf_create_classic(64, 1), 1)",
    "bf_add(bf_create(1, 0.5, 'counting'), 1)",
    "bf_add_all(bf_create(1, 0.1, 'scalable'), ARRAY(SELECT generate_series(1, 99)))",
    "bf_add(bf_create(1, 0.5, 'parquet'), 1)",
    "SELECT bf_agg(i, NULL, 0.1, 'static') FROM generate_series(1, 99) i",
    "SELECT bf_agg(NULL::int, NULL, 0.1, 'static')",
]


def native(key_class: int, data: bytes, fields: bytes = b"") -> Any:
    """The key that has these bytes."""
    number = int.from_bytes(data, "little", signed=True)
    match key_class:
        case 1 | 15:
            return number if len(data) in (4, 8) else Decimal(data.decode())
        case 2 | 17 | 18:
            return struct.unpack("<f" if key_class == 17 else "<d", data)[0]
        case 3 | 4 | 5:
            return data.decode()
        case 6:
            return data
        case 7:
            return UUID(bytes=data)
        case 8:
            return bool(number)
        case 9:
            return EPOCH.date() + timedelta(days=number)
        case 10:
            return (EPOCH + timedelta(microseconds=number)).time()
        case 11 | 12:
            moment = EPOCH + timedelta(microseconds=number)
            return moment.replace(tzinfo=timezone.utc if key_class == 12 else None)
        case 13:
            days, microseconds = struct.unpack("<qq", data)
            return timedelta(days, 0, microseconds)
        case 14:
            return f"{ip_address(data[2:])}/{data[1]}"
    row = []
    for field in fields:
        (length,), data = struct.unpack_from("<i", data), data[4:]
        row.append(None if length < 0 else native(field, data[:length]))
        data = data[max(length, 0) :]
    return tuple(row)


@pytest.mark.parametrize("row", GOLDEN, ids=lambda row: f"{row['filter_sql']}, {row['key_sql']}")
def test_golden_values(server: Server, row: dict[str, str]) -> None:
    stored = bytes.fromhex(row["stored"])
    fields = stored[32 : 32 + stored[5]]
    key = native(stored[4], bytes.fromhex(row["key_bytes"]), fields)
    golden = BloomFilter.from_bytes(stored)
    assert bytes(golden) == stored
    if golden.key_type == "case-blind text":
        with pytest.raises(InvalidKeyError, match="citext"):
            _ = key in golden
        return
    assert key in golden
    if golden.kind == "static":
        return

    # The class is given beforehand, since no native key stands for char(n) or a NULL date.
    before = server.bytes(row["filter_sql"])
    ours = BloomFilter.from_bytes(
        sealed(before[:4] + stored[4:6] + before[6:32] + fields + before[32:-8])
    )
    ours.add(key)
    assert bytes(ours) == stored


def test_values_of_release_1_0() -> None:
    lines = (DATA / "1.0" / "values.tsv").read_text().splitlines()
    assert len(lines) == 5
    for line in lines:
        released = BloomFilter.from_text(line.split("\t")[1][1:])
        assert all(f"user{i}" in released for i in range(1, 1001))


def accepts(data: bytes) -> bool:
    try:
        assert bytes(BloomFilter.from_bytes(data)) == data
    except InvalidFilterError:
        return False
    return True


@pytest.mark.parametrize("sample", SAMPLES)
def test_damage_is_refused(server: Server, sample: str) -> None:
    data = server.bytes(sample)
    number = int.from_bytes(data, "little")
    flipped = [(number ^ 1 << bit).to_bytes(len(data), "little") for bit in range(8 * len(data))]
    cut = [data[:length] for length in range(len(data))]
    resealed = [sealed(part) for part in cut if part != data[:-8]]
    assert accepts(data)
    assert not any(map(accepts, [*flipped, *cut, *resealed, data + b"\0"]))


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_header_is_judged_as_the_server_does(server: Server, sample: str) -> None:
    body = server.bytes(sample)[:-8]
    changes = [
        (at, byte)
        for at in range(min(len(body), 90))
        for byte in (*range(21), 48, 49, 64, 128, 255)
    ]
    values = [sealed(body[:at] + bytes([byte]) + body[at + 1 :]) for at, byte in changes]
    verdicts = server.value("SELECT ARRAY(SELECT is_filter(unnest(%b::bytea[])))", values)
    judged = zip(changes, values, verdicts, strict=True)
    assert [change for change, value, verdict in judged if accepts(value) != verdict] == []


@pytest.mark.parametrize("text", ["", "4246", r"\x4", r"\xzz", r"\xé", r"\x"])
def test_bad_text_is_refused(text: str) -> None:
    with pytest.raises(InvalidFilterError):
        BloomFilter.from_text(text)
