import assert from "node:assert/strict";
import { test } from "node:test";
import { formatAddress, parseAddress, parseHostAndPort } from "../src/index.ts";

test("an address reads back as it was written", () => {
  for (const host of ["app-1", "a_b.example.", "bücher.example", "10.0.0.1", "::", "fe80::1%eth0", "::ffff:1.2.3.4"]) {
    for (const port of [1, 2181, 65_535]) {
      const text = formatAddress({ host, port });
      assert.deepEqual(parseHostAndPort(text), { host, port });
      assert.deepEqual(parseAddress(text), { host, port });
      assert.deepEqual(parseAddress(`${text}:3888`), { host, port });
      assert.equal(parseHostAndPort(`${text}:3888`), undefined);
    }
  }
});

test("anything else is no address", () => {
  const texts = [
    "",
    "a",
    ":1",
    "a:",
    "a:0",
    "a:65536",
    "a:b",
    "a b:1",
    "::1:2",
    "[::1]",
    "[1]:1",
    "[:::]:1",
    "a:1:2:3",
  ];
  for (const text of [...texts, "u@a:1", "a:1\n", `${"a".repeat(254)}:1`]) {
    assert.equal(parseAddress(text), undefined, text);
  }
});

test("the caller decides about a missing port and port 0", () => {
  assert.deepEqual(parseHostAndPort("[::1]", { defaultPort: 2181 }), { host: "::1", port: 2181 });
  assert.deepEqual(parseHostAndPort("a:0", { portMin: 0 }), { host: "a", port: 0 });
});
