/** The bytes are damaged, or of a later format. */
export class InvalidFilterError extends Error {
  override name = "InvalidFilterError";
}

/** The key is of another class than the filter's, or its bytes are in doubt. */
export class InvalidKeyError extends Error {
  override name = "InvalidKeyError";
}

/** The filter takes no more keys. */
export class CannotAddError extends Error {
  override name = "CannotAddError";
}

export function describe(key: unknown): string {
  if (typeof key === "string") return JSON.stringify(key.slice(0, 80));
  if (typeof key === "number" || typeof key === "bigint")
    return `the ${typeof key} ${String(key).slice(0, 80)}`;
  return Object.prototype.toString.call(key);
}

export function refuse(key: unknown, wanted: string): never {
  throw new InvalidKeyError(`the filter takes ${wanted}, not ${describe(key)}`);
}
