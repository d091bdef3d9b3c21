// The column type, functions, indexes and shared filters, for Drizzle.
import { isSQLWrapper, type SQL, sql, type SQLWrapper } from "drizzle-orm";
import {
  customType,
  index,
  type IndexBuilder,
  type IndexBuilderOn,
  type PgDatabase,
  type PgQueryResultHKT,
} from "drizzle-orm/pg-core";

import { InvalidKeyError } from "./errors.js";
import { BloomFilter } from "./filter.js";
import { classOf, KeyClass, type Scalar } from "./keys.js";
import { isInterval, splitInterval } from "./times.js";

type Field = Scalar | SQLWrapper | null;
/** A value, a column or an expression. An array is a row. */
export type KeyArgument = Field | readonly Field[];
type FilterArgument = BloomFilter | SQLWrapper;
type Database = Pick<PgDatabase<PgQueryResultHKT>, "select">;
type IndexColumns = Parameters<IndexBuilderOn["on"]>;

export interface FilterOptions {
  /** With none, the filter sizes itself. */
  capacity?: number;
  fpr?: number;
  kind?: "blocked" | "classic" | "counting" | "scalable" | "static" | "parquet";
}

export interface SharedFilterOptions {
  capacity?: number;
  fpr?: number;
  /** An interval, such as "7 days". */
  expireAfter?: string;
  generations?: number;
  grows?: boolean;
  ifNotExists?: boolean;
}

/** The columns of bf_shared_info. */
export type SharedFilterInfo = Record<"kind" | "key_type", string> &
  Record<"capacity" | "fpr" | "bits" | "hashes" | "layers" | "bytes" | "fill", number> &
  Record<"estimated_keys" | "current_fpr" | "keys_added", number> & {
    generations: number | null;
    expire_after: string | null;
    grows: boolean;
  };

// As in bf_create_shared. A false positive of a shared filter drops an item for good.
const SHARED_FPR = 1e-6;

// Drizzle's cache knows a query by the JSON of its parameters, so it never finds one that has this.
const NEVER_THE_SAME = { toJSON: () => Math.random(), toString: () => "uncached" };

// Drivers send parameters without a type, and the server would take each for text.
const SQL_TYPES = new Map([
  [KeyClass.ExactNumber, "numeric"],
  [KeyClass.Float, "float8"],
  [KeyClass.Text, "text"],
  [KeyClass.Bytea, "bytea"],
  [KeyClass.Boolean, "boolean"],
  [KeyClass.Timestamptz, "timestamptz"],
  [KeyClass.Interval, "interval"],
]);

function decode(value: BloomFilter | Uint8Array | string): BloomFilter {
  return value instanceof BloomFilter ? value : BloomFilter.parse(value);
}

/** The column type. Await `BloomFilter.ready()` once before a query returns it. */
export const bloomfilter = customType<{ data: BloomFilter; driverData: string }>({
  dataType: () => "bloomfilter",
  toDriver: (filter) => filter.toPostgres(),
  fromDriver: decode,
});

function sqlType(keys: readonly unknown[]): SQL {
  const classes = new Set(keys.filter((key) => key !== null).map(classOf));
  // Among fractions, a whole number is a float too.
  if (classes.has(KeyClass.Float)) classes.delete(KeyClass.ExactNumber);
  const [type, ...others] = [...classes].map((keyClass) => String(SQL_TYPES.get(keyClass)));
  if (others.length > 0) {
    throw new InvalidKeyError(`the keys are of several types: ${[type, ...others].join(", ")}`);
  }
  return sql.raw(type);
}

function toParameter(key: unknown): unknown {
  if (key instanceof Date) return key.toISOString();
  if (!isInterval(key)) return key;
  const [days, time] = splitInterval(key);
  return `${String(days)} days ${(Number(time) / 1e6).toFixed(6)} seconds`;
}

function list(parts: SQLWrapper[]): SQL {
  return sql.join(parts, sql`, `);
}

function keySql(key: unknown): SQLWrapper {
  if (isSQLWrapper(key)) return key;
  if (key === null) return sql`NULL`;
  if (Array.isArray(key)) return sql`ROW(${list(key.map(keySql))})`;
  return sql`${toParameter(key)}::${sqlType([key])}`;
}

function keysSql(keys: readonly KeyArgument[]): SQL {
  if (keys.every((key) => key === null)) return sql`NULL`;
  if (keys.some(Array.isArray)) return sql`ARRAY[${list(keys.map(keySql))}]`;
  return sql`${sql.param(keys.map(toParameter))}::${sqlType(keys)}[]`;
}

function filterSql(filter: FilterArgument): SQLWrapper {
  return filter instanceof BloomFilter ? sql`${filter.toPostgres()}::bloomfilter` : filter;
}

/** False: certainly absent. True: maybe present. */
export function bfContains(filter: FilterArgument, key: KeyArgument): SQL<boolean> {
  return sql`bf_contains(${filterSql(filter)}, ${keySql(key)})`;
}

