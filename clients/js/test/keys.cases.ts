// Native keys meet as in SQL, and a key in doubt is an error.
import type { Key } from "pg-bloomfilter";

import { type Cases, fetchFilter, holding, range, same, thrown } from "./support.js";

const UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
const NOON = new Date("2024-02-29T12:00:00.001Z");

/** A key of each native type, and the same in SQL. */
export const NATIVE_KEYS: [Key, string][] = [
  [-7, "-7::int2"],
  [-(2n ** 63n), "-9223372036854775808"],
  [2n ** 63n, "9223372036854775808"],
  [1.5, "1.5::real"],
  ["café 😀", "'café 😀'::varchar"],
  [Uint8Array.of(0x61, 0x5c, 0x5c, 0x62, 0), "'\\x615c5c6200'::bytea"],
  [true, "true"],
  [NOON, "timestamptz '2024-02-29 14:00:00.001+02'"],
  [{ months: 1, hours: -1, milliseconds: 0.001 }, "interval '1 mon -1 hour 1 microsecond'"],
  [[7, "x", Uint8Array.of(1)], "(7, 'x'::text, '\\x01'::bytea)"],
];

const EQUAL: [string, Key[]][] = [
  ["7", [7, 7n, "7", "7.00", " +007.\n", "70E-1", "0.7e1"]],
  ["0", [0, -0, "-.0", "0e999999"]],
  ["-0.001", ["-1e-3", "-.0010"]],
  ["-9007199254740991", [Number.MIN_SAFE_INTEGER]],
  ["9223372036854775807", [2n ** 63n - 1n, "9223372036854775807.0"]],
  ["-9223372036854775809", [-(2n ** 63n) - 1n, "-9223372036854775809"]],
  ["1e5000", [10n ** 5000n, "1e5000"]],
  ["'NaN'::numeric", ["nan"]],
  ["'-Infinity'::numeric", ["-INF", "-Infinity"]],
  ["0::float8", [0, -0]],
  ["1e300::float8", [1e300]],
  ["0.1::real", [Math.fround(0.1)]],
  ["'NaN'::real", [NaN, -NaN]],
  ["''::text", [""]],
  ["repeat('日', 9000)", ["日".repeat(9000)]],
  ["'ab'::char(5)", ["ab", "ab       "]],
  ["''::char(5)", ["", " "]],
  [`'${UUID}'::uuid`, [UUID, UUID.toUpperCase(), UUID.replaceAll("-", ""), `{${UUID}}`]],
  ["date '0099-12-31'", ["0099-12-31"]],
  ["date 'infinity'", [Infinity, "infinity"]],
  ["time '24:00'", ["24:00", "24:00:00.000000000"]],
  ["timestamp '1969-12-31 23:59:59.000001'", ["1969-12-31T23:59:59.000001"]],
  ["timestamp '-infinity'", [-Infinity, "-infinity"]],
  ["timestamptz '2024-02-29 12:00:00.001Z'", [NOON.toISOString(), "2024-02-29 06:30:00.001-0530"]],
  ["timestamptz '1900-01-01 00:00Z'", ["1900-01-01 00:19:32+00:19:32", "1900-01-01 01:00+01"]],
  ["interval '1 year'", [{ years: 1 }, { days: 360 }, { months: 11, hours: 720 }]],
  ["interval '0'", [{}]],
  ["inet '10.0.0.1'", ["10.0.0.1", "10.0.0.1/32"]],
  ["cidr '::/0'", ["::/0"]],
  ["inet '::ffff:1.2.3.4/96'", ["::FFFF:102:304/96", "0:0:0:0:0:ffff:1.2.3.4/96"]],
  [
    "(7, NULL::date, 'a'::char(2))",
    [
      [7, null, "a"],
      ["7.0", null, "a "],
    ],
  ],
  ["(1, NULL::citext)", [[1, null]]],
  ["ROW(7)", [[7]]],
];

