// The shape of a new layer: docs/format.md, "Sizing".
// The server's bytes depend on every rounding here, so keep the operations in their order.

interface Design {
  shift: number;
  hashes: number;
  load: number;
}

export interface Shape {
  blocks: number;
  shift: number;
  hashes: number;
  capacity: number;
}

const SATURATED_KEYS = 4096;

function floorLog2(value: number): number {
  const near = Math.round(Math.log2(value));
  return 2 ** near > value ? near - 1 : near;
}

/** Gives the rate of one block by its number of keys. */
function blockRates(shift: number, hashes: number): (keys: number) => number {
  const cells = 2 ** shift;
  const clear = new Float64Array(hashes + 2);
  const rates: number[] = [];
  clear[1] = 1;
  for (let drawn = 2; drawn <= hashes; drawn++) {
    for (let d = drawn; d >= 1; d--) {
      clear[d] = (clear[d] * d + clear[d - 1] * (cells - d + 1)) / cells;
    }
  }
  return (keys) => {
    if (keys >= SATURATED_KEYS) return 1;
    while (rates.length <= keys) {
      rates.push(clear[0]);
      for (let step = 0; step < hashes; step++) {
        for (let c = 0; c <= hashes; c++)
          clear[c] += (clear[c + 1] * (c + 1) - clear[c] * c) / cells;
      }
    }
    return rates[keys];
  };
}

function rateAt(mean: number, rateWith: (keys: number) => number): number {
  const last = Math.floor(mean + 12 * Math.sqrt(mean)) + 30;
  let [weight, total, mixed] = [1, 0, 0];
  for (let keys = 0; keys <= last; keys++) {
    mixed += weight * rateWith(keys);
    total += weight;
    weight *= mean / (keys + 1);
    if (weight > 2 ** 600) [weight, total, mixed] = [weight, total, mixed].map((x) => x / 2 ** 600);
  }
  return mixed / total;
}

function textbookBits(keys: number, rate: number): number {
  return (-keys * Math.log(rate)) / (Math.LN2 * Math.LN2);
}

function textbookLoad(shift: number, rate: number): number {
  return 2 ** shift / textbookBits(1, rate);
}

function designWithHashes(shift: number, hashes: number, rate: number): Design {
  const rateWith = blockRates(shift, hashes);
  let load = 0;
  let step = 2 ** (floorLog2(textbookLoad(shift, rate)) + 1);
  for (let halvings = 0; halvings < 24; halvings++) {
    step /= 2;
    if (rateAt(load + step, rateWith) <= rate) load += step;
  }
  return { shift, hashes, load };
}

function design(rate: number): Design {
  for (let shift = 9; ; shift++) {
    let best = designWithHashes(shift, -floorLog2(rate), rate);
    while (best.hashes > 1) {
      const fewer = designWithHashes(shift, best.hashes - 1, rate);
      if (fewer.load < best.load) break;
      best = fewer;
    }
    if (shift === 13 || best.load * 1.04 >= textbookLoad(shift, rate)) return best;
  }
}

export function planBlocked(capacity: number, fpr: number): Shape {
  const { shift, hashes, load } = design(fpr);
  return { blocks: Math.ceil((capacity + 1) / load), shift, hashes, capacity: 0 };
}

/** The nth layer. It may take more keys than were asked for, as blocks are rounded up. */
export function planScalable(capacity: number, fpr: number, nth = 0): Shape {
  let rate = fpr * (1 - 0.8);
  for (let i = 0; i < nth; i++) rate *= 0.8;
  const { shift, hashes, load } = design(rate);
  const blocks = Math.ceil((capacity + 1) / load);
  return { blocks, shift, hashes, capacity: Math.max(capacity, Math.floor(blocks * load - 1)) };
}

export function planClassic(capacity: number, fpr: number): Shape {
  const blocks = Math.ceil(Math.floor(textbookBits(capacity, fpr)) / 64);
  const hashes = Math.max(1, Math.round(-Math.log(fpr) / Math.LN2));
  return { blocks, shift: 6, hashes, capacity: 0 };
}

/** By inclusion and exclusion over those of a probe's eight bits that are clear. */
function parquetRate(blocks: number, keys: number): number {
  let [ways, spared, rate] = [1, 1, 0];
  for (let clear = 1; clear <= 8; clear++) {
    ways *= -(9 - clear) / clear;
    spared *= 31 / 32;
    rate += ways * Math.expm1(keys * Math.log1p((spared - 1) / blocks));
  }
  return Math.max(0, rate) + (keys / blocks) * 2 ** -32;
}

export function planParquet(capacity: number, fpr: number): Shape {
  const tooFewBits = textbookBits(capacity, fpr) / 4;
  for (let blocks = 1; blocks <= 2 ** 22; blocks *= 2) {
    if (256 * blocks > tooFewBits && parquetRate(blocks, capacity) <= fpr) {
      return { blocks, shift: 8, hashes: 8, capacity: 0 };
    }
  }
  throw new RangeError(
    "a parquet filter cannot be larger than 128 MiB: raise fpr or lower capacity",
  );
}
