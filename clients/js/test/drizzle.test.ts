import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { before, test } from "node:test";

import { eq, lt, not, type SQL, sql } from "drizzle-orm";
import { Cache } from "drizzle-orm/cache/core";
import { drizzle } from "drizzle-orm/node-postgres";
import { integer, pgTable, text, withReplicas } from "drizzle-orm/pg-core";
import { BloomFilter, InvalidKeyError } from "pg-bloomfilter";
import {
  bfAdd,
  bfAddAll,
  bfAgg,
  bfContains,
  bfUnion,
  bfUnionAgg,
  bloomfilter,
  bloomfilterIndex,
  bloommapIndex,
  evaluate,
  SharedFilter,
} from "pg-bloomfilter/drizzle";

import { NATIVE_KEYS } from "./keys.cases.js";
import { pool, world } from "./server.js";
import { holding, same } from "./support.js";

const kit = createRequire(import.meta.url)("drizzle-kit/api") as {
  generateDrizzleJson: (schema: object) => unknown;
  generateMigration: (from: unknown, to: unknown) => Promise<string[]>;
};

const days = pgTable(
  "days",
  { id: integer().primaryKey(), name: text(), seen: bloomfilter() },
  (table) => [
    bloomfilterIndex("days_bf", table.id, table.name).with({ fpr: 1e-7, capacity: 50_000 }),
    bloommapIndex("days_map", table.name).with({ fpr: 1e-4 }),
    bloommapIndex("days_like", table.name.op("text_like_ops")),
  ],
);
const db = drizzle(pool, { schema: { days } });

// The pool has one connection, whose temporary schema takes all that the tests create.
before(async () => {
  await BloomFilter.ready();
  await pool.query("SET search_path = pg_temp, public");
  const [from, to] = [{}, { days }].map((schema) => kit.generateDrizzleJson(schema));
  for (const statement of await kit.generateMigration(from, to)) await pool.query(statement);
});

test("a migration makes the indexes", async () => {
  const definitions = `ARRAY(SELECT split_part(indexdef, 'USING ', 2) FROM pg_indexes
                             WHERE indexdef ~ 'days USING bloom' ORDER BY 1)`;
  assert.deepEqual(await world.ask(definitions), [
    "bloomfilter (id, name) WITH (fpr='1e-7', capacity='50000')",
    "bloommap (name text_like_ops)",
    "bloommap (name) WITH (fpr='0.0001')",
  ]);
});

test("columns and aggregates", async () => {
  const [seven, eight] = [await holding(world, "7"), await holding(world, "8")];
  await db
    .insert(days)
    .values([{ id: 7, name: "a", seen: seven }, { id: 8, seen: eight }, { id: 9 }]);
  const found = await db.query.days.findMany({ orderBy: days.id });
  assert.deepEqual(
    found.map((day) => day.seen?.has(7)),
    [true, false, undefined],
  );

  const ids = async (condition: SQL) =>
    (await db.select().from(days).where(condition).orderBy(days.id)).map((day) => day.id);
  assert.deepEqual(await ids(bfContains(days.seen, 7)), [7]);
  assert.deepEqual(await ids(eq(days.seen, seven)), [7]);
  assert.deepEqual(await ids(not(bfContains(seven, days.id))), [8, 9]);

  const [built] = await db
    .select({
      union: bfUnionAgg(days.seen),
      ids: bfAgg(days.id, { capacity: 9, fpr: 1e-9 }),
      rows: bfAgg([days.id, days.name], { kind: "classic" }),
    })
    .from(days)
    .where(lt(days.id, 9));
  seven.add(8);
  same([built.union, built.ids], [seven, seven]);
  same(
    [built.rows.kind, built.rows.has([7, "a"]), built.rows.has([8, null])],
    ["classic", true, true],
  );
});

test("adding to a column", async () => {
  await db
    .insert(days)
    .values({ id: 1, seen: await BloomFilter.create({ capacity: 9, fpr: 1e-9 }) });
  for (const seen of [
    bfAdd(days.seen, days.id),
    bfAddAll(days.seen, [2, null, 3]),
    bfAddAll(days.seen, []),
    bfAddAll(days.seen, sql`ARRAY[4]`),
    bfUnion(days.seen, await holding(world, "5")),
  ]) {
    await db.update(days).set({ seen }).where(eq(days.id, 1));
  }
  const [{ seen }] = await db.delete(days).where(eq(days.id, 1)).returning();
  same(seen, await world.ask("SELECT bf_agg(i, 9, 1e-9) FROM generate_series(1, 5) i"));
});