const REFUSED: [string, unknown[]][] = [
  ["7", [undefined, 2 ** 53, 0.1, NaN, true, "seven", "", ".", "0x7", "0_7", "1e999999", [7]]],
  ["7::float8", [7n, "7"]],
  ["'7'::text", [7, Uint8Array.of(55), "\ud800", Symbol("7")]],
  ["'abc'::citext", ["abc"]],
  ["(1, 'abc'::citext)", [[1, "abc"]]],
  ["'\\x61'::bytea", ["a", "61", "\\x61", [0x61], Uint16Array.of(0x61)]],
  [`'${UUID}'::uuid`, [UUID.slice(1), `{${UUID}`, `${UUID}\n`]],
  ["true", [1, "true"]],
  ["date '2024-02-29'", [NOON, "2023-02-29", "0000-01-01", "02/29/2024", "2024-02-29 BC", 1]],
  ["time '12:00'", ["12:00+01", "12:00:00.0000001", "24:00:01", "12:60"]],
  ["timestamp 'epoch'", [NOON, NOON.toISOString(), "2024-02-29"]],
  ["timestamptz 'epoch'", [new Date(NaN), "2024-02-29 12:00", 0]],
  ["interval '1 day'", [1, "1 day", { day: 1 }, { days: 0.5 }, { days: "1" }, new Map(), NOON, []]],
  ["inet '10.0.0.1'", ["10.0.0", "10.0.0.256", "010.0.0.1", "10.0.0.1/33", "fe80::1%1", ":::", 1]],
  ["(7, 'x'::text)", [7, [7], [7, "x", 1], ["x", 7], [7, ["x"]], [7, undefined]]],
];

/** Expressions of `r`, a random number from -0.5 to 0.5, whose text this client takes as a key. */
const RANDOM = [
  "(r * 2 ^ (i % 64))::int8",
  "round(r::numeric * 10.0 ^ (i % 50 - 25), i % 30)",
  "md5(r::text)::uuid",
  "repeat('é', i % 150) || r",
  "date '2000-01-01' + (r * 1.4e6)::int",
  "time '12:00' + r * interval '1 day'",
  "timestamp '2000-01-01' + r * interval '1400000 days'",
  "timestamptz '2000-01-01' + r * interval '1400000 days'",
  "set_masklen(inet '1::' + abs(r * 2 ^ (i % 64))::int8, i % 129)",
];

export const keyCases: Cases = {
  async "a first key gives the class"(world) {
    for (const [key, sql] of NATIVE_KEYS) {
      const ours = await fetchFilter(world, "bf_create(9, 1e-9)");
      same([ours.has(key), ours.add(key).has(key)], [false, true], sql);
      same(ours, await holding(world, sql), sql);
      same(ours.keyType, await world.ask("(bf_info($1)).key_type", [ours.toPostgres()]), sql);
    }
  },

  async "equal keys meet"(world) {
    for (const [sql, keys] of EQUAL) {
      const held = await holding(world, sql);
      same(
        keys.findIndex((key) => !held.has(key)),
        -1,
        sql,
      );
    }
  },

  async "a key in doubt is refused"(world) {
    for (const [sql, keys] of REFUSED) {
      const held = await holding(world, sql);
      for (const [i, key] of (keys as Key[]).entries()) {
        const errors = [thrown(() => held.has(key)), thrown(() => held.add(key))];
        same(errors, ["InvalidKeyError", "InvalidKeyError"], `${sql}, key ${i}`);
      }
      same(
        thrown(() => held.has(null as never)),
        "InvalidKeyError",
      );
      same(held.add(null), await holding(world, sql), sql);
    }
  },

  async "a refused first key leaves no class"(world) {
    const empty = await fetchFilter(world, "bf_create()");
    for (const key of [[], range(0, 256), [1, null], [1, [2]], 2 ** 53, "\ud800", new Map()]) {
      same(
        thrown(() => empty.add(key as Key)),
        "InvalidKeyError",
      );
    }
    same(empty, await world.ask("bf_create()"));
  },

  async "random keys are found by their text"(world) {
    for (const key of RANDOM) {
      for (const kind of ["blocked", "classic"]) {
        const [text, ...keys] = (await world.ask(`
          SELECT bf_agg(k, NULL, 1e-6, '${kind}')::text || array_agg(k::text)
          FROM generate_series(1, 500) i, CAST(hashint4(i) / 2 ^ 32 AS float8) r,
               LATERAL (SELECT ${key}) keys (k)`)) as string[];
        const built = await fetchFilter(world, `'${text}'::bloomfilter`);
        same([keys.length, keys.filter((one) => !built.has(one))], [500, []], key);
      }
    }
  },

  async "integers of 32 bits"(world) {
    const empty = "bf_from_guava(bf_to_guava(bf_create_classic(128, 3)), 'integer')";
    const ours = (await fetchFilter(world, empty)).add(-(2n ** 31n));
    same(ours, await world.ask(`bf_add(${empty}, -2147483648)`));
    for (const key of [2 ** 31, "0.5"]) {
      same([ours.has(key), thrown(() => ours.add(key))], [false, "InvalidKeyError"]);
    }
  },
};
