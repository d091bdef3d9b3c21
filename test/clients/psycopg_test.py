"""Bound parameters and results through psycopg 3, in text and in binary."""

import datetime
import decimal
import ipaddress
import unittest
import uuid

import psycopg

KEYS = [
    (7, "7::int8", 8),
    (2**40, "1099511627776.0", 0),
    (decimal.Decimal("2.50"), "2.5", decimal.Decimal(25)),
    (1.5, "1.5::float4", 2.5),
    ("café", "'café'", "cafe"),
    (b"\x00\xff", r"'\x00ff'::bytea", b"\x00"),
    (uuid.UUID(int=1), "'00000000-0000-0000-0000-000000000001'::uuid", uuid.UUID(int=2)),
    (str(uuid.UUID(int=1)), "'00000000000000000000000000000001'::uuid", "f" * 32),
    (datetime.date(2024, 2, 29), "date '2024-02-29'", datetime.date(2024, 3, 1)),
    (datetime.timedelta(hours=24), "interval '1 day'", datetime.timedelta(0)),
    (ipaddress.ip_address("::1"), "inet '::1'", ipaddress.ip_address("::2")),
]


class Psycopg(unittest.TestCase):
    def setUp(self):
        self.connection = psycopg.connect(autocommit=True)
        self.addCleanup(self.connection.close)

    def row(self, query, *parameters, binary=False):
        return self.connection.execute(query, parameters, binary=binary).fetchone()

    def test_keys(self):
        for key, literal, other in KEYS:
            for mark in ("%t", "%b"):
                with self.subTest(key=key, mark=mark):
                    query = f"""SELECT f @> {mark}, bf_contains(f, {mark})
                                FROM bf_add(bf_create(9, 1e-6), {literal}) f"""
                    self.assertEqual(self.row(query, key, other), (True, False))

    def test_arrays(self):
        for mark in ("%t", "%b"):
            query = f"SELECT bf_screen(bf_add_all(bf_create(), {mark}::int8[]), {mark}::int8[])"
            self.assertEqual(self.row(query, [1, 2, 3], [3, 4, None, 1]), ([3, 1],))

    def test_filters(self):
        build = "SELECT bf_agg(i) FROM generate_series(1, 100000) i"
        (text,) = self.row(build)
        (binary,) = self.row(build, binary=True)
        self.assertEqual(bytes.fromhex(text[2:]), binary)
        self.assertEqual(self.row("SELECT bf_contains(%t, 5)", text), (True,))
        self.assertEqual(self.row("SELECT %b::bloomfilter @> 5", binary), (True,))
        with self.assertRaises(psycopg.errors.InvalidBinaryRepresentation):
            self.row("SELECT %b::bloomfilter", binary[:-1])
        with self.assertRaises(psycopg.errors.DatatypeMismatch):
            self.row("SELECT bf_contains(%t, %b)", text, 1.5)

    def test_declared_type_reads_an_untyped_first_key(self):
        declared = "SELECT (bf_info(bf_add(bf_create(9)::bloomfilter(bigint), %s))).key_type"
        self.assertEqual(self.row(declared, "7"), ("exact number",))
        self.assertEqual(self.row(declared.replace("::bloomfilter(bigint)", ""), "7"), ("text",))

        key = uuid.UUID(int=1)
        self.connection.execute("CREATE TEMP TABLE seen (f bloomfilter(uuid) DEFAULT bf_create(9))")
        self.connection.execute("INSERT INTO seen DEFAULT VALUES")
        self.connection.execute("UPDATE seen SET f = bf_add(f, %s)", [key.hex])
        self.assertEqual(self.row("SELECT f @> %b FROM seen", key), (True,))

    def test_declared_type_meets_parameters_and_copy(self):
        self.connection.execute("CREATE TEMP TABLE seen (f bloomfilter(uuid))")

        def insert(value):
            mark = "%b::bloomfilter" if isinstance(value, bytes) else "%t"
            self.connection.execute(f"INSERT INTO seen VALUES ({mark})", [value])

        def copy(value):
            binary = "(FORMAT binary)" if isinstance(value, bytes) else ""
            with self.connection.cursor().copy(f"COPY seen FROM STDIN {binary}") as rows:
                rows.write_row([value])

        for binary in (False, True):
            empty, numbers = self.row("SELECT bf_create(9), bf_agg(1)", binary=binary)
            for put in (insert, copy):
                put(empty)
                with self.assertRaises(psycopg.errors.DatatypeMismatch):
                    put(numbers)
        query = "SELECT array_agg((bf_info(f)).key_type) FROM seen"
        self.assertEqual(self.row(query), (["uuid"] * 4,))

    def test_prepared_queries_on_an_index(self):
        self.connection.execute("""CREATE TEMP TABLE t AS SELECT 2::int8 AS k;
                                   CREATE INDEX t_bf ON t USING bloomfilter (k)""")
        for key in [1, 2] * 10:
            query = "SELECT count(*), bf_index_contains(%t, %b) FROM t WHERE k = %b"
            self.assertEqual(self.row(query, "t_bf", key, key), (key - 1, key == 2))


unittest.main()
