// Golden values, and damaged ones.
import { BloomFilter, type Key, type Scalar } from "pg-bloomfilter";

import { bytesOf, type Cases, fetchBytes, range, same, sealed, textOf, thrown } from "./support.js";

const EPOCH = Date.UTC(2000, 0, 1);
const SAMPLES = [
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
];

/** The key that has these bytes. */
function scalar(keyClass: number, bytes: Uint8Array): Scalar {
  const view = new DataView(bytes.slice().buffer);
  const text = new TextDecoder().decode(bytes);
  const hex = textOf(bytes).slice(2);
  const int64 = (at = 0) => view.getBigInt64(at, true);
  const moment = () => new Date(EPOCH + Number(int64()) / 1000);
  const readers: Record<number, () => Scalar> = {
    1: () => (bytes.length === 8 ? int64() : text),
    2: () => view.getFloat64(0, true),
    3: () => text,
    4: () => text,
    5: () => text,
    6: () => bytes,
    7: () => hex,
    8: () => bytes[0] === 1,
    9: () => new Date(EPOCH + view.getInt32(0, true) * 86_400_000).toISOString().slice(0, 10),
    10: () => moment().toISOString().slice(11, -1),
    11: () => moment().toISOString().slice(0, -1),
    12: moment,
    13: () => ({ days: Number(int64()), milliseconds: Number(int64(8)) / 1000 }),
    14: () =>
      `${bytes[0] === 4 ? bytes.slice(2).join(".") : hex.slice(4).replace(/(.{4})\B/g, "$1:")}/${bytes[1]}`,
    15: () => view.getInt32(0, true),
    17: () => view.getFloat32(0, true),
    18: () => view.getFloat64(0, true),
  };
  return readers[keyClass]();
}

function row(fields: Uint8Array, bytes: Uint8Array): Key {
  let at = 0;
  return Array.from(fields, (field) => {
    const length = new DataView(bytes.buffer).getInt32(at, true);
    at += 4;
    return length < 0 ? null : scalar(field, bytes.slice(at, (at += length)));
  });
}

function accepts(bytes: Uint8Array): boolean {
  const error = thrown(() => {
    same(BloomFilter.parse(bytes), textOf(bytes));
  });
  if (error !== null) same(error, "InvalidFilterError", textOf(bytes));
  return error === null;
}

export const formatCases: Cases = {
  async "golden values"(world) {
    const lines = world.golden.trim().split("\n").slice(1);
    same(lines.length > 80, true);
    for (const line of lines) {
      const [keyHex, storedHex, filterSql, keySql] = line.split("\t");
      const stored = bytesOf(storedHex);
      const fields = stored.slice(32, 32 + stored[5]);
      const key = fields.length ? row(fields, bytesOf(keyHex)) : scalar(stored[4], bytesOf(keyHex));
      const golden = await BloomFilter.fromBytes(stored);
      same(golden, textOf(stored), keySql);
      if (golden.keyType === "case-blind text") {
        same(
          thrown(() => golden.has(key)),
          "InvalidKeyError",
        );
        continue;
      }
      same(golden.has(key), true, keySql);
      if (golden.kind === "static") continue;

      // The class is given beforehand, since a string could be of many.
      const before = [...(await fetchBytes(world, filterSql)).slice(0, -8)];
      before.splice(4, 2, stored[4], stored[5]);
      before.splice(32, 0, ...fields);
      same((await BloomFilter.fromBytes(await sealed(before))).add(key), golden, keySql);
    }
  },

  async "values of release 1.0"(world) {
    const lines = world.released.trim().split("\n");
    same(lines.length, 5);
    for (const line of lines) {
      const response = new Response(new Uint8Array(bytesOf(line.split("\t")[1])));
      const released = await BloomFilter.fromBytes(await response.arrayBuffer());
      same(
        range(1, 1001).filter((i) => !released.has(`user${i}`)),
        [],
      );
    }
  },

  async "damage is refused"(world) {
    await BloomFilter.ready();
    for (const sample of SAMPLES) {
      const bytes = await fetchBytes(world, sample);
      const damaged: Uint8Array[] = [Uint8Array.of(...bytes, 0)];
      for (const at of range(0, bytes.length)) {
        damaged.push(bytes.slice(0, at));
        if (at !== bytes.length - 8) damaged.push(await sealed(bytes.slice(0, at)));
        for (const bit of range(0, 8))
          damaged.push(bytes.map((byte, i) => byte ^ (i === at ? 1 << bit : 0)));
      }
      same([accepts(bytes), damaged.some(accepts)], [true, false], sample);
    }
    for (const text of ["", "4246", "\\x4", "\\xzz", "\\xéé", "\\x"]) {
      same(
        thrown(() => BloomFilter.parse(text)),
        "InvalidFilterError",
      );
    }
  },

  async "a header is judged as the server does"(world) {
    await BloomFilter.ready();
    for (const sample of SAMPLES) {
      const body = (await fetchBytes(world, sample)).slice(0, -8);
      const values = [];
      for (const at of range(0, Math.min(body.length, 90))) {
        for (const byte of [...range(0, 21), 48, 49, 64, 128, 255]) {
          values.push(await sealed(body.slice().fill(byte, at, at + 1)));
        }
      }
      const query = "ARRAY(SELECT is_filter(unnest($1::bytea[])))";
      const verdicts = (await world.ask(query, [values.map(textOf)])) as boolean[];
      same(values.filter((value, i) => accepts(value) !== verdicts[i]).map(textOf), [], sample);
    }
  },
};
