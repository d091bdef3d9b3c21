// Where each kind keeps a key: docs/format.md, "Cells".
import { doubleWord, scale, word, xxh3 } from "./hashes.js";

export interface LayerHeader {
  blocks: number;
  shift: number;
  hashes: number;
  reserved: number;
  set: number;
  capacity: number;
  keys: number;
}

const MAX_BLOCK_HASHES = 48;
const PARQUET_SALTS = Int32Array.of(
  0x47b6137b,
  0x44974d91,
  0x8824ad5b,
  0xa2b7289d,
  0x705495c7,
  0x2df1424b,
  0x9efc4947,
  0x5c6bfb31,
);
const BITS_IN = Uint8Array.from(
  { length: 256 },
  (_, byte) => byte.toString(2).replaceAll("0", "").length,
);
const COUNTERS_IN = Uint8Array.from(
  { length: 256 },
  (_, byte) => Number(byte > 15) + Number(byte % 16 > 0),
);

/** The cells of the key last located. 480 MiB hold fewer than 2^32. */
const located = new Uint32Array(255);
let salts: Int32Array | undefined;

function makeSalts(): Int32Array {
  const digests = Array.from({ length: MAX_BLOCK_HASHES }, (_, i) => xxh3(Uint8Array.of(i)));
  return Int32Array.from(digests.flatMap((digest) => [word(digest, 4) | 1, word(digest, 0) | 1]));
}

export abstract class Layer {
  data: Uint8Array = new Uint8Array(0);

  constructor(readonly header: LayerHeader) {}

  get cells(): number {
    return this.header.blocks * 2 ** this.header.shift;
  }

  get size(): number {
    return this.cells / 8;
  }

  abstract hasValidShape(): boolean;

  abstract has(digest: Uint8Array): boolean;

  abstract add(digest: Uint8Array): void;

  hasValidData(): boolean {
    return this.header.set === this.countSet();
  }

  countSet(cellsIn = BITS_IN): number {
    const { data } = this;
    let count = 0;
    for (let i = 0; i < data.length; i++) count += cellsIn[data[i]];
    return count;
  }
}

/** A layer that holds a key by setting cells, and so takes adds. */
abstract class CellLayer extends Layer {
  /** Leaves a key's cells in `located`. */
  protected abstract locate(digest: Uint8Array): void;

  protected cell(cell: number): number {
    return (this.data[cell >>> 3] >> (cell & 7)) & 1;
  }

  protected raise(cell: number): void {
    this.data[cell >>> 3] |= 1 << (cell & 7);
  }

  has(digest: Uint8Array): boolean {
    this.locate(digest);
    for (let i = 0; i < this.header.hashes; i++) if (this.cell(located[i]) === 0) return false;
    return true;
  }

  add(digest: Uint8Array): void {
    this.locate(digest);
    for (let i = 0; i < this.header.hashes; i++) {
      if (this.cell(located[i]) === 0) this.header.set++;
      this.raise(located[i]);
    }
  }
}

export class BlockedLayer extends CellLayer {
  hasValidShape(): boolean {
    const { shift, hashes } = this.header;
    return shift >= 9 && shift <= 13 && hashes >= 1 && hashes <= MAX_BLOCK_HASHES;
  }

  protected locate(digest: Uint8Array): void {
    const { blocks, shift, hashes } = this.header;
    const high = word(digest, 0);
    const low = word(digest, 4);
    const start = scale(high, blocks, scale(low, blocks)) << shift;
    salts ??= makeSalts();
    for (let i = 0; i < hashes; i++) {
      const mixed = Math.imul(low, salts[2 * i]) + Math.imul(high, salts[2 * i + 1]);
      located[i] = start | (mixed >>> (32 - shift));
    }
  }
}

export class CountingLayer extends BlockedLayer {
  override get size(): number {
    return this.cells / 2;
  }

  override countSet(): number {
    return super.countSet(COUNTERS_IN);
  }

  protected override cell(cell: number): number {
    return (this.data[cell >>> 1] >> (4 * (cell & 1))) & 15;
  }

  protected override raise(cell: number): void {
    if (this.cell(cell) < 15) this.data[cell >>> 1] += 1 << (4 * (cell & 1));
  }
}

export class ClassicLayer extends CellLayer {
  hasValidShape(): boolean {
    return this.header.shift === 6 && this.header.hashes >= 1;
  }

  protected locate(digest: Uint8Array): void {
    const step = doubleWord(digest, 8);
    const cells = BigInt(this.cells);
    for (let i = 0, mixed = doubleWord(digest, 0); i < this.header.hashes; i++, mixed += step) {
      located[i] = Number(BigInt.asUintN(63, mixed) % cells);
    }
  }
}

export class ParquetLayer extends CellLayer {
  hasValidShape(): boolean {
    return this.header.shift === 8 && this.header.hashes === 8;
  }

  protected locate(digest: Uint8Array): void {
    const start = scale(word(digest, 0), this.header.blocks) << 8;
    const low = word(digest, 4);
    for (let i = 0; i < 8; i++)
      located[i] = start + 32 * i + (Math.imul(low, PARQUET_SALTS[i]) >>> 27);
  }
}
