// The ribbon filter: docs/format.md, "Static".
import { viewOf } from "./bytes.js";
import { CannotAddError } from "./errors.js";
import { scale, word } from "./hashes.js";
import { Layer } from "./layers.js";

const AT_PICKS = 8;
const AT_HASH = 24;

/** mix(1), then the 128 bits of mix(2) and mix(3), then the key's hash. */
const mixes = new DataView(new ArrayBuffer(32));

/** Optimizing compilers keep a bigint in a register if each step is cut to 64 bits. */
function mix(seed: number): void {
  const hash = mixes.getBigUint64(AT_HASH);
  for (let n = 1; n <= 3; n++) {
    let z = BigInt.asUintN(64, hash + BigInt(3 * seed + n) * 0x9e3779b97f4a7c15n);
    z = BigInt.asUintN(64, (z ^ (z >> 30n)) * 0xbf58476d1ce4e5b9n);
    z = BigInt.asUintN(64, (z ^ (z >> 27n)) * 0x94d049bb133111ebn);
    mixes.setBigUint64(8 * (n - 1), z ^ (z >> 31n), true);
  }
  mixes.setUint8(AT_PICKS, mixes.getUint8(AT_PICKS) | 1);
}

function parity(bits: number): number {
  bits ^= bits >>> 16;
  bits ^= bits >>> 8;
  bits ^= bits >>> 4;
  return (0x6996 >>> (bits & 15)) & 1;
}

export class StaticLayer extends Layer {
  readonly #shards = Math.max(1, this.header.keys >>> 13);
  readonly #narrow = this.header.capacity;
  #view?: DataView;

  /** The nth 32 bits of the data. */
  #quarter(nth: number): number {
    return (this.#view ??= viewOf(this.data)).getUint32(4 * nth, true);
  }

  #word(group: number): number {
    return (
      (this.#shards >>> 2) + 1 + group * this.header.hashes + Math.max(0, group - this.#narrow)
    );
  }

  hasValidShape(): boolean {
    const { blocks, shift, hashes } = this.header;
    return shift === 7 && hashes >= 1 && hashes <= 31 && this.#word(0) <= blocks;
  }

  override hasValidData(): boolean {
    const groups = Array.from(
      { length: this.#shards + 1 },
      (_, shard) => this.#quarter(shard) >>> 6,
    );
    return (
      super.hasValidData() &&
      groups.every((group, shard) => (shard === 0 ? group === 0 : group > groups[shard - 1])) &&
      this.#narrow <= groups[this.#shards] &&
      this.#word(groups[this.#shards]) === this.header.blocks
    );
  }

  add(): never {
    throw new CannotAddError("a static filter takes no keys: build it again with bf_agg");
  }

  has(digest: Uint8Array): boolean {
    const shard = scale(word(digest, 0), this.#shards);
    const entry = this.#quarter(shard);
    const groups = (this.#quarter(shard + 1) >>> 6) - (entry >>> 6);
    mixes.setUint32(AT_HASH, word(digest, 0));
    mixes.setUint32(AT_HASH + 4, word(digest, 4));
    mix(entry & 63);

    const start = scale(mixes.getUint32(4, true), 128 * groups - 127);
    const group = (entry >>> 6) + (start >>> 7);
    const low = this.#word(group);
    const columns = this.#word(group + 1) - low;
    const wanted = mixes.getUint32(0, true);
    for (let column = 0; column < columns; column++) {
      if (parity(this.#picked(low + column, columns, start & 127)) !== ((wanted >>> column) & 1))
        return false;
    }
    return true;
  }

  /** The 128 slots from an offset in a word, on into the next group's, ANDed with the picks and folded. */
  #picked(first: number, columns: number, offset: number): number {
    const slots = (nth: number) =>
      this.#quarter(4 * first + (nth < 4 ? nth : 4 * columns + nth - 4));
    const shift = offset & 31;
    let folded = 0;
    for (let i = 0, nth = offset >>> 5; i < 4; i++, nth++) {
      const window =
        shift === 0 ? slots(nth) : (slots(nth) >>> shift) | (slots(nth + 1) << (32 - shift));
      folded ^= window & mixes.getUint32(AT_PICKS + 4 * i, true);
    }
    return folded;
  }
}