test("keys arrive with their type", async () => {
  for (const [key, keySql] of NATIVE_KEYS) {
    const held = await holding(world, keySql);
    same(await evaluate(db, bfAgg(key, { capacity: 9, fpr: 1e-9 })), held, keySql);
    assert.equal(await evaluate(db, bfContains(held, key)), true, keySql);
  }
  assert.ok(await evaluate(db, bfContains(await holding(world, "(1, NULL::date)"), [1, null])));
  assert.throws(() => bfContains(days.seen, 2 ** 53), InvalidKeyError);
  assert.throws(() => new SharedFilter("seen").addMany([1, "a"]), /several types/);
});

test("shared filters", async () => {
  const ask = <T>(expression: SQL<T>) => evaluate(db, expression);
  const seen = new SharedFilter('pg_temp."Seen ids"');
  await ask(seen.create("bigint", { fpr: 1e-6, expireAfter: "7 days", generations: 2 }));
  same(
    [await ask(seen.add(7)), await ask(seen.add("7")), await ask(seen.add(null))],
    [true, false, null],
  );
  same(await ask(seen.addMany([7, 8n, null, 8])), [false, true, null, false]);
  same(await ask(seen.containsMany(sql`ARRAY[6, 7]`)), [false, true]);
  same(await ask(seen.containsMany([])), []);
  assert.ok((await ask(seen.snapshot())).has(8));
  const info = await ask(seen.info());
  same([info.keys_added, info.generations, info.expire_after], [2, 2, "7 days"]);
  await ask(seen.rotate());
  await ask(seen.rotate());
  assert.equal(await ask(seen.contains(7)), false);

  const digests = new SharedFilter("pg_temp.digests");
  await ask(digests.create("bytea"));
  const digest = Uint8Array.of(0x61, 0x5c, 0x5c, 0x62);
  same([await ask(digests.addMany([digest])), await ask(digests.add(digest))], [[true], false]);

  await pool.query("CREATE TYPE visit AS (tenant int, url text)");
  const visits = new SharedFilter("pg_temp.visits");
  await ask(visits.create("visit"));
  same(
    await ask(
      visits.addMany([
        [1, "a"],
        [1, "a"],
        [2, "a"],
      ]),
    ),
    [true, false, true],
  );
  same(await ask(visits.addMany([])), []);
});

class CacheOfEverything extends Cache {
  readonly results = new Map<string, unknown[]>();
  strategy = () => "all" as const;
  get = (key: string) => Promise.resolve(this.results.get(key));
  put = (key: string, rows: unknown[]) => Promise.resolve(void this.results.set(key, rows));
  onMutate = () => Promise.resolve();
}

test("a shared filter's answers never come from the cache", async () => {
  const cache = new CacheOfEverything();
  const cached = drizzle(pool, { cache });
  const seen = new SharedFilter("pg_temp.cached");
  await evaluate(cached, seen.create("bigint"));
  same((await evaluate(cached, seen.info())).fpr, 1e-6);

  const answers = [];
  for (const call of [seen.contains(1), seen.add(1), seen.add(1), seen.contains(1)]) {
    answers.push(await evaluate(cached, call));
  }
  same([answers, cache.results.size], [[false, true, false, true], 0]);

  const query = cached
    .select({ isNew: seen.add(2) })
    .from(sql`(SELECT) AS one_row`)
    .prepare("add");
  same([await query.execute(), await query.execute()], [[{ isNew: true }], [{ isNew: false }]]);
  assert.ok(cache.results.size > 0, "the cache is in use");
});

test("a shared filter's calls go to the primary", async () => {
  const replicated = withReplicas(drizzle(pool), [drizzle(pool)], () =>
    assert.fail("a replica was asked"),
  );
  const seen = new SharedFilter("pg_temp.replicated");
  await evaluate(replicated, seen.create("bigint"));
  same(
    [await evaluate(replicated, seen.add(1)), await evaluate(replicated, seen.contains(1))],
    [true, true],
  );
});
