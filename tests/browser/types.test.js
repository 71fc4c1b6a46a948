// The page's types are generated from the server's OpenAPI document. `FLOCKD_WRITE=1` makes this test write them.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import test from "node:test";
import openapiTypes, { astToString } from "openapi-typescript";
import { startServer } from "./rig/server.js";

const FILE = new URL("../../page/types/api.d.ts", import.meta.url);
const HEAD = "// Generated from /openapi.json by `npm run generate`. Do not edit it.\n\n";

test("the page's types are those of the server's API", async (t) => {
  const { port } = await startServer(t, "worksheet");
  const { openapi, info, components } = await (await fetch(`http://127.0.0.1:${port}/openapi.json`)).json();
  const document = { openapi, info, components: { schemas: components.schemas } };
  // A value with a default is always written in a reply.
  const tree = await openapiTypes(document, { defaultNonNullable: true, silent: true });
  const types = HEAD + astToString(tree, { formatOptions: { removeComments: true } });
  if (process.env.FLOCKD_WRITE) writeFileSync(FILE, types);
  assert.ok(readFileSync(FILE, "utf8") === types, "page/types/api.d.ts is out of date. Run `npm run generate`.");
});
