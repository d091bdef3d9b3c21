// The PG variables must name a server with bloomfilter and test/clients/setup.sql.
import { readFileSync } from "node:fs";
import { after } from "node:test";

import pg from "pg";

import type { World } from "./support.js";

export const pool = new pg.Pool({ max: 1 });
after(() => pool.end());

function data(name: string): string {
  return readFileSync(new URL(`../../../test/data/${name}`, import.meta.url), "utf8");
}

export const world: World = {
  golden: data("golden.tsv"),
  released: data("1.0/values.tsv"),
  ask: async (query, parameters) => {
    const { rows } = await pool.query<{ value: unknown }>(`SELECT (${query}) AS value`, parameters);
    return rows[0].value;
  },
};
