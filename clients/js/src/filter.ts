import { fromHex, toHex } from "./bytes.js";
import { type CreateOptions, defaultValue, grow, sizedValue } from "./create.js";
import { describe, InvalidKeyError } from "./errors.js";
import { check, PARQUET, read, SCALABLE, SHAPELESS, STATIC, type Value, write } from "./format.js";
import { loadHashes } from "./hashes.js";
import { encoderOf, type Key, KeyClass, type KeyType, nameOf, typeOf } from "./keys.js";

/** A copy of a filter. */
export class BloomFilter {
  #value: Value;
  #encode;

  private constructor(value: Value) {
    this.#value = value;
    this.#encode = encoderOf(this.#value.keyType);
  }

  /** Compiles xxHash. Only `parse` needs this to be awaited first. */
  static ready(): Promise<void> {
    return loadHashes();
  }

  /** An empty filter, as bf_create makes it. With no options it is scalable, at 1%. */
  static async create(options?: CreateOptions): Promise<BloomFilter> {
    await loadHashes();
    return new BloomFilter(options === undefined ? defaultValue() : sizedValue(options));
  }

  /** Reads what `f::bytea` gives, and checks all of it. */
  static async fromBytes(bytes: Uint8Array | ArrayBuffer): Promise<BloomFilter> {
    await loadHashes();
    return BloomFilter.parse(bytes);
  }

  /** Reads the bytes, or the text form, at once. That is for a driver's type parser. */
  static parse(value: Uint8Array | ArrayBuffer | string): BloomFilter {
    if (typeof value !== "string") {
      return new BloomFilter(read(value instanceof Uint8Array ? value : new Uint8Array(value)));
    }
    const bytes = value.startsWith("\\x") ? fromHex(value.slice(2)) : null;
    check(bytes !== null, "it is not \\x and hex digits");
    return new BloomFilter(read(bytes));
  }

  toBytes(): Uint8Array<ArrayBuffer> {
    return write(this.#value);
  }

  /** The text form. `pg` calls this on a parameter. */
  toPostgres(): string {
    return `\\x${toHex(this.toBytes())}`;
  }

  /** The text form, where JSON.stringify would otherwise give `{}`. */
  toJSON(): string {
    return this.toPostgres();
  }

  /** As in bf_info: null if the filter is shapeless. */
  get kind(): string | null {
    return this.#value.kind === SHAPELESS ? null : this.#value.kind.name;
  }

  /** As in bf_info: null before the first key. */
  get keyType(): string | null {
    return nameOf(this.#value.keyType);
  }

  get capacity(): number | null {
    return this.#value.capacity || null;
  }

  get fpr(): number | null {
    return this.#value.fpr || null;
  }

  /** False: certainly absent. True: maybe present. */
  has(key: Key): boolean {
    if ((key as unknown) == null) throw new InvalidKeyError("null is neither present nor absent");
    // Parquet hashes a float's bits, which differ between the zeros and among the NaNs.
    if (this.#value.keyType.keyClass >= KeyClass.ParquetReal) {
      if (Number.isNaN(key)) return true;
      if (key === 0) return this.#hasKey(0) || this.#hasKey(-0);
    }
    return this.#hasKey(key);
  }

  #hasKey(key: Key): boolean {
    const bytes = this.#encode(key);
    return bytes !== null && this.#hasDigest(this.#value.kind.hash(bytes));
  }

  #hasDigest(digest: Uint8Array): boolean {
    for (const layer of this.#value.layers) if (layer.has(digest)) return true;
    return false;
  }

  /** Changes this copy as bf_add would. Null changes nothing, and neither does an error. */
  add(key: Key | null): this {
    if (key === null) return this;
    const value = this.#value.kind === SHAPELESS ? defaultValue() : this.#value;
    const { kind } = value;
    const isFirst = value.keyType.keyClass === KeyClass.None;
    const keyType = isFirst ? this.#firstType(key) : value.keyType;
    const encode = isFirst ? encoderOf(keyType) : this.#encode;
    const bytes = kind.classes.includes(keyType.keyClass) ? encode(key) : null;
    if (!bytes) throw new InvalidKeyError(`this ${kind.name} filter cannot hold ${describe(key)}`);

    this.#value = value;
    const wasOverfull = this.#isOverfull();
    this.#addDigest(kind.hash(bytes));
    if (!wasOverfull && this.#isOverfull()) {
      console.warn(
        `bloomfilter is past its capacity of ${value.capacity} keys: build a larger one`,
      );
    }
    value.keyType = keyType;
    this.#encode = encode;
    return this;
  }

  #firstType(key: Key): KeyType {
    const type = typeOf(key);
    const isDouble = this.#value.kind === PARQUET && type.keyClass === KeyClass.Float;
    return isDouble ? { ...type, keyClass: KeyClass.ParquetDouble } : type;
  }

  #addDigest(digest: Uint8Array): void {
    const { kind, layers } = this.#value;
    if (kind === SCALABLE) {
      if (this.#hasDigest(digest)) return;
      const last = layers.at(-1)?.header;
      if (!last || last.keys === last.capacity) grow(this.#value);
      layers[layers.length - 1].header.keys++;
    }
    layers[layers.length - 1].add(digest);
  }

  /** Whether the rate has doubled, by more keys than luck could make a small filter show. */
  #isOverfull(): boolean {
    const { kind, capacity, fpr, layers } = this.#value;
    if (kind === SCALABLE || kind === STATIC || capacity === 0) return false;
    const { cells, header } = layers[0];
    const fill = header.set / cells;
    const keys = capacity + 3 * Math.sqrt(capacity);
    return (
      fill > -Math.expm1((-keys * header.hashes) / cells) &&
      fill ** header.hashes > Math.min(2 * fpr, (1 + fpr) / 2)
    );
  }
}
