// JavaScript values to the bytes that the server hashes: docs/format.md, "Key bytes".
import { concat, fromHex, int32, utf8 } from "./bytes.js";
import { describe, InvalidKeyError, refuse } from "./errors.js";
import { exactNumber, float, integer, parquetDouble, parquetReal } from "./numbers.js";
import {
  date,
  type Interval,
  interval,
  isInterval,
  time,
  timestamp,
  timestamptz,
} from "./times.js";

export type Scalar = number | bigint | string | boolean | Uint8Array | Date | Interval;
/** An array is a row. */
export type Key = Scalar | readonly (Scalar | null)[];

/** Gives null for a key that no filter of the class can hold. */
type Encoder = (key: unknown) => Uint8Array | null;

export enum KeyClass {
  None,
  ExactNumber,
  Float,
  Text,
  PaddedText,
  CaseBlindText,
  Bytea,
  Uuid,
  Boolean,
  Date,
  Time,
  Timestamp,
  Timestamptz,
  Interval,
  Inet,
  Integer,
  Row,
  ParquetReal,
  ParquetDouble,
}

export interface KeyType {
  keyClass: KeyClass;
  fields: KeyClass[];
}

export const MAX_FIELDS = 255;
const UUID = /^(?:[\da-f]{4}-?){7}[\da-f]{4}$/i;
const INET =
  /^(?:((?:(?:0|[1-9]\d{0,2})\.){3}(?:0|[1-9]\d{0,2}))|([\da-f:.]+))(?:\/(0|[1-9]\d{0,2}))?$/i;

function text(key: unknown): Uint8Array {
  if (typeof key !== "string") refuse(key, "a string");
  return /\p{Surrogate}/u.test(key) ? refuse(key, "text that has a UTF-8 form") : utf8(key);
}

function paddedText(key: unknown): Uint8Array {
  const bytes = text(key);
  let end = bytes.length;
  while (bytes[end - 1] === 32) end--;
  return bytes.subarray(0, end);
}

function caseBlindText(): never {
  throw new InvalidKeyError(
    "only the server knows how citext folds letter case: build the filter from lower(key::text), or probe it in SQL",
  );
}

function bytea(key: unknown): Uint8Array {
  return key instanceof Uint8Array ? key : refuse(key, "a Uint8Array (decode hex, or encode text)");
}

function uuid(key: unknown): Uint8Array {
  const bare = typeof key === "string" ? key.replace(/^\{(.*)\}$/, "$1") : "";
  return (
    (UUID.test(bare) ? fromHex(bare.replaceAll("-", "")) : null) ??
    refuse(key, "the text of a UUID")
  );
}

function boolean(key: unknown): Uint8Array {
  return typeof key === "boolean" ? Uint8Array.of(Number(key)) : refuse(key, "a boolean");
}

function ipv6(address: string): number[] {
  // URL is the one parser of addresses that both Node and browsers have. It gives only hex groups.
  const url = `http://[${address}]`;
  if (!URL.canParse(url)) return [];
  const [head, tail = []] = new URL(url).hostname
    .slice(1, -1)
    .split("::")
    .map((half) => (half.match(/[^:]+/g) ?? []).map((group) => parseInt(group, 16)));
  const groups = [...head, ...Array<number>(8 - head.length - tail.length).fill(0), ...tail];
  return groups.flatMap((group) => [group >> 8, group & 255]);
}

function inet(key: unknown): Uint8Array {
  const parts: (string | undefined)[] = (typeof key === "string" ? INET.exec(key) : null) ?? [];
  const [, four, six, maskText] = parts;
  const address = four ? four.split(".").map(Number) : six ? ipv6(six) : [];
  const mask = Number(maskText ?? 8 * address.length);
  if (address.length === 0 || address.some((byte) => byte > 255) || mask > 8 * address.length) {
    refuse(key, 'an address like "10.0.0.1", "10.0.0.0/8" or "::1"');
  }
  return Uint8Array.of(four ? 4 : 6, mask, ...address);
}

const CLASSES: Record<KeyClass, [name: string, encode: Encoder]> = {
  [KeyClass.None]: ["", () => null],
  [KeyClass.ExactNumber]: ["exact number", exactNumber],
  [KeyClass.Float]: ["float", float],
  [KeyClass.Text]: ["text", text],
  [KeyClass.PaddedText]: ["padded text", paddedText],
  [KeyClass.CaseBlindText]: ["case-blind text", caseBlindText],
  [KeyClass.Bytea]: ["bytea", bytea],
  [KeyClass.Uuid]: ["uuid", uuid],
  [KeyClass.Boolean]: ["boolean", boolean],
  [KeyClass.Date]: ["date", date],
  [KeyClass.Time]: ["time", time],
  [KeyClass.Timestamp]: ["timestamp", timestamp],
  [KeyClass.Timestamptz]: ["timestamptz", timestamptz],
  [KeyClass.Interval]: ["interval", interval],
  [KeyClass.Inet]: ["inet", inet],
  [KeyClass.Integer]: ["integer", integer],
  [KeyClass.Row]: ["row", () => null],
  [KeyClass.ParquetReal]: ["real", parquetReal],
  [KeyClass.ParquetDouble]: ["double precision", parquetDouble],
};

/** The class that a scalar has when no filter says otherwise. */
export function classOf(key: unknown): KeyClass {
  if (typeof key === "number" && !Number.isInteger(key)) return KeyClass.Float;
  if (typeof key === "number" && !Number.isSafeInteger(key)) {
    throw new InvalidKeyError(`${key} may have lost digits: pass a bigint or a decimal string`);
  }
  if (typeof key === "number" || typeof key === "bigint") return KeyClass.ExactNumber;
  if (typeof key === "string") return KeyClass.Text;
  if (typeof key === "boolean") return KeyClass.Boolean;
  if (key instanceof Uint8Array) return KeyClass.Bytea;
  if (key instanceof Date) return KeyClass.Timestamptz;
  if (isInterval(key)) return KeyClass.Interval;
  throw new InvalidKeyError(`no key class covers ${describe(key)}`);
}

/** What a filter learns from its first key. */
export function typeOf(key: unknown): KeyType {
  if (!Array.isArray(key)) return { keyClass: classOf(key), fields: [] };
  if (key.length < 1 || key.length > MAX_FIELDS) {
    throw new InvalidKeyError(`a row has 1 to ${MAX_FIELDS} fields, not ${key.length}`);
  }
  return { keyClass: KeyClass.Row, fields: Array.from(key, classOf) };
}

export function nameOf({ keyClass, fields }: KeyType): string | null {
  if (keyClass === KeyClass.Row)
    return `row(${fields.map((field) => CLASSES[field][0]).join(", ")})`;
  return CLASSES[keyClass][0] || null;
}

export function encoderOf(type: KeyType): Encoder {
  if (type.keyClass !== KeyClass.Row) return CLASSES[type.keyClass][1];
  return (key) => {
    if (!Array.isArray(key) || key.length !== type.fields.length) {
      refuse(key, `an array for ${String(nameOf(type))}`);
    }
    const parts = type.fields.flatMap((field, i) => {
      const encoded = key[i] === null ? null : CLASSES[field][1](key[i]);
      const bytes = new Uint8Array(encoded ?? []);
      return [int32(encoded ? bytes.length : -1).slice(), bytes];
    });
    return concat(parts);
  };
}
