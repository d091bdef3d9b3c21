// Runs the same cases in Chromium, which CHROMIUM names.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { after, test } from "node:test";

import { buildSync } from "esbuild";
import { chromium } from "playwright-core";

import { cases } from "./cases.js";
import { world } from "./server.js";

const [script] = buildSync({
  entryPoints: [`${import.meta.dirname}/cases.ts`],
  bundle: true,
  globalName: "bundle",
  write: false,
}).outputFiles;
const site = createServer((request, response) => {
  const isScript = request.url === "/cases.js";
  response.setHeader("Content-Type", `text/${isScript ? "javascript" : "html"}; charset=utf-8`);
  response.end(isScript ? script.text : '<!doctype html><script src="/cases.js"></script>');
}).listen(0, "127.0.0.1");
await once(site, "listening");

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
});
after(async () => {
  await browser.close();
  site.close();
});

const page = await browser.newPage();
// As JSON, which Playwright passes much faster than it does long arrays.
await page.exposeFunction("askAsJson", async (call: string) =>
  JSON.stringify(await world.ask(...(JSON.parse(call) as Parameters<typeof world.ask>))),
);
await page.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}/`);
await page.evaluate(`globalThis.world = {
  ...${JSON.stringify(world)},
  ask: async (...call) => JSON.parse(await askAsJson(JSON.stringify(call))),
}`);

for (const name of Object.keys(cases)) {
  test(`Chromium: ${name}`, () => page.evaluate(`bundle.cases[${JSON.stringify(name)}](world)`));
}
