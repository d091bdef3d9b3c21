const DIGITS = "0123456789abcdef";
const DIGIT_VALUES = Int8Array.from({ length: 128 }, (_, code) =>
  DIGITS.indexOf(String.fromCharCode(code).toLowerCase()),
);

export function toHex(bytes: Uint8Array): string {
  const codes = new Uint8Array(2 * bytes.length);
  for (let i = 0; i < bytes.length; i++) {
    codes[2 * i] = DIGITS.charCodeAt(bytes[i] >> 4);
    codes[2 * i + 1] = DIGITS.charCodeAt(bytes[i] & 15);
  }
  return new TextDecoder().decode(codes);
}

/** Null unless the text is pairs of hex digits. */
export function fromHex(text: string): Uint8Array | null {
  if (text.length % 2 !== 0) return null;
  const bytes = new Uint8Array(text.length / 2);
  for (let i = 0; i < bytes.length; i++) {
    const high = DIGIT_VALUES[text.charCodeAt(2 * i)];
    const low = DIGIT_VALUES[text.charCodeAt(2 * i + 1)];
    if (!(high >= 0 && low >= 0)) return null;
    bytes[i] = (high << 4) | low;
  }
  return bytes;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function concat(parts: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

// Allocating a key's bytes would cost more than the probe. So what the functions below return
// lies in one buffer, and is good until the next call of any of them.
const scratch = new Uint8Array(3 * 1024);
const scratchView = viewOf(scratch);
const [four, eight, sixteen] = [4, 8, 16].map((length) => scratch.subarray(0, length));
const encoder = new TextEncoder();

export function int32(value: number): Uint8Array {
  scratchView.setInt32(0, value, true);
  return four;
}

/** A number must be a safe integer. */
export function int64(value: number | bigint): Uint8Array {
  if (typeof value === "bigint") {
    scratchView.setBigInt64(0, value, true);
  } else {
    scratchView.setInt32(0, value, true);
    scratchView.setInt32(4, Math.floor(value / 2 ** 32), true);
  }
  return eight;
}

export function int64Pair(first: bigint, second: bigint): Uint8Array {
  scratchView.setBigInt64(0, first, true);
  scratchView.setBigInt64(8, second, true);
  return sixteen;
}

export function float32(value: number): Uint8Array {
  scratchView.setFloat32(0, value, true);
  return four;
}

export function float64(value: number): Uint8Array {
  scratchView.setFloat64(0, value, true);
  return eight;
}

export function utf8(text: string): Uint8Array {
  if (3 * text.length > scratch.length) return encoder.encode(text);
  return scratch.subarray(0, encoder.encodeInto(text, scratch).written);
}
