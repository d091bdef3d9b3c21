// Empty filters and layers, as the server makes them.
import { CannotAddError, describe } from "./errors.js";
import {
  BLOCKED,
  CLASSIC,
  COUNTING,
  fits,
  type Kind,
  PARQUET,
  SCALABLE,
  type Value,
} from "./format.js";
import { KeyClass } from "./keys.js";
import { planBlocked, planClassic, planParquet, planScalable, type Shape } from "./sizing.js";

/** The arguments of bf_create. */
export interface CreateOptions {
  capacity: number;
  fpr?: number;
  kind?: "blocked" | "classic" | "counting" | "scalable" | "parquet";
}

const DEFAULT_FPR = 0.01;
const DEFAULT_FIRST_CAPACITY = 1000;
const PLANS = new Map<Kind, (capacity: number, fpr: number) => Shape>([
  [BLOCKED, planBlocked],
  [CLASSIC, planClassic],
  [COUNTING, planBlocked],
  [SCALABLE, planScalable],
  [PARQUET, planParquet],
]);

function withoutLayers(kind: Kind, capacity: number, fpr: number): Value {
  const keyType = { keyClass: KeyClass.None, fields: [] };
  return { kind, keyType, capacity, fpr, folding: 0n, layers: [] };
}

/** False if the value has no room for it. That is known before anything is allocated. */
function addLayer({ kind, layers }: Value, shape: Shape): boolean {
  const layer = new kind.Layer({ ...shape, reserved: 0, set: 0, keys: 0 });
  if (layers.length === kind.layers[1] || !fits([...layers, layer])) return false;
  layer.data = new Uint8Array(layer.size);
  layers.push(layer);
  return true;
}

/** What bf_create() returns: a scalable filter, which gets its first layer with a key. */
export function defaultValue(): Value {
  return withoutLayers(SCALABLE, DEFAULT_FIRST_CAPACITY, DEFAULT_FPR);
}

/** What bf_create(capacity, fpr, kind) returns. */
export function sizedValue(options: CreateOptions): Value {
  const { capacity, fpr = DEFAULT_FPR, kind: name = "blocked" } = options;
  const found = [...PLANS].find(([kind]) => kind.name === name.toLowerCase());
  if (!found) {
    const names = [...PLANS.keys()].map((kind) => kind.name).join(", ");
    throw new RangeError(`kind must be one of ${names}, not ${describe(name)}`);
  }
  if (!Number.isInteger(capacity) || capacity < 1 || capacity >= 2 ** 32) {
    throw new RangeError("give { capacity } as a whole number from 1 to 4294967295");
  }
  if (!Number.isFinite(fpr) || fpr < 1e-9 || fpr > 0.5) {
    throw new RangeError(`fpr must be from 1e-9 to 0.5, not ${describe(fpr)}`);
  }
  const [kind, plan] = found;
  const value = withoutLayers(kind, capacity, fpr);
  if (!addLayer(value, plan(capacity, fpr))) {
    throw new RangeError("the filter would be larger than 480 MiB: raise fpr or lower capacity");
  }
  return value;
}

/** Gives a scalable filter its next layer. */
export function grow(value: Value): void {
  const last = value.layers.at(-1);
  const wanted = last ? 2 * last.header.capacity : value.capacity;
  if (!addLayer(value, planScalable(wanted, value.fpr, value.layers.length))) {
    throw new CannotAddError("filter cannot grow past 480 MiB or 32 layers");
  }
}
