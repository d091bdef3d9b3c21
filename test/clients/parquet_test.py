"""Filters in files that pyarrow and DuckDB write, and the recipe of docs/parquet.md."""

import re
import runpy
import tempfile
import unittest
import uuid
from pathlib import Path

import duckdb
import psycopg
import pyarrow
import pyarrow.parquet

KEYS = 3000
NUMBERS = range(-KEYS // 2, KEYS // 2)

# The key type, the column's type in Arrow and in DuckDB, and the keys.
COLUMNS = [
    ("integer", pyarrow.int8(), "TINYINT", list(range(-128, 128))),
    ("integer", pyarrow.int16(), "SMALLINT", list(NUMBERS)),
    ("integer", pyarrow.int32(), "INTEGER", [i * 1000003 for i in NUMBERS]),
    ("bigint", pyarrow.int64(), "BIGINT", [i * 10**15 + 1 for i in NUMBERS]),
    ("real", pyarrow.float32(), "FLOAT", [i / 8 for i in NUMBERS]),
    ("float8", pyarrow.float64(), "DOUBLE", [i / 7 for i in NUMBERS]),
    ("text", pyarrow.string(), "VARCHAR", ["é" * (i % 40) + str(i) for i in NUMBERS]),
    ("bytea", pyarrow.binary(), "BLOB", [b"\0\xff" + str(i).encode() for i in NUMBERS]),
    ("uuid", pyarrow.uuid(), "UUID", [uuid.uuid5(uuid.NAMESPACE_OID, str(i)) for i in NUMBERS]),
]

database = psycopg.connect(autocommit=True, client_encoding="UTF8")


def value(query, *parameters):
    return database.execute(query, parameters).fetchone()[0]


def write_with_pyarrow(path, arrow_type, keys):
    column = [key.bytes if isinstance(key, uuid.UUID) else key for key in keys]
    table = pyarrow.table({"k": pyarrow.array(column, arrow_type)})
    options = {"k": {"ndv": len(keys), "fpp": 0.01}}
    pyarrow.parquet.write_table(table, path, bloom_filter_options=options)


def write_with_duckdb(path, duckdb_type, keys):
    # It writes a filter only for a column with enough repeats to get a dictionary.
    rows = f"SELECT k FROM (SELECT unnest($1::{duckdb_type}[]) AS k), range(30)"
    duckdb.execute(f"COPY ({rows}) TO '{path}'", [keys])


def filter_bytes(path):
    column = pyarrow.parquet.read_metadata(path).row_group(0).column(0)
    start = column.bloom_filter_offset
    return Path(path).read_bytes()[start : start + column.bloom_filter_length]


def thrift_integer(number):
    zigzag, encoded = 2 * number, b""
    while zigzag >= 128:
        zigzag, encoded = zigzag >> 7, encoded + bytes([zigzag & 127 | 128])
    return encoded + bytes([zigzag])


def forget_filter_lengths(path):
    """Makes the file look like an old writer's: Thrift skips a field that has the wrong type."""
    data = Path(path).read_bytes()
    metadata = pyarrow.parquet.read_metadata(path)
    for group in range(metadata.num_row_groups):
        column = metadata.row_group(group).column(0)
        offset = thrift_integer(column.bloom_filter_offset)
        length = thrift_integer(column.bloom_filter_length)
        data = data.replace(offset + b"\x15" + length, offset + b"\x16" + length)
    Path(path).write_bytes(data)
    assert not pyarrow.parquet.read_metadata(path).row_group(0).column(0).bloom_filter_length


def emptied(data):
    bitset = len(data) // 32 * 32
    return data[:-bitset] + bytes(bitset)


class Parquet(unittest.TestCase):
    def setUp(self):
        self.directory = self.enterContext(tempfile.TemporaryDirectory())
        self.path = f"{self.directory}/keys.parquet"

    def check_file(self, key_type, keys):
        data = filter_bytes(self.path)
        imported = f"bf_from_parquet(%s, '{key_type}')"
        array = f"%s::{key_type}[]"
        found = value(f"SELECT cardinality(bf_screen({imported}, {array}))", data, keys)
        self.assertEqual(found, len(keys))
        self.assertLess(value(f"SELECT current_fpr FROM bf_info({imported})", data), 0.02)
        refilled = f"SELECT bf_to_parquet(bf_add_all({imported}, {array}))"
        self.assertEqual(value(refilled, emptied(data), keys), data)

    def test_pyarrow(self):
        for key_type, arrow_type, _, keys in COLUMNS:
            with self.subTest(arrow_type):
                write_with_pyarrow(self.path, arrow_type, keys)
                self.check_file(key_type, keys)
                built = "SELECT bf_to_parquet(bf_agg(k, NULL, 0.01, 'parquet'))"
                ours = value(f"{built} FROM unnest(%s::{key_type}[]) k", keys)
                self.assertEqual(ours, filter_bytes(self.path))

    def test_duckdb(self):
        for key_type, _, duckdb_type, keys in COLUMNS:
            with self.subTest(duckdb_type):
                write_with_duckdb(self.path, duckdb_type, keys)
                self.check_file(key_type, keys)

    def test_duckdb_answers_alike(self):
        write_with_duckdb(self.path, "BIGINT", list(range(KEYS)))
        asked = list(range(KEYS - 100, KEYS + 900))
        probe = "SELECT bloom_filter_excludes FROM parquet_bloom_probe($1, 'k', $2::BIGINT)"
        theirs = [k for k in asked if not duckdb.execute(probe, [self.path, k]).fetchone()[0]]
        screen = "SELECT bf_screen(bf_from_parquet(%s, 'bigint'), %s::bigint[])"
        self.assertEqual(value(screen, filter_bytes(self.path), asked), theirs)

    def test_zeros_and_nan(self):
        for key_type, arrow_type, _, _ in COLUMNS[4:6]:
            write_with_pyarrow(self.path, arrow_type, [-0.0, -float("nan")])
            screen = f"bf_screen(bf_from_parquet(%s, '{key_type}'), '{{0,NaN,1}}'::{key_type}[])"
            self.assertEqual(value(f"SELECT {screen}::text", filter_bytes(self.path)), "{0,NaN}")

    def test_conversions_that_the_page_gives(self):
        write_with_pyarrow(self.path, pyarrow.date32(), [value("SELECT date '2024-02-29'")])
        contains = "SELECT bf_from_parquet(%s, 'integer') @> "
        day = "(date '2024-02-29' - date '1970-01-01')"
        self.assertTrue(value(contains + day, filter_bytes(self.path)))
        write_with_pyarrow(self.path, pyarrow.uint32(), [2**32 - 5])
        self.assertTrue(value(contains + "(-5)", filter_bytes(self.path)))


class Recipe(unittest.TestCase):
    def setUp(self):
        self.directory = self.enterContext(tempfile.TemporaryDirectory())
        self.path = f"{self.directory}/orders.parquet"
        page = Path("docs/parquet.md").read_text(encoding="utf-8")
        code = dict(re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
        script = Path(self.directory, "recipe.py")
        script.write_text(code["python"], encoding="utf-8")
        self.register = runpy.run_path(str(script))["register"]
        self.enterContext(database.transaction(force_rollback=True))
        database.execute(code["sql"])

    def write(self, columns, filtered=("order_id",)):
        options = {path: {"ndv": 50, "fpp": 1e-6} for path in filtered}
        pyarrow.parquet.write_table(
            pyarrow.table(columns),
            self.path,
            row_group_size=50,
            bloom_filter_options=options,
            store_decimal_as_integer=True,
        )

    def groups_of(self, ids):
        database.execute("TRUNCATE lake")
        self.register(database, self.path)
        query = "SELECT ARRAY(SELECT row_group FROM groups_to_open(%s) ORDER BY 1)"
        return [value(query, key) for key in ids]

    def assert_finds_each_id_in_its_group(self):
        self.assertEqual(self.groups_of(range(101)), [[0]] * 50 + [[1]] * 50 + [[]])

    def test_integers_of_each_width(self):
        for arrow_type in pyarrow.int8(), pyarrow.int16(), pyarrow.int32(), pyarrow.int64():
            with self.subTest(arrow_type):
                self.write({"note": ["x"] * 100, "order_id": pyarrow.array(range(100), arrow_type)})
                self.assert_finds_each_id_in_its_group()

    def test_an_earlier_nested_field_of_the_same_name(self):
        columns = {"refund": [{"order_id": -i} for i in range(100)], "order_id": range(100)}
        self.write(columns, ["refund.order_id", "order_id"])
        self.assert_finds_each_id_in_its_group()

    def test_no_recorded_length(self):
        self.write({"order_id": range(100)})
        forget_filter_lengths(self.path)
        self.assert_finds_each_id_in_its_group()

    def test_a_file_without_filters_is_opened(self):
        self.write({"order_id": range(100)}, filtered=[])
        self.assertEqual(self.groups_of([-1]), [[0, 1]])

    def test_ids_that_are_stored_as_other_numbers_are_not_lost(self):
        for arrow_type, key in [
            (pyarrow.uint32(), 2**32 - 5),
            (pyarrow.decimal128(9, 2), 7),
            (pyarrow.float64(), 7),
        ]:
            with self.subTest(arrow_type):
                self.write({"order_id": pyarrow.array([key], arrow_type)})
                self.assertEqual(self.groups_of([key]), [[0]])


unittest.main()
