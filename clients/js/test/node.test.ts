import assert from "node:assert/strict";
import { test } from "node:test";

import { BloomFilter } from "pg-bloomfilter";

import { cases } from "./cases.js";
import { world } from "./server.js";
import { fetchBytes } from "./support.js";

test("parse names what it waits for", async () => {
  const bytes = await fetchBytes(world, "bf_create()");
  assert.throws(() => BloomFilter.parse(bytes), /await BloomFilter.ready/);
});

test("a filter shares no memory with a Buffer", async () => {
  const buffer = Buffer.from([0, ...(await fetchBytes(world, "bf_create(9)"))]).subarray(1);
  const before = buffer.toString("hex");
  (await BloomFilter.fromBytes(buffer)).add(1);
  assert.equal(buffer.toString("hex"), before);
});

for (const [name, run] of Object.entries(cases)) test(name, () => run(world));
