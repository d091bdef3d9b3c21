export type { CreateOptions } from "./create.js";
export { CannotAddError, InvalidFilterError, InvalidKeyError } from "./errors.js";
export { BloomFilter } from "./filter.js";
export type { Key, Scalar } from "./keys.js";
export type { Interval } from "./times.js";
