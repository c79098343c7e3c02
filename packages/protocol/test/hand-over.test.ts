import assert from "node:assert/strict";
import { test } from "node:test";
import { handedOverBy, markerOf, Opcode, Reader, Writer } from "../src/index.ts";

const multiStarting = (opcode, path) => new Writer().int(opcode).bool(false).int(-1).string(path).take();

test("a hand-over is known by the marker that it creates first", () => {
  const body = new Reader(multiStarting(Opcode.create, markerOf("/läs/a-lock-1")));
  assert.deepEqual([handedOverBy(body), body.offset], ["/läs/a-lock-1", 0]);

  assert.equal(handedOverBy(new Reader(multiStarting(Opcode.create, "/a"))), undefined);
  assert.equal(handedOverBy(new Reader(multiStarting(Opcode.create, null))), undefined);
  assert.equal(handedOverBy(new Reader(multiStarting(Opcode.delete, markerOf("/a")))), undefined);
});

test("a multi that ends early is no hand-over, whatever follows it", () => {
  const bytes = multiStarting(Opcode.create, markerOf("/a"));
  for (let end = 0; end < bytes.length; end++) assert.equal(handedOverBy(new Reader(bytes, 0, end)), undefined);
});
