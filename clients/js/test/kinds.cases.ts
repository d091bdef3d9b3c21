// Each kind gives the server's answers, false positives included, and the server's bytes.
import { BloomFilter, type CreateOptions } from "pg-bloomfilter";

import {
  type Cases,
  fetchBytes,
  fetchFilter,
  range,
  same,
  sealed,
  thrown,
  type World,
} from "./support.js";

const ADDABLE = ["blocked", "classic", "counting", "scalable"] as const;
const RATES = [0.5, 0.1, 0.01, 1e-3, 1e-6, 1e-9];

async function sameAnswers(world: World, ours: BloomFilter): Promise<void> {
  const maybe = "ARRAY(SELECT i FROM generate_series(-10000, 30000) i WHERE $1::bloomfilter @> i)";
  const expected = await world.ask(maybe, [ours.toPostgres()]);
  same(
    range(-10000, 30001).filter((key) => ours.has(key)),
    expected,
    `${String(ours.kind)} at ${String(ours.fpr)}`,
  );
}

export const kindCases: Cases = {
  async adding(world) {
    const keys = [...range(0, 3000), ...Array<number>(20).fill(7)];
    for (const kind of ADDABLE) {
      for (const fpr of RATES) {
        const empty = `bf_create(${kind === "scalable" ? 40 : 3000}, ${fpr}, '${kind}')`;
        const ours = await fetchFilter(world, empty);
        for (const key of keys) ours.add(key);
        same(ours, await world.ask(`bf_add_all(${empty}, $1::int[])`, [keys]), empty);
        same([ours.kind, ours.fpr], [kind, fpr]);
        await sameAnswers(world, ours);
      }
    }
  },

  async static(world) {
    for (const keys of [1, 200, 16384, 30000]) {
      for (const fpr of [0.5, 0.01, 1e-9]) {
        const built = `SELECT bf_agg(i, NULL, ${fpr}, 'static') FROM generate_series(1, ${keys}) i`;
        const ours = await fetchFilter(world, built);
        await sameAnswers(world, ours);
        same(
          thrown(() => ours.add(0)),
          "CannotAddError",
        );
      }
    }
  },

  async parquet(world) {
    for (const fpr of [0.5, 0.01, 1e-6]) {
      const empty = `bf_create(3000, ${fpr}, 'parquet')`;
      const ours = await fetchFilter(world, empty);
      same(
        thrown(() => ours.add([1, 2])),
        "InvalidKeyError",
      );
      for (const key of range(0, 3000)) ours.add(key);
      same(ours, await world.ask(`bf_add_all(${empty}, $1::int8[])`, [range(0, 3000)]), empty);
      await sameAnswers(world, ours);
    }
  },

  async "parquet's floats"(world) {
    const keys = ["0", "-0", "NaN", "1.5", "Infinity", "1e300", "0.1", "0.10000000149011612"];
    const empty = "bf_create(99, 1e-6, 'parquet')";
    same(
      (await fetchFilter(world, empty)).add(1.5),
      await world.ask(`bf_add(${empty}, 1.5::float8)`),
    );
    for (const type of ["real", "float8"]) {
      for (const added of keys.slice(0, 5)) {
        const held = `bf_add(${empty}, 0.1::${type})`;
        const ours = (await fetchFilter(world, held)).add(Number(added));
        same(ours, await world.ask(`bf_add(${held}, '${added}'::${type})`), added);
        const maybe = "ARRAY(SELECT $1::bloomfilter @> unnest($2::float8[]))";
        const expected = await world.ask(maybe, [ours.toPostgres(), keys]);
        same(
          keys.map((key) => ours.has(Number(key))),
          expected,
          added,
        );
      }
    }
  },

  async "a filter without layers gets its first"(world) {
    const ours = await fetchFilter(world, "bf_create()");
    same(ours.add("a"), await world.ask("bf_add(bf_create(), 'a'::text)"));
  },

  async "growth stops at the limit"(world) {
    const header = (await fetchBytes(world, "bf_create()")).slice(0, -8).fill(255, 8, 12);
    const ours = await BloomFilter.fromBytes(await sealed(header));
    same(
      thrown(() => ours.add(1)),
      "CannotAddError",
    );
    same(ours.toBytes(), await sealed(header));
  },

  async shapeless(world) {
    const ours = await fetchFilter(world, "SELECT bf_agg(1) WHERE false");
    same([ours.kind, ours.keyType, ours.capacity, ours.fpr], [null, null, null, null]);
    same([ours.has(1), thrown(() => ours.add([])), ours.kind], [false, "InvalidKeyError", null]);
    same(ours.add(1), await world.ask("bf_add(bf_create(), 1)"));
  },

  async creating(world) {
    for (const kind of [...ADDABLE, "parquet"] as const) {
      for (const fpr of [...RATES, 0.35, 2 ** -7, 3.7e-5]) {
        for (const capacity of [1, 53, 12345]) {
          const theirs = `bf_create(${capacity}, ${fpr}, '${kind}')`;
          same(await BloomFilter.create({ capacity, fpr, kind }), await world.ask(theirs), theirs);
        }
      }
    }
    same(await BloomFilter.create(), await world.ask("bf_create()"));
    same(
      (await BloomFilter.create({ capacity: 99 })).add(7),
      await world.ask("bf_add(bf_create(99), 7)"),
    );
  },

  async "bad options for a new filter"() {
    for (const [options, problem] of [
      [1000, "{ capacity }"],
      [{ fpr: 0.001 }, "{ capacity }"],
      [{ capacity: 0 }, "{ capacity }"],
      [{ capacity: 9, fpr: NaN }, "fpr must"],
      [{ capacity: 9, kind: "static" }, "kind must"],
      [{ capacity: 1e9 }, "480 MiB"],
      [{ capacity: 2e8, kind: "parquet" }, "128 MiB"],
    ] as [CreateOptions, string][]) {
      const outcome = await BloomFilter.create(options).then(() => "created", String);
      same(outcome.includes(problem), true, outcome);
    }
  },

  async "an overfull filter warns once"(world) {
    for (const kind of ["blocked", "classic", "counting"]) {
      const ours = await fetchFilter(world, `bf_create(1000, 0.01, '${kind}')`);
      const { warn } = console;
      const warnedAt: number[] = [];
      for (const key of range(0, 1400)) {
        console.warn = () => warnedAt.push(key);
        ours.add(key);
      }
      console.warn = warn;
      same(
        warnedAt.map((key) => key > 1000),
        [true],
        kind,
      );
    }
  },
};
