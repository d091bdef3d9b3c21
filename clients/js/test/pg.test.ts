import assert from "node:assert/strict";
import { test } from "node:test";

import pg from "pg";
import { BloomFilter, type Key } from "pg-bloomfilter";
import { registerBloomFilter } from "pg-bloomfilter/pg";

import { pool, world } from "./server.js";
import { holding, same } from "./support.js";

test("filters pass both ways, also in arrays", async (context) => {
  const client = new pg.Client();
  await client.connect();
  context.after(() => client.end());
  await registerBloomFilter(client);
  const held = await holding(world, "7");
  const { rows } = await client.query<[BloomFilter, boolean, (BloomFilter | null)[][], null]>({
    text: "SELECT $1::bloomfilter, bf_contains($1, 7), $2::bloomfilter[], NULL::bloomfilter",
    values: [held, [[held, null]]],
    rowMode: "array",
  });
  same(rows, [[held, true, [[held, null]], null]]);
  assert.ok(rows[0][0] instanceof BloomFilter && rows[0][2][0][0] instanceof BloomFilter);
});

test("a key that pg returns is found", async () => {
  const keys = [
    ...["7", "9223372036854775807", "2.50", "0.1::float8", "'a'::char(3)", "gen_random_uuid()"],
    ...["sha256('a')", "true", "'12:00:00.5'::time", "now()::timestamptz(3)", "'::1/64'::inet"],
    ...["'-1 year 2 days -03:04:05.000678'::interval", "'0'::interval", "'infinity'::date"],
  ];
  for (const key of keys) {
    const query = `SELECT bf_agg(k, 9, 1e-9)::bytea AS bytes, k FROM (SELECT ${key}) t (k) GROUP BY k`;
    const [{ bytes, k }] = (await pool.query<{ bytes: Buffer; k: Key }>(query)).rows;
    assert.ok((await BloomFilter.fromBytes(bytes)).has(k), key);
  }
});

test("a missing extension is named", async (context) => {
  const client = new pg.Client({ database: "template1" });
  await client.connect();
  context.after(() => client.end());
  await assert.rejects(registerBloomFilter(client), /CREATE EXTENSION/);
});
