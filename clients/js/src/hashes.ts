// Every digest here is big-endian, as the libraries give it.
import { murmur3128 } from "@multiformats/murmur3";
import { createXXHash3, createXXHash64, type IHasher } from "hash-wasm";

let loading: Promise<void> | undefined;
let hashers: { xxh3: IHasher; xxh64: IHasher } | undefined;

/** xxHash is WebAssembly, which compiles asynchronously. */
export function loadHashes(): Promise<void> {
  return (loading ??= Promise.all([createXXHash3(), createXXHash64()]).then(([xxh3, xxh64]) => {
    hashers = { xxh3, xxh64 };
  }));
}

function loaded() {
  if (!hashers) throw new Error("await BloomFilter.ready() once, before a query returns a filter");
  return hashers;
}

export function xxh3(bytes: Uint8Array): Uint8Array {
  return loaded().xxh3.init().update(bytes).digest("binary");
}

export function xxh64(bytes: Uint8Array): Uint8Array {
  return loaded().xxh64.init().update(bytes).digest("binary");
}

export function murmur3(bytes: Uint8Array): Uint8Array {
  // The multihash interface allows for a promise, which this hasher never returns.
  return (murmur3128.digest(bytes) as { digest: Uint8Array }).digest;
}

export function word(digest: Uint8Array, at: number): number {
  return (
    ((digest[at] << 24) | (digest[at + 1] << 16) | (digest[at + 2] << 8) | digest[at + 3]) >>> 0
  );
}

export function doubleWord(digest: Uint8Array, at: number): bigint {
  return (BigInt(word(digest, at)) << 32n) | BigInt(word(digest, at + 4));
}

/** floor((value * factor + carry) / 2^32), in halves, as a double has only 53 bits. */
export function scale(value: number, factor: number, carry = 0): number {
  const low = Math.floor(((value & 0xffff) * factor + carry) / 2 ** 16);
  return Math.floor(((value >>> 16) * factor + low) / 2 ** 16);
}