/** The filter with the key. In an update it loses no key to another connection. */
export function bfAdd(filter: FilterArgument, key: KeyArgument): SQL<BloomFilter> {
  return sql`bf_add(${filterSql(filter)}, ${keySql(key)})`.mapWith(decode);
}

/** The filter with the keys, which are values or one expression of an array. */
export function bfAddAll(
  filter: FilterArgument,
  keys: readonly KeyArgument[] | SQLWrapper,
): SQL<BloomFilter> {
  const array = isSQLWrapper(keys) ? keys : keysSql(keys);
  return sql`bf_add_all(${filterSql(filter)}, ${array})`.mapWith(decode);
}

/** Every key of either filter. A NULL side is ignored. */
export function bfUnion(first: FilterArgument, second: FilterArgument): SQL<BloomFilter> {
  return sql`bf_union(${filterSql(first)}, ${filterSql(second)})`.mapWith(decode);
}

/** A filter of a column, or of an array of columns. */
export function bfAgg(key: KeyArgument, options: FilterOptions = {}): SQL<BloomFilter> {
  const { capacity = null, fpr = 0.01, kind = "blocked" } = options;
  return sql`bf_agg(${keySql(key)}, ${capacity}, ${fpr}, ${kind})`.mapWith(decode);
}

export function bfUnionAgg(filter: SQLWrapper): SQL<BloomFilter> {
  return sql`bf_union_agg(${filter})`.mapWith(decode);
}

// drizzle-kit push compares the options with the server's, which are strings. Given numbers, it
// would rebuild the index every time.
function withOptionsAsStrings(builder: IndexBuilder): IndexBuilder {
  const setOptions = builder.with.bind(builder);
  builder.with = (options: Record<string, unknown>) => {
    const stated = Object.entries(options).filter(([, value]) => value !== undefined);
    return setOptions(Object.fromEntries(stated.map(([name, value]) => [name, String(value)])));
  };
  return builder;
}

/** A live filter of the columns. It takes `.with({ fpr, capacity })`. */
export function bloomfilterIndex(name: string, ...columns: IndexColumns): IndexBuilder {
  return withOptionsAsStrings(index(name).using("bloomfilter", ...columns));
}

/** A bloommap index of the columns. It takes `.with({ fpr })`. */
export function bloommapIndex(name: string, ...columns: IndexColumns): IndexBuilder {
  return withOptionsAsStrings(index(name).using("bloommap", ...columns));
}

/** The same value, in a query that Drizzle will not answer from its cache. */
function uncached(value: SQL): SQL {
  return sql`CASE WHEN ${sql.param(NEVER_THE_SAME)}::text IS NOT NULL THEN ${value} END`;
}

/** Builds the calls of a shared filter, as expressions. The name is written as in SQL. */
export class SharedFilter {
  constructor(readonly name: string) {}

  #call<T>(verb: string, ...keys: SQLWrapper[]): SQL<T> {
    const filter = uncached(sql`${this.name}::regclass`);
    return sql`bf_shared_${sql.raw(verb)}(${list([filter, ...keys])})`;
  }

  create(keyType: string, options: SharedFilterOptions = {}): SQL<string> {
    const {
      capacity = 100_000,
      fpr = SHARED_FPR,
      expireAfter = null,
      generations = null,
    } = options;
    const { grows = true, ifNotExists = false } = options;
    const values = [
      this.name,
      keyType,
      capacity,
      fpr,
      expireAfter,
      generations,
      grows,
      ifNotExists,
    ];
    return sql`bf_create_shared(${list(values.map((value) => sql.param(value)))})`;
  }

  /** True: certainly new. False: probably seen. */
  add(key: KeyArgument): SQL<boolean> {
    return this.#call("add", keySql(key));
  }

  contains(key: KeyArgument): SQL<boolean> {
    return this.#call("contains", keySql(key));
  }

  addMany(keys: readonly KeyArgument[] | SQLWrapper): SQL<boolean[]> {
    return this.#many("add_many", keys);
  }

  containsMany(keys: readonly KeyArgument[] | SQLWrapper): SQL<boolean[]> {
    return this.#many("contains_many", keys);
  }

  #many(verb: string, keys: readonly KeyArgument[] | SQLWrapper): SQL<boolean[]> {
    if (isSQLWrapper(keys)) return this.#call(verb, keys);
    // These have no type that the filter would take, and are their own answer.
    if (keys.every((key) => key === null)) return sql`${sql.param(keys)}::boolean[]`;
    return this.#call(verb, keysSql(keys));
  }

  rotate(): SQL {
    return this.#call("rotate");
  }

  snapshot(): SQL<BloomFilter> {
    return this.#call("snapshot").mapWith(decode);
  }

  info(): SQL<SharedFilterInfo> {
    return sql`to_jsonb(${this.#call("info")})`;
  }
}

/** Evaluates an expression that needs no table, on the primary and past Drizzle's cache. */
export async function evaluate<T>(
  db: Database & { $primary?: Database },
  expression: SQL<T>,
): Promise<T> {
  await BloomFilter.ready();
  const [{ value }] = await (db.$primary ?? db)
    .select({ value: expression })
    .from(sql`(SELECT) AS one_row`)
    .$withCache(false);
  return value;
}
