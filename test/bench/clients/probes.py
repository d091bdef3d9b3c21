"""Prints a row of the table "rounds" for each round."""

import random
from time import perf_counter

import psycopg
from pg_bloomfilter import BloomFilter

ROUNDS, PROBES, QUERIES = 11, 50_000, 1000
FETCH = "SELECT f::bytea FROM filters WHERE n = %s"

with (
    psycopg.connect(autocommit=True) as connection,
    connection.cursor(binary=True) as cursor,
):
    for n, key_type in cursor.execute("SELECT n, key_type FROM filters").fetchall():
        query = f"SELECT bf_contains(f, %s::{key_type}) FROM filters WHERE n = {n}"
        for _ in range(ROUNDS):
            keys = [random.getrandbits(63) | 1 for _ in range(PROBES)]
            if key_type == "text":
                keys = [f"other{key % 10**9}@example.com" for key in keys]

            start = perf_counter()
            copy = BloomFilter.from_bytes(cursor.execute(FETCH, [n]).fetchone()[0])
            fetched = perf_counter()
            ours = [key in copy for key in keys]
            probed = perf_counter()
            theirs = [
                cursor.execute(query, [k], prepare=True).fetchone()[0]
                for k in keys[:QUERIES]
            ]
            queried = perf_counter()

            assert ours[:QUERIES] == theirs
            rates = PROBES / (probed - fetched), QUERIES / (queried - probed)
            print("Python", n, *rates, 1000 * (fetched - start), sep="\t")
