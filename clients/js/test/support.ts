// Helpers that work in Node and in a browser.
import { xxhash3 } from "hash-wasm";
import { BloomFilter } from "pg-bloomfilter";

export interface World {
  golden: string;
  released: string;
  /** The value of an SQL expression. */
  ask: (expression: string, parameters?: unknown[]) => Promise<unknown>;
}

export type Cases = Record<string, (world: World) => Promise<void>>;

export function same(actual: unknown, expected: unknown, context = ""): void {
  const [left, right] = [actual, expected].map((value) => JSON.stringify(value));
  if (left !== right)
    throw new Error(`${context}: ${left.slice(0, 300)} is not ${right.slice(0, 300)}`);
}

/** The name of the error that the action throws, or null. */
export function thrown(action: () => unknown): string | null {
  try {
    action();
    return null;
  } catch (error) {
    return (error as Error).name;
  }
}

export function range(from: number, to: number): number[] {
  return Array.from({ length: to - from }, (_, i) => from + i);
}

export function bytesOf(hex: string): Uint8Array {
  return Uint8Array.from(hex.match(/[\da-f]{2}/g) ?? [], (pair) => parseInt(pair, 16));
}

export function textOf(bytes: Uint8Array): string {
  return `\\x${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

export async function sealed(body: Iterable<number>): Promise<Uint8Array> {
  return Uint8Array.from([...body, ...bytesOf(await xxhash3(Uint8Array.from(body))).reverse()]);
}

export async function fetchBytes(world: World, expression: string): Promise<Uint8Array> {
  return bytesOf((await world.ask(expression)) as string);
}

export async function fetchFilter(world: World, expression: string): Promise<BloomFilter> {
  return BloomFilter.fromBytes(await fetchBytes(world, expression));
}

export function holding(world: World, keySql: string): Promise<BloomFilter> {
  return fetchFilter(world, `bf_add(bf_create(9, 1e-9), ${keySql})`);
}
