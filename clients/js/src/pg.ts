// Makes node-postgres return filters. It takes them as parameters without this.
import type { ClientBase } from "pg";

import { BloomFilter } from "./filter.js";

const TEXT_ARRAY: number = 1009;
const OIDS = "SELECT oid, typarray FROM pg_catalog.pg_type WHERE oid = to_regtype('bloomfilter')";

/** Makes the client return BloomFilter, also in arrays. It can be a pool's `onConnect`. */
export async function registerBloomFilter(client: ClientBase): Promise<void> {
  await BloomFilter.ready();
  const type = (await client.query<{ oid: number; typarray: number }>(OIDS)).rows.at(0);
  if (!type) {
    throw new Error(
      'type "bloomfilter" not found: run CREATE EXTENSION bloomfilter, or check search_path',
    );
  }
  const parse = (text: string | null): unknown => (text === null ? null : BloomFilter.parse(text));
  const parseAll = (texts: unknown): unknown =>
    Array.isArray(texts) ? texts.map(parseAll) : parse(texts as string | null);
  const parseTextArray = client.getTypeParser(TEXT_ARRAY) as (text: string) => unknown;

  client.setTypeParser(type.oid, parse);
  client.setTypeParser(type.typarray, (text: string) => parseAll(parseTextArray(text)));
}
