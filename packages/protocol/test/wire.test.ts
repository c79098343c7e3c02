import assert from "node:assert/strict";
import { test } from "node:test";
import { FrameSplitter, MarshallingError, Reader, readAcl, readStrings, Writer, writeAcl } from "../src/index.ts";

/** Whole numbers below a bound, the same for the same seed. */
function generator(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

test("fields have ZooKeeper's layout", () => {
  const writer = new Writer().bool(true).int(-2).long(0x1_0000_0002n).string("é").string(null).buffer(Buffer.of(9));
  const fields = ["01", "fffffffe", "0000000100000002", "00000002c3a9", "ffffffff", "0000000109"];
  assert.equal(writer.take().toString("hex"), fields.join(""));
});

test("random fields come back as written, and taken bytes never change", () => {
  const below = generator(1);
  const text = () => Array.from({ length: below(90) }, () => ["a", "/", "é", "字"][below(20) ? 0 : below(4)]).join("");
  const fields = [
    ["bool", "bool", () => below(2) === 1],
    ["int", "int", () => below(2 ** 32) | 0],
    ["long", "long", () => BigInt.asIntN(64, (BigInt(below(2 ** 32)) << 32n) | BigInt(below(2 ** 32)))],
    ["longFromNumber", "longAsNumber", () => (below(2 ** 21) - 2 ** 20) * 2 ** 32 + below(2 ** 32)],
    ["string", "string", () => (below(9) ? text() : null)],
    ["buffer", "buffer", () => (below(9) ? Buffer.alloc(below(2 ** below(19)), below(256)) : null)],
  ];
  const writer = new Writer();
  const batches = Array.from({ length: 300 }, () => {
    const values = Array.from({ length: below(30) }, () => {
      const [write, read, make] = fields[below(fields.length)];
      const value = make();
      writer[write](value);
      return [read, value];
    });
    const end = writer.length;
    writer.string(text()).rewind(end);
    return { values, reader: new Reader(writer.take()) };
  });
  for (const { values, reader } of batches) {
    for (const [read, value] of values) assert.deepEqual(reader[read](), value);
    assert.equal(reader.remaining, 0);
  }
});

test("every truncation of a record, and every impossible length, is a MarshallingError", () => {
  const acl = [{ permissions: 31, scheme: "digest", id: "ann:x" }];
  const writer = new Writer();
  writeAcl(writer, acl);
  const bytes = writer.take();
  assert.deepEqual(readAcl(new Reader(bytes)), acl);
  for (let end = 0; end < bytes.length; end++)
    assert.throws(() => readAcl(new Reader(bytes, 0, end)), MarshallingError);
  for (const length of [-2, 2 ** 31 - 1]) {
    assert.throws(() => readStrings(new Reader(writer.int(length).take())), MarshallingError);
    assert.throws(() => new Reader(writer.int(length).take()).buffer(), MarshallingError);
  }
});

test("frames survive any way of cutting the stream", () => {
  for (let seed = 1; seed <= 200; seed++) {
    const below = generator(seed);
    const bodies = Array.from({ length: 20 }, (_, i) => Buffer.alloc(below(2 ** below(9)), i));
    const stream = bodies.reduce((writer, body) => writer.buffer(body), new Writer()).take();
    const splitter = new FrameSplitter(256);
    const found = [];
    for (let at = 0; at < stream.length; ) {
      const end = at + below(2 ** below(10) + 1);
      splitter.push(stream.subarray(at, end));
      at = end;
      if (at < stream.length && below(3) === 0) continue;
      for (let frame = splitter.next(); frame; frame = splitter.next()) {
        found.push(frame.source.subarray(frame.offset, frame.end));
      }
    }
    assert.deepEqual([found, splitter.unreadBytes], [bodies, 0], `seed ${seed}`);
  }
});

test("a frame past the limit is refused at its prefix", () => {
  for (const length of [-1, 257]) {
    const splitter = new FrameSplitter(256);
    splitter.push(new Writer().int(length).take());
    assert.throws(() => splitter.next(), MarshallingError);
  }
});
