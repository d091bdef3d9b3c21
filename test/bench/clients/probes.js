// Prints a row of the table "rounds" for each round.
import assert from "node:assert/strict";

import pg from "pg";
import { BloomFilter } from "pg-bloomfilter";

const [ROUNDS, PROBES, QUERIES] = [11, 100_000, 1000];
const random = (limit) => Math.floor(Math.random() * limit);
const makeKey = {
  bigint: () => (BigInt(random(2 ** 31)) << 32n) | BigInt(random(2 ** 32)) | 1n,
  text: () => `other${random(1e9)}@example.com`,
};

const client = new pg.Client();
await client.connect();
for (const { n, key_type } of (await client.query("SELECT n, key_type FROM filters")).rows) {
  const text = `SELECT bf_contains(f, $1::${key_type}) FROM filters WHERE n = ${n}`;
  for (let round = 0; round < ROUNDS; round++) {
    const keys = Array.from({ length: PROBES }, makeKey[key_type]);

    const start = performance.now();
    const { rows } = await client.query("SELECT f::bytea FROM filters WHERE n = $1", [n]);
    const copy = await BloomFilter.fromBytes(rows[0].f);
    const fetched = performance.now();
    const ours = keys.map((key) => copy.has(key));
    const probed = performance.now();
    const theirs = [];
    for (const key of keys.slice(0, QUERIES)) {
      theirs.push(
        (await client.query({ name: `probe${n}`, text, values: [key] })).rows[0].bf_contains,
      );
    }
    const queried = performance.now();

    assert.deepEqual(ours.slice(0, QUERIES), theirs);
    const rates = [(1000 * PROBES) / (probed - fetched), (1000 * QUERIES) / (queried - probed)];
    console.log(["Node", n, ...rates, fetched - start].join("\t"));
  }
}
await client.end();
