// The key bytes of numbers.
import { float32, float64, int32, int64, utf8 } from "./bytes.js";
import { InvalidKeyError, refuse } from "./errors.js";

const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,9}))?$/;
const INFINITY = /^([+-]?)inf(?:inity)?$/;
const WANTED = "a safe integer, a bigint or a decimal string";

function fitted(whole: bigint): bigint | string {
  return BigInt.asIntN(64, whole) === whole ? whole : String(whole);
}

function parseDecimal(key: string): bigint | string {
  const text = key.trim().toLowerCase();
  if (text === "nan") return "NaN";
  if (INFINITY.test(text)) return text.startsWith("-") ? "-Infinity" : "Infinity";
  const parts: (string | undefined)[] = DECIMAL.exec(text) ?? refuse(key, WANTED);
  const [, plusOrMinus, whole = "", fraction = "", exponent = "0"] = parts;
  const sign = plusOrMinus === "-" ? "-" : "";

  const padded = whole + fraction;
  const first = padded.search(/[1-9]/);
  if (first < 0) return 0n;
  let end = padded.length;
  while (padded[end - 1] === "0") end--;
  const digits = padded.slice(first, end);
  const point = whole.length - first + Number(exponent);

  if (point > 131072 || point < -16382)
    throw new InvalidKeyError("the key is out of the range of numeric");
  if (point <= 0) return `${sign}0.${"0".repeat(-point)}${digits}`;
  if (point < digits.length) return `${sign}${digits.slice(0, point)}.${digits.slice(point)}`;
  return fitted(BigInt(sign + digits.padEnd(point, "0")));
}

/** A whole number of 64 bits as a number or a bigint, and any other as the format spells it. */
function exact(key: unknown): number | bigint | string {
  // Any other number may have lost digits on its way here.
  if (typeof key === "number" && Number.isSafeInteger(key)) return key;
  if (typeof key === "bigint") return fitted(key);
  return typeof key === "string" ? parseDecimal(key) : refuse(key, WANTED);
}

export function exactNumber(key: unknown): Uint8Array {
  const number = exact(key);
  return typeof number === "string" ? utf8(number) : int64(number);
}

export function integer(key: unknown): Uint8Array | null {
  const number = exact(key);
  const fits = typeof number !== "string" && number >= -(2 ** 31) && number < 2 ** 31;
  return fits ? int32(Number(number)) : null;
}

export function parquetDouble(key: unknown): Uint8Array {
  if (typeof key !== "number") refuse(key, "a number");
  return Number.isNaN(key) ? int64(0x7ff8n << 48n) : float64(key);
}

export function parquetReal(key: unknown): Uint8Array | null {
  if (typeof key !== "number") refuse(key, "a number");
  if (Number.isNaN(key)) return int32(0x7fc00000);
  return Math.fround(key) === key ? float32(key) : null;
}

export function float(key: unknown): Uint8Array {
  return parquetDouble(key === 0 ? 0 : key);
}
