import assert from "node:assert/strict";
import { test } from "node:test";
import * as client from "@pocketzoo/client";
import * as peer from "@pocketzoo/peer";
import * as recipes from "@pocketzoo/recipes";
import * as all from "../src/index.ts";

/** What the client exports only for the packages built on it. */
const PLUMBING = new Set([
  "Alarm",
  "CLIENT_RULES",
  "Waiters",
  "checkOptions",
  "connectTo",
  "elapsedMs",
  "nodeRuntime",
  "now",
  "parseConnectString",
  "resolveOptions",
  "sleep",
  "tcpEndpoint",
]);

const entry = new Map(Object.entries(all));

for (const [name, exported] of Object.entries({ client, peer, recipes })) {
  test(`no public export of ${name} is missing from pocketzoo, or hidden by another of the same name`, () => {
    const lost = Object.keys(exported).filter((key) => entry.get(key) !== exported[key] && !PLUMBING.has(key));
    assert.deepEqual(lost, []);
  });
}
